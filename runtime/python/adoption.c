#include "runtime/python/adoption.h"

#include <stdio.h>
#include <string.h>

#include "runtime/core/program_name.h"

/* Any other value is a package's. */
enum { PROGRAM_UNKNOWN, PROGRAM_OWN };

static uint64_t named_program; /* by the command line */
static uint64_t seen_program;  /* on the main thread, for want of that */

/* The program may have changed its folder since it started. */
static bool is_own_script(const char *script)
{
    char folder[PATH_MAX] = "";
    char path[PATH_MAX];
    return (*script == '/' || SYS(getcwd, folder, sizeof folder) > 0) &&
           snprintf(path, sizeof path, "%s/%s", folder, script) < (int)sizeof path &&
           SYS(faccessat, AT_FDCWD, path, F_OK) == 0 && python_origin_of(path) == ORIGIN_OWN;
}

void adoption_init(void)
{
    struct script script = program_script();
    if (!script.is_module)
        named_program = *script.name && is_own_script(script.name) ? PROGRAM_OWN : PROGRAM_UNKNOWN;
    else if (strcmp(script.name, "mpi4py.futures.server") == 0) /* a pool's spawned worker */
        named_program = PROGRAM_OWN;
    else
        named_program = python_package_key(script.name);
}

static uint64_t program_shown_by(const struct python_frames *frames)
{
    uint64_t outermost = PROGRAM_UNKNOWN;
    for (size_t index = 0; index < frames->count; index++) {
        const struct python_line *line = frames->list[index].line;
        if (line->origin == ORIGIN_OWN)
            return PROGRAM_OWN;
        outermost = line->origin == ORIGIN_PACKAGE ? line->package : outermost;
    }
    /* The interpreter's start is an import, which runs the hooks of any package. */
    return !frames->count || frames->list[frames->count - 1].line->origin == ORIGIN_IMPORT
               ? PROGRAM_UNKNOWN
               : outermost;
}

/* A package stays the program when it calls code of the user's, such as a plugin. */
static uint64_t find_program(uint64_t shown, bool is_main_thread)
{
    uint64_t seen = LOAD(seen_program);
    if (!is_main_thread)
        return seen == PROGRAM_UNKNOWN ? shown : seen;
    if (shown != seen && (shown != PROGRAM_OWN || seen == PROGRAM_UNKNOWN))
        STORE(seen_program, shown);
    return shown;
}

void adopt_package(struct python_frames *frames, bool is_main_thread)
{
    uint64_t shown = named_program == PROGRAM_OWN ? PROGRAM_UNKNOWN : program_shown_by(frames);
    if (shown == PROGRAM_UNKNOWN)
        return;
    uint64_t program = named_program != PROGRAM_UNKNOWN
                           ? named_program
                           : find_program(shown, is_main_thread && !frames->is_cut);
    for (size_t index = 0; shown != PROGRAM_OWN && index < frames->count; index++) {
        struct python_line *line = frames->list[index].line;
        struct python_line *own = line->origin == ORIGIN_PACKAGE && line->package == program
                                      ? python_line_as_own(line)
                                      : NULL;
        frames->list[index].line = own ? own : line;
    }
}
