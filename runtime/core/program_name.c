#include "runtime/core/program_name.h"

#include <limits.h>
#include <string.h>

#include "runtime/core/admission.h"
#include "runtime/system/sys.h"

static bool is_python(const char *name)
{
    size_t length = strlen("python");
    return strncmp(name, "python", length) == 0 &&
           !name[length + strspn(name + length, "0123456789.dt")];
}

/* These run the script or the module that follows them. */
static bool only_runs_others(const char *module)
{
    return strcmp(module, "mpi4py") == 0 || strcmp(module, "mpi4py.run") == 0 ||
           strcmp(module, "mpi4py.futures") == 0;
}

static const char *next_word(const char *word)
{
    return word + strlen(word) + 1;
}

/* Among Python's arguments, of which the last is empty. */
static struct script find_script(const char *word)
{
    for (; *word == '-' && word[1]; word = next_word(word)) {
        if (strcmp(word, "--check-hash-based-pycs") == 0 || strcmp(word, "-rc") == 0 ||
            strcmp(word, "--rc") == 0) {
            word = next_word(word);
            continue;
        }
        /* Options of one letter may share a word, up to the first that takes a value. */
        const char *option = word[1] == '-' ? "" : word + strcspn(word, "cmWX");
        if (!*option)
            continue;
        word = option[1] ? option + 1 : next_word(word);
        if (*option == 'c')
            return (struct script){""};
        if (*option == 'm' && !only_runs_others(word))
            return (struct script){word, true};
    }
    return (struct script){*word == '-' ? "" : word};
}

struct script program_script(void)
{
    enum { EMPTY_WORDS = 3 };
    static char words[PATH_MAX];
    long length = is_python(__progname)
                      ? sys_read_text("/proc/self/cmdline", words, sizeof words - EMPTY_WORDS)
                      : 0;
    struct script script = length > 0 ? find_script(next_word(words)) : (struct script){""};
    return *script.name && script.name + strlen(script.name) < words + length ? script
                                                                              : (struct script){""};
}

const char *program_name(void)
{
    const char *name = file_name(program_script().name);
    return *name && *name != '.' ? name : __progname;
}
