#include "runtime/core/settings.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/support/quantities.h"
#include "runtime/support/rank_lists.h"
#include "runtime/system/sys.h"

static bool parse_text(const char *text, void *value)
{
    memcpy(value, text, strlen(text) + 1);
    return true;
}

static bool parse_ranks(const char *text, void *value)
{
    if (strcasecmp(text, "all") == 0)
        return parse_text("", value);
    return rank_list_is_valid(text) && parse_text(text, value);
}

static bool parse_size(const char *text, void *value)
{
    return size_parse(text, value);
}

static bool parse_seconds(const char *text, void *value)
{
    return seconds_parse(text, value);
}

static bool parse_switch(const char *text, void *value)
{
    static const char *const words[] = {"off", "on", "false", "true", "no", "yes", "0", "1"};
    for (size_t index = 0; index < LENGTH(words); index++)
        if (strcasecmp(text, words[index]) == 0) {
            *(bool *)value = index % 2;
            return true;
        }
    return false;
}

static bool parse_energy(const char *text, void *value)
{
    struct energy_setting *energy = value;
    return *text == '/' ? parse_text(text, energy->root) : parse_switch(text, &energy->is_on);
}

static bool parse_mode(const char *text, void *value)
{
    static const char *const words[] = {
        [MODE_TRACE] = "trace", [MODE_PROFILE] = "profile", [MODE_OFF] = "off"};
    for (uint32_t mode = 0; mode < LENGTH(words); mode++)
        if (strcasecmp(text, words[mode]) == 0) {
            *(uint32_t *)value = mode;
            return true;
        }
    return false;
}

static bool parse_rate(const char *text, void *value)
{
    uint32_t hz;
    const char *rest = whole_number_read(text, &hz);
    if (!rest || (*rest && strcasecmp(rest, "hz") != 0) || hz > 10000)
        return false;
    *(uint32_t *)value = hz;
    return true;
}

static const struct counter known_counters[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
};

static const struct counter *find_counter(const char *name, size_t length)
{
    for (size_t index = 0; index < LENGTH(known_counters); index++)
        if (strncasecmp(name, known_counters[index].name, length) == 0 &&
            !known_counters[index].name[length])
            return &known_counters[index];
    return NULL;
}

static bool parse_counters(const char *text, void *value)
{
    struct counters counters = {0};
    while (*(text += strspn(text, "," BLANKS))) {
        size_t length = strcspn(text, "," BLANKS);
        const struct counter *counter = find_counter(text, length);
        if (!counter || counters.count == MAX_COUNTERS)
            return false;
        counters.items[counters.count++] = counter;
        text += length;
    }
    *(struct counters *)value = counters;
    return true;
}

#define AT(member) offsetof(struct settings, member)

const struct setting setting_table[] = {
    {"WAITLINE_OUTPUT", "SCOREP_EXPERIMENT_DIRECTORY", "output", "DIR", "", "a directory",
     "Experiment directory (default: waitline_PROGRAM_RANKS_MODE)", parse_text, AT(output)},
    {"WAITLINE_MODE", "SCOREP_ENABLE_TRACING", "mode", "MODE", "trace", "trace, profile or off",
     "trace, profile or off", parse_mode, AT(mode)},
    {"WAITLINE_MEMORY", "SCOREP_TOTAL_MEMORY", "memory", "SIZE", "64MB", "a size such as 64MB",
     "Trace buffer per rank; a full one is flushed", parse_size, AT(memory_bytes)},
    {"WAITLINE_MAX_TRACE", NULL, "max-trace", "SIZE", "1GB", "a size such as 1GB",
     "Per rank; past it the trace ends and the profile goes on", parse_size, AT(max_trace_bytes)},
    {"WAITLINE_FILTER", "SCOREP_FILTERING_FILE", "filter", "FILE", "", "a file", "Filter file",
     parse_text, AT(filter)},
    {"WAITLINE_THROTTLE", NULL, "throttle", "on|off", "on", "on or off",
     "Switch off the hooks of tiny, hot functions", parse_switch, AT(throttle)},
    {"WAITLINE_BUFFER_DIR", NULL, "buffer-dir", "DIR", "", "a directory",
     "Node-local place for the buffers (default: the experiment)", parse_text,
     AT(buffer_directory)},
    {"WAITLINE_START_AFTER", NULL, "start-after", "SECONDS", "", "seconds, such as 2.5",
     "Start recording this long after the program starts", parse_seconds, AT(start_after_ns)},
    {"WAITLINE_STOP_AFTER", NULL, "stop-after", "SECONDS", "", "seconds, such as 2.5",
     "Finish the experiment this long after the program starts", parse_seconds, AT(stop_after_ns)},
    {"WAITLINE_RANKS", NULL, "ranks", "LIST", "all", "ranks such as 0,8-15",
     "Ranks that record, such as 0,8-15", parse_ranks, AT(ranks)},
    {"WAITLINE_SAMPLE_HZ", NULL, "sample-hz", "RATE", "0", "a whole number up to 10000",
     "Samples a second, per thread; 200 under `waitline run`", parse_rate, AT(sample_hz)},
    {"WAITLINE_COUNTERS", "SCOREP_METRIC_PERF", "counters", "NAMES", "",
     "up to 6 perf names, such as cycles,instructions,page-faults",
     "Counters by perf name, such as cycles,instructions", parse_counters, AT(counters)},
    {"WAITLINE_GPU", NULL, "gpu", "on|off", "on", "on or off", "Record the work of NVIDIA GPUs",
     parse_switch, AT(gpu)},
    {"WAITLINE_CUPTI", NULL, "cupti", "FILE", "", "a file",
     "NVIDIA's libcupti.so (default: searched for)", parse_text, AT(cupti)},
    {"WAITLINE_ENERGY", NULL, "energy", "on|off|DIR", "on", "on, off or an absolute path",
     "Read the energy counters; DIR has the host's sys and dev", parse_energy, AT(energy)},
};

const size_t setting_count = LENGTH(setting_table);

/* The variable's value without the blanks around it. Returns false if it is too long. */
static bool read_variable(const char *variable, char text[SETTING_TEXT_MAX])
{
    const char *value = variable ? getenv(variable) : NULL;
    value = value ? value + strspn(value, BLANKS) : "";
    size_t length = strlen(value);
    while (length > 0 && strchr(BLANKS, value[length - 1]))
        length--;
    snprintf(text, SETTING_TEXT_MAX, "%.*s", (int)length, value);
    return length < SETTING_TEXT_MAX;
}

/* Returns whether the user has given a good value. */
static bool load_one(const struct setting *setting, void *value, void (*report)(const char *))
{
    if (*setting->fallback)
        setting->parse(setting->fallback, value);
    char text[SETTING_TEXT_MAX];
    const char *variable = setting->variable;
    bool fits = read_variable(variable, text);
    if (!*text) {
        variable = setting->scorep_variable;
        fits = read_variable(variable, text);
    }
    if (!*text)
        return false;
    const char *expected = setting->expected;
    const char *meant = text;
    if (setting->parse == parse_mode && variable == setting->scorep_variable) {
        bool tracing;
        expected = "true or false";
        meant = !parse_switch(text, &tracing) ? "" : tracing ? "trace" : "profile";
    }
    if (fits && setting->parse(meant, value))
        return true;
    char problem[256];
    snprintf(problem, sizeof problem, "%s=%.60s: expected %s", variable, text,
             fits ? expected : "under 2048 characters");
    report(problem);
    return false;
}

void settings_load(struct settings *settings, void (*report)(const char *problem))
{
    memset(settings, 0, sizeof *settings);
    for (size_t index = 0; index < setting_count; index++) {
        const struct setting *setting = &setting_table[index];
        bool is_given = load_one(setting, (char *)settings + setting->offset, report);
        settings->is_rate_given |= is_given && setting->offset == AT(sample_hz);
    }
    if (settings->stop_after_ns && settings->stop_after_ns <= settings->start_after_ns) {
        report("WAITLINE_STOP_AFTER: expected a time later than WAITLINE_START_AFTER, since both "
               "count from the program's start");
        settings->stop_after_ns = 0;
    }
}
