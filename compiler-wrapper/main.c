/*
 * The `waitline` command: wraps a compiler, or hands a subcommand on to the program that does it.
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "compiler-wrapper/rewrite.h"
#include "compiler-wrapper/subcommands.h"
#include "runtime/support/launchers.h"

#define ONE_WORD_PREFIX "waitline-"
#define OPTIONS_VARIABLE "WAITLINE_WRAPPER_OPTIONS"

enum { STATUS_FAILURE = 1, STATUS_USAGE = 2, STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

static const char summary[] =
    "Finds who waits in an MPI program, for whom, and which code to fix.\n"
    "\n"
    "  make CC=\"waitline mpicc\"       build with it (also mpicxx, mpif90, gcc, clang, ...)\n"
    "  mpirun -n 4 ./app              run as always; this leaves an experiment directory\n"
    "  waitline analyze EXPERIMENT    who waits, for whom, and why\n"
    "  waitline whatif EXPERIMENT     the run's time with a change made\n"
    "  waitline diff BASE NEW         did a change help, and which functions did it\n"
    "  waitline scaling EXPERIMENT... how far it scales, and what limits it\n"
    "  waitline place EXPERIMENT      which ranks should share a node\n"
    "  waitline score EXPERIMENT      trace size, buffer memory, what to filter\n"
    "  waitline report EXPERIMENT     one HTML file\n"
    "  waitline view EXPERIMENT       the same in a browser, with every call at any zoom\n"
    "  waitline export EXPERIMENT     for Perfetto, a flame graph or Cube\n"
    "  waitline collect EXPERIMENT    fetch what a killed job left on its nodes\n"
    "  waitline run mpirun -n 4 ./app   measure and analyse any binary, with no rebuild\n"
    "\n"
    "`waitline help COMMAND` tells more; `waitline help run` lists the run-time settings.";

struct options {
    char *filter;
    char *hooks;
    gboolean enables_scorep;
    gboolean is_dry_run;
    gboolean is_verbose;
    gboolean shows_version;
};

static int complain(int status, const char *problem)
{
    fprintf(stderr, "waitline: %s\n", problem);
    return status;
}

static int become(char **words)
{
    execvp(words[0], words);
    int cause = errno;
    fprintf(stderr,
            "waitline: cannot run %s: %s. See `waitline --help` for compilers and commands\n",
            words[0], g_strerror(cause));
    return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
}

static char *find_prefix(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    return g_canonicalize_filename("../..", self ? self : "/");
}

/* Takes the options that stand before the first other word. */
static bool parse_options(struct options *options, char ***words, GError **error)
{
    const GOptionEntry entries[] = {
        {"filter", 0, 0, G_OPTION_ARG_FILENAME, &options->filter,
         "Leave out the functions that this filter file excludes", "FILE"},
        {"hooks", 0, 0, G_OPTION_ARG_STRING, &options->hooks,
         "source, after-inlining or none (default: by compiler and language)", "KIND"},
        {"user", 0, 0, G_OPTION_ARG_NONE, &options->enables_scorep,
         "Record the regions of Score-P's user macros (the default)", NULL},
        {"nouser", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options->enables_scorep,
         "Leave those macros empty", NULL},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &options->is_dry_run,
         "Print the compiler's command, and do not run it", NULL},
        {"verbose", 0, 0, G_OPTION_ARG_NONE, &options->is_verbose,
         "Print the compiler's command, and run it", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->shows_version, "Print the version", NULL},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("COMPILER ARGUMENTS...");
    g_option_context_set_summary(context, summary);
    g_option_context_set_strict_posix(context, true);
    g_option_context_add_main_entries(context, entries, NULL);
    return g_option_context_parse_strv(context, words, error);
}

/* The command as if it had been typed as `waitline OPTIONS COMPILER ...`. */
static char **spell_out(char **argv, GError **error)
{
    g_autofree char *name = g_path_get_basename(argv[0]);
    const char *setting = g_getenv(OPTIONS_VARIABLE);
    g_autofree char *line = g_strconcat("waitline ", setting, NULL);
    g_auto(GStrv) options = NULL;
    if (!g_shell_parse_argv(line, NULL, &options, error)) {
        g_prefix_error(error, OPTIONS_VARIABLE ": ");
        return NULL;
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)options);
    if (g_str_has_prefix(name, ONE_WORD_PREFIX))
        g_strv_builder_add(words, name + strlen(ONE_WORD_PREFIX));
    g_strv_builder_addv(words, (const char **)argv + 1);
    return g_strv_builder_end(words);
}

static void print_command(FILE *stream, char **words)
{
    for (; *words; words++) {
        g_autofree char *word = is_plain_word(*words) ? g_strdup(*words) : g_shell_quote(*words);
        fprintf(stream, "%s%c", word, words[1] ? ' ' : '\n');
    }
}

static int wrap(char **compiler, const struct options *options, const char *prefix)
{
    static const char *const kinds[] = {[HOOKS_SOURCE] = "source",
                                        [HOOKS_AFTER_INLINING] = "after-inlining",
                                        [HOOKS_NONE] = "none"};
    struct wrapping wrapping = {HOOKS_DEFAULT, options->filter};
    for (enum hooks kind = HOOKS_SOURCE; options->hooks && kind <= HOOKS_NONE; kind++)
        if (g_ascii_strcasecmp(options->hooks, kinds[kind]) == 0)
            wrapping.hooks = kind;
    if (options->hooks && wrapping.hooks == HOOKS_DEFAULT)
        return complain(STATUS_USAGE, "--hooks takes source, after-inlining or none");

    /* With that signal ignored, the trials could not be waited for. */
    sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    struct command command;
    command_init(&command, compiler, prefix);
    command.enables_scorep = options->enables_scorep;
    g_autoptr(GPtrArray) notices = new_words();
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) words = rewrite(&command, &wrapping, notices, &error);
    command_deinit(&command);
    signal(SIGCHLD, inherited);
    if (!words)
        return complain(STATUS_FAILURE, error->message);
    for (size_t index = 0; index < notices->len; index++)
        complain(0, notices->pdata[index]);
    g_ptr_array_add(words, NULL);
    if (options->is_dry_run || options->is_verbose)
        print_command(options->is_dry_run ? stdout : stderr, (char **)words->pdata);
    return options->is_dry_run ? 0 : become((char **)words->pdata);
}

static int hand_on(const struct subcommand *subcommand, char **argv, const char *prefix)
{
    g_autofree char *program =
        g_build_filename(prefix, "libexec/waitline", subcommand->program, NULL);
    if (subcommand->library && access(program, F_OK) != 0) {
        g_autofree char *problem =
            g_strdup_printf("`%s` needs %s, which this build lacks; see share/doc/installing.md",
                            subcommand->name, subcommand->library);
        return complain(STATUS_NOT_FOUND, problem);
    }
    argv[0] = program;
    argv[1] = (char *)subcommand->name;
    return become(argv);
}

static int refuse(const char *word, const struct subcommand *nearest)
{
    g_autofree char *problem =
        !nearest ? g_strdup_printf("there is no command %s; see `waitline help`", word)
        : nearest == subcommand_find(word)
            ? g_strdup_printf("options go after the command: `waitline %s OPTIONS ...`", word)
            : g_strdup_printf("%s is no command and no compiler; did you mean `waitline %s`?", word,
                              nearest->name);
    return complain(STATUS_USAGE, problem);
}

/* A program of that name is run, however like a subcommand it sounds. */
static const struct subcommand *meant_by(const char *word)
{
    const struct subcommand *nearest = subcommand_nearest(word);
    g_autofree char *program = nearest ? g_find_program_in_path(word) : NULL;
    return program ? NULL : nearest;
}

/* A launcher may also start a compiler, on a compute node. */
static bool names_source_or_object(char **words)
{
    for (; *words; words++)
        if (g_regex_match_simple("\\.([cfo]|c[cu]|cpp|cxx|f[0-9]+)$", *words, G_REGEX_CASELESS, 0))
            return true;
    return false;
}

int main(int argc, char **argv)
{
    g_autofree char *prefix = find_prefix();
    g_autofree char *name = g_path_get_basename(argv[0]);
    bool is_one_word = g_str_has_prefix(name, ONE_WORD_PREFIX);
    const struct subcommand *subcommand =
        argc > 1 && !is_one_word ? subcommand_find(argv[1]) : NULL;
    char *asking[] = {argv[0], "--help", NULL, NULL};
    if (subcommand && !subcommand->program) {
        const char *topic = argc > 2 && *argv[2] != '-' ? argv[2] : subcommand->name;
        subcommand = subcommand_find(topic);
        if (!subcommand)
            return refuse(topic, subcommand_nearest(topic));
        asking[2] = subcommand->program ? "--help" : NULL;
        argv = asking;
    }
    if (subcommand && subcommand->program)
        return hand_on(subcommand, argv, prefix);

    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = spell_out(argv, &error);
    struct options options = {.enables_scorep = true};
    if (!words || !parse_options(&options, &words, &error)) {
        g_autofree char *problem = g_strconcat(error->message, "; see `waitline --help`", NULL);
        return complain(STATUS_USAGE, problem);
    }
    if (options.shows_version)
        return puts("waitline " VERSION) < 0;
    if (!words[1])
        return complain(STATUS_USAGE, "name a compiler or a command; see `waitline --help`");
    g_autofree char *program = g_path_get_basename(words[1]);
    if (launcher_has_program(program) && !names_source_or_object(words + 2))
        return refuse(program, subcommand_find("run"));
    const struct subcommand *meant = is_one_word ? NULL : meant_by(words[1]);
    return meant ? refuse(words[1], meant) : wrap(words + 1, &options, prefix);
}
