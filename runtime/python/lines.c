#include "runtime/python/lines.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "runtime/core/lock.h"
#include "runtime/core/memory.h"
#include "runtime/core/shelter.h"
#include "runtime/core/state.h"
#include "runtime/core/table.h"
#include "runtime/python/interpreter.h"

enum { MOST_LINES = 64 << 10 };

static struct lock lock;
static struct table lines;
static bool is_full;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

bool python_file_is_module(const char *path)
{
    return python.is_followed && (ends_with(path, ".py") || ends_with(path, ".pyc") ||
                                  ends_with(path, ".pth") || strstr(path, "/__pycache__/"));
}

/* A folder of the user's may have the name too, as does a clone of mpi4py's sources. */
static const char *find_mpi4py(const char *path)
{
    for (const char *at = path; (at = strstr(at, "/mpi4py/")); at++) {
        char part[PATH_MAX];
        if (snprintf(part, sizeof part, "%.*s/mpi4py/MPI.pxd", (int)(at - path), path) <
                (int)sizeof part &&
            SYS(faccessat, AT_FDCWD, part, F_OK) == 0)
            return at + 1;
    }
    return NULL;
}

const char *python_package_of(const char *path)
{
    static const char *const folders[] = {"/site-packages/", "/dist-packages/", "/lib-dynload/"};
    for (size_t index = 0; index < LENGTH(folders); index++) {
        const char *folder = strstr(path, folders[index]);
        if (folder)
            return folder + strlen(folders[index]);
    }
    /* It is often built for the machine's MPI, into a folder of its own. */
    return find_mpi4py(path);
}

static bool is_in_standard_library(const char *file)
{
    char folder[32];
    snprintf(folder, sizeof folder, "/lib/python3.%u/", python.minor);
    bool found = strstr(file, folder);
    snprintf(folder, sizeof folder, "/lib64/python3.%u/", python.minor);
    return found || strstr(file, folder) || starts_with(file, "<frozen ");
}

/* pip puts a few lines into PREFIX/bin for each command of a package. */
static bool is_installed_command(const char *file)
{
    int prefix = (int)(file_name(file) - file) - (int)strlen("/bin/");
    char path[PATH_MAX];
    return prefix >= 0 && starts_with(file + prefix, "/bin/") && !ends_with(file, ".py") &&
           snprintf(path, sizeof path, "%.*s/lib/python3.%u", prefix, file, python.minor) <
               (int)sizeof path &&
           SYS(faccessat, AT_FDCWD, path, F_OK) == 0;
}

enum origin python_origin_of(const char *file)
{
    if (starts_with(file, "<frozen importlib._bootstrap") || starts_with(file, "<frozen zipimport"))
        return ORIGIN_IMPORT;
    if (python_package_of(file))
        return ORIGIN_PACKAGE;
    if (!*file || is_in_standard_library(file) || is_installed_command(file))
        return ORIGIN_STANDARD;
    return *file == '<' ? ORIGIN_PACKAGE : ORIGIN_OWN;
}

uint64_t python_package_key(const char *name)
{
    uint64_t key = 0;
    for (; *name && *name != '/' && *name != '.'; name++)
        key = hash_mix(key, (unsigned char)*name);
    return key;
}

static void find_origin(struct python_line *line, const char *file)
{
    line->origin = python_origin_of(file);
    const char *package = line->origin == ORIGIN_PACKAGE ? python_package_of(file) : NULL;
    line->package = python_package_key(package ? package : file);
}

static struct python_line *create(const struct python_record *model, const char *function,
                                  const char *file, bool is_own)
{
    if (lines.count >= MOST_LINES) {
        if (!EXCHANGE(is_full, true))
            state_add_text(TEXT_NOTICE, "Some Python frames are missing: a process keeps 65,536 "
                                        "distinct lines of Python, and this one has more");
        return NULL;
    }
    size_t function_size = strlen(function) + 1;
    size_t file_size = strlen(file) + 1;
    struct python_record *record = state_reserve(sizeof *record + function_size + file_size, 1);
    struct python_line *line = memory_take(sizeof *line);
    if (!record || !line)
        return NULL;
    if (!is_own)
        find_origin(line, file);
    record->id = lines.count;
    record->line = model->line;
    record->function_line = model->function_line;
    record->flags = line->origin == ORIGIN_OWN ? 0 : PLACE_LIBRARY;
    memcpy(record->text, function, function_size);
    memcpy(record->text + function_size, file, file_size);
    state_publish(record, RECORD_PYTHON);
    line->record = record;
    return line;
}

static struct python_line *find(const struct python_record *model, const char *function,
                                const char *file, bool is_own)
{
    uint64_t key = hash_mix(hash_text(hash_text(is_own, function), file),
                            (uint64_t)model->function_line << 32 | model->line);
    lock_take(&lock);
    struct python_line *line = table_get(&lines, key);
    if (!line && (line = create(model, function, file, is_own)) && !table_set(&lines, key, line))
        line = NULL;
    lock_release(&lock);
    return line;
}

struct python_line *python_line_at(const char *function, const char *file, uint32_t function_line,
                                   uint32_t line)
{
    return find(&(struct python_record){.line = line, .function_line = function_line}, function,
                file, false);
}

struct python_line *python_line_named(const char *name)
{
    return python_line_at(name, "", 0, 0);
}

static const char *file_of(const struct python_line *line)
{
    return line->record->text + strlen(line->record->text) + 1;
}

static struct python_line *make_own(struct python_line *line)
{
    STORE(line->as_own, find(line->record, line->record->text, file_of(line), true));
    return line->as_own;
}

struct python_line *python_line_as_own(struct python_line *line)
{
    struct python_line *own = LOAD(line->as_own);
    return own ? own : SHELTERED(make_own, line);
}

static struct region *region_of(const struct python_line *line, const struct python_line *site)
{
    struct region_record model = {
        .kind = site ? REGION_CALL_SITE : REGION_CALLER,
        .flags = line->origin == ORIGIN_OWN ? 0 : REGION_LIBRARY,
        .module = site ? PYTHON_MODULE : NO_ID,
        .line = line->record->function_line,
        .offset = site ? site->record->id : 0,
    };
    return region_like(&model, line->record->text, file_of(line), NULL);
}

static struct region *make_caller(struct python_line *line)
{
    STORE(line->as_caller, region_of(line, NULL));
    return line->as_caller;
}

struct region *python_line_caller(struct python_line *line)
{
    struct region *region = LOAD(line->as_caller);
    return LIKELY(region) ? region : SHELTERED(make_caller, line);
}

struct region *python_line_call_site(const struct python_line *line, const struct python_line *site)
{
    return region_of(line, site);
}
