#include "runtime/attendant/energy_files.h"

#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/system/sys.h"

enum {
    TEXT_BYTES = 64,
    MICROJOULES_PER_JOULE = 1000000,
    RAPL_UPDATE_NS = 1000000,
    CRAY_USUAL_HZ = 10,
    MOST_PACKAGE_WATTS = 2000,
    MOST_PLATFORM_WATTS = 20000,
    MOST_NODE_WATTS = 100000,
    MOST_TWIN_MICROJOULES = 5000000, /* by which two readings of one counter, in a row, differ */
};

/* Of a file such as "1234\n" or "1234 J 1700000000000000 us\n". Returns a fault, or 0. */
static uint32_t read_number(const char *path, uint64_t factor, uint64_t *number)
{
    char text[TEXT_BYTES];
    long length = sys_read_text(path, text, sizeof text);
    if (length == -EACCES || length == -EPERM)
        return ENERGY_DENIED;
    char *end;
    *number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || !isspace((unsigned char)*end) ||
        *number >= UINT64_MAX / factor)
        return ENERGY_UNREADABLE;
    *number *= factor;
    return 0;
}

static void join(char path[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        *path = '\0';
}

/* 0 if there is none. */
static uint64_t number_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    join(path, folder, name);
    uint64_t number;
    return read_number(path, 1, &number) ? 0 : number;
}

/* The root is no pattern, whatever it holds. */
static glob_t find(const char *root, const char *pattern)
{
    char whole[2 * ENERGY_ROOT_BYTES + 64];
    size_t length = 0;
    for (; *root && length < 2 * (size_t)ENERGY_ROOT_BYTES; root++) {
        if (strchr("*?[\\", *root))
            whole[length++] = '\\';
        whole[length++] = *root;
    }
    snprintf(whole + length, sizeof whole - length, "%s", pattern);
    glob_t found = {0};
    glob(whole, 0, NULL, &found);
    return found;
}

struct dial {
    enum energy_part part;
    const char *path;
    uint64_t unit_microjoules;
    uint64_t range_microjoules;
    uint64_t update_ns;
    uint64_t most_watts;
};

static void add_dial(struct energy_files *files, struct energy_record *const *records,
                     struct dial dial)
{
    unsigned index = 0;
    while (index < files->count && records[index]->part != dial.part)
        index++;
    struct file_counter *counter = &files->counters[index];
    struct energy_record *record = records[index];
    if (index == files->count) {
        files->count++;
        *counter = (struct file_counter){{record, dial.most_watts}, dial.unit_microjoules};
        record->part = dial.part;
        record->update_ns = dial.update_ns;
    }
    /* The sum of some would pass for that of all. */
    if (record->devices == MOST_DIALS || !(counter->paths[record->devices] = strdup(dial.path))) {
        record->faults |= ENERGY_UNSUPPORTED;
        return;
    }
    counter->tally.ranges[record->devices++] = dial.range_microjoules;
}

static void add_cray(struct energy_files *files, const char *root,
                     struct energy_record *const *records)
{
    static const char *const patterns[MOST_FILE_COUNTERS] = {
        [ENERGY_NODE] = CRAY_FOLDER "/energy",
        [ENERGY_PACKAGES] = CRAY_FOLDER "/cpu_energy",
        [ENERGY_MEMORY] = CRAY_FOLDER "/memory_energy",
        [ENERGY_GPUS] = CRAY_FOLDER "/accel*_energy",
    };
    uint64_t hz = number_in(root, CRAY_FOLDER "/raw_scan_hz");
    uint64_t update_ns = 1000000000 / (hz && hz <= 1000 ? hz : CRAY_USUAL_HZ);
    for (enum energy_part part = 0; part < LENGTH(patterns); part++) {
        glob_t found = find(root, patterns[part]);
        for (size_t index = 0; index < found.gl_pathc; index++)
            add_dial(files, records,
                     (struct dial){part, found.gl_pathv[index], MICROJOULES_PER_JOULE, 0, update_ns,
                                   MOST_NODE_WATTS});
        globfree(&found);
    }
}

/* The zones "core" and "uncore" lie within their package. */
static enum energy_part part_of_zone(const char *name)
{
    return strncmp(name, "package-", strlen("package-")) == 0 ? ENERGY_PACKAGES
           : strcmp(name, "dram\n") == 0                      ? ENERGY_MEMORY
           : strcmp(name, "psys\n") == 0                      ? ENERGY_PLATFORM
                                                              : ENERGY_PARTS;
}

/* Some kernels show a package's one counter again for each of its dies. */
static bool is_twin(const struct energy_files *files, const char *name, const char *path)
{
    uint64_t value;
    if (!strstr(name, "-die-") || strstr(name, "-die-0\n") || read_number(path, 1, &value))
        return false;
    for (const struct file_counter *counter = files->counters;
         counter < files->counters + files->count; counter++)
        for (uint32_t dial = 0; dial < counter->tally.record->devices; dial++) {
            uint64_t other;
            if (counter->tally.record->part == ENERGY_PACKAGES &&
                !read_number(counter->paths[dial], 1, &other) &&
                (other > value ? other - value : value - other) <= MOST_TWIN_MICROJOULES)
                return true;
        }
    return false;
}

/* The zones of intel-rapl-mmio repeat these. AMD's processors have the same names. */
static void add_rapl(struct energy_files *files, const char *root,
                     struct energy_record *const *records)
{
    glob_t zones = find(root, RAPL_ZONES "*");
    for (size_t index = 0; index < zones.gl_pathc; index++) {
        const char *zone = zones.gl_pathv[index];
        char path[PATH_MAX];
        char name[TEXT_BYTES];
        join(path, zone, "name");
        sys_read_text(path, name, sizeof name);
        join(path, zone, "energy_uj");
        enum energy_part part = part_of_zone(name);
        if (part != ENERGY_PARTS && !is_twin(files, name, path))
            add_dial(
                files, records,
                (struct dial){part, path, 1, number_in(zone, "max_energy_range_uj"), RAPL_UPDATE_NS,
                              part == ENERGY_PLATFORM ? MOST_PLATFORM_WATTS : MOST_PACKAGE_WATTS});
    }
    globfree(&zones);
}

void energy_files_init(struct energy_files *files, const char *root,
                       struct energy_record *const *records)
{
    files->count = 0;
    char path[PATH_MAX];
    join(path, root, CRAY_FOLDER "/energy");
    bool has_cray = access(path, R_OK) == 0;
    if (!has_cray)
        add_rapl(files, root, records);
    if (has_cray || (!files->count && access(path, F_OK) == 0))
        add_cray(files, root, records);
}

void energy_files_deinit(struct energy_files *files)
{
    for (unsigned index = 0; index < files->count; index++)
        for (int dial = 0; dial < MOST_DIALS; dial++)
            free(files->counters[index].paths[dial]);
    files->count = 0;
}

void energy_files_read(struct energy_files *files, struct clock_reading now)
{
    for (struct file_counter *counter = files->counters; counter < files->counters + files->count;
         counter++) {
        struct energy_record *record = counter->tally.record;
        uint64_t values[MOST_DIALS];
        uint32_t fault = record->faults & ENERGY_UNSUPPORTED;
        for (uint32_t dial = 0; !fault && dial < record->devices; dial++)
            fault = read_number(counter->paths[dial], counter->unit_microjoules, &values[dial]);
        record->faults |= fault;
        if (!fault)
            energy_tally_add(&counter->tally, values, now);
    }
}
