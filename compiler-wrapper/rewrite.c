#include "compiler-wrapper/rewrite.h"

#include <string.h>

#include "compiler-wrapper/abilities.h"
#include "compiler-wrapper/filtering.h"
#include "compiler-wrapper/helpers.h"
#include "compiler-wrapper/linking.h"
#include "runtime/format/marks.h"

/* MPI's headers may lie anywhere. Only those of its C++ bindings define functions. */
#define SYSTEM_HEADERS                                                 \
    ",/usr/include/,/lib/gcc/,/lib64/gcc/,/include/c++/,/include/g++/" \
    ",/openmpi/include/,/ompi/mpi/cxx/,/mpicxx.h"

#define EXCLUDE_FUNCTIONS "-finstrument-functions-exclude-function-list="

struct rewriter {
    const struct command *command;
    const struct wrapping *wrapping;
    struct filter *filter;
    struct scan scan;
    struct helpers helpers;
    struct compiler compiler;
    struct linker linker;
    GPtrArray *words;
    GPtrArray *notices;
};

static const char *compiler_name(const struct command *command)
{
    return command->words[command->driver_words - 1];
}

static G_GNUC_PRINTF(2, 3) void tell(struct rewriter *rewriter, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    g_ptr_array_add(rewriter->notices, g_strdup_vprintf(format, list));
    va_end(list);
}

static bool can(const struct rewriter *rewriter, unsigned abilities)
{
    return rewriter->compiler.abilities & abilities;
}

static bool is_optimised(const struct rewriter *rewriter)
{
    const struct command *command = rewriter->command;
    return command->names_level ? command->is_optimised : can(rewriter, OPTIMISES_UNASKED);
}

static bool wants_hooks(const struct rewriter *rewriter)
{
    return rewriter->wrapping->hooks != HOOKS_NONE &&
           !(rewriter->filter && filter_excludes_all(rewriter->filter));
}

static void scan_sources(struct rewriter *rewriter)
{
    const struct command *command = rewriter->command;
    if (!command->languages || rewriter->compiler.languages != LANGUAGE_C || command->reads_stdin ||
        (!is_optimised(rewriter) && !rewriter->filter))
        return;
    g_autoptr(GPtrArray) words = command_for_preprocessing(command);
    g_autofree char *text = command_output(words);
    if (text)
        scan_init(&rewriter->scan, text);
}

static GString *list_hookless_files(const struct rewriter *rewriter)
{
    GString *files = g_string_new(SYSTEM_HEADERS);
    if (rewriter->scan.inline_files)
        g_string_append(files, rewriter->scan.inline_files->str);
    if (rewriter->filter)
        filtering_list_files(rewriter->filter, files);
    return files;
}

static void find_helpers(struct rewriter *rewriter)
{
    const struct command *command = rewriter->command;
    if (rewriter->wrapping->hooks != HOOKS_DEFAULT || !is_optimised(rewriter) ||
        command->reads_stdin || !can(rewriter, CAN_EXCLUDE) || can(rewriter, NEEDS_XCOMPILER) ||
        rewriter->compiler.languages & LANGUAGE_CXX)
        return;
    g_autoptr(GPtrArray) functions = helpers_ask(command);
    g_autoptr(GString) files = list_hookless_files(rewriter);
    helpers_init(&rewriter->helpers, functions, files->str, rewriter->filter);
}

static bool prefers_late_hooks(const struct rewriter *rewriter)
{
    if (rewriter->wrapping->hooks != HOOKS_DEFAULT)
        return rewriter->wrapping->hooks == HOOKS_AFTER_INLINING;
    /* With LTO the link step hooks all code or none, so all languages must use the same kind. */
    return can(rewriter, CAN_HOOK_LATE_AS_LLVM) || rewriter->command->uses_lto ||
           (rewriter->compiler.languages & LANGUAGE_CXX && is_optimised(rewriter));
}

/* GCC's hooks after inlining are gprof's own. */
static bool has_late_hooks(const struct rewriter *rewriter)
{
    return can(rewriter, CAN_HOOK_LATE_AS_LLVM) ||
           (can(rewriter, CAN_HOOK_LATE_AS_GCC) && !rewriter->command->uses_gprof);
}

static enum hooks choose_hooks(struct rewriter *rewriter)
{
    if (!wants_hooks(rewriter) || !can(rewriter, ANY_HOOKS))
        return HOOKS_NONE;
    if (has_late_hooks(rewriter) && prefers_late_hooks(rewriter))
        return HOOKS_AFTER_INLINING;
    scan_sources(rewriter);
    if (rewriter->scan.has_bare_inline && has_late_hooks(rewriter))
        return HOOKS_AFTER_INLINING;
    if (rewriter->scan.has_bare_inline &&
        !(can(rewriter, CAN_EXCLUDE) && rewriter->scan.inline_files))
        return HOOKS_NONE;
    find_helpers(rewriter);
    return HOOKS_SOURCE;
}

/*
 * Leaves out the helpers whose names are parts of others. Those others then have only hooks after
 * inlining, and so must not be inlined. Where a function has both kinds, the runtime drops one.
 */
static bool add_both_hooks(struct rewriter *rewriter)
{
    const struct compiler *compiler = &rewriter->compiler;
    const struct helpers *helpers = &rewriter->helpers;
    if (!helpers->list || !helpers->ambiguous->len || !has_late_hooks(rewriter))
        return false;
    compiler_pass_list(compiler, EXCLUDE_FUNCTIONS, helpers->ambiguous->str, rewriter->words);
    compiler_use(compiler, LATE_HOOKS, rewriter->words);
    add_words(rewriter->words, "-fno-inline-functions-called-once", "-Wno-inline", NULL);
    const struct {
        const char *name;
        unsigned value;
    } limits[] = {{"max-inline-insns-single", helpers->largest_size},
                  {"max-inline-insns-auto", helpers->largest_size},
                  {"early-inlining-insns", helpers->largest_weight}};
    for (size_t index = 0; index < G_N_ELEMENTS(limits); index++)
        g_ptr_array_add(rewriter->words,
                        g_strdup_printf("--param=%s=%u", limits[index].name, limits[index].value));
    if (helpers->endangered)
        tell(rewriter,
             "%s may count as its caller, since GCC cannot leave %s without hooks and keep them in "
             "a name that holds its own. To keep both apart, rename %s",
             helpers->endangered, helpers->namesake, helpers->namesake);
    return true;
}

static void add_exclusions(struct rewriter *rewriter)
{
    g_autoptr(GString) files = list_hookless_files(rewriter);
    g_autoptr(GString) functions = g_string_new("");
    if (rewriter->helpers.list)
        compiler_pass_list(&rewriter->compiler, EXCLUDE_FUNCTIONS, rewriter->helpers.list->str,
                           rewriter->words);
    /* GCC spells C++ names in a way of its own. */
    if (rewriter->filter && !(rewriter->compiler.languages & LANGUAGE_CXX))
        filtering_list_functions(rewriter->filter, &rewriter->scan, functions);
    compiler_pass_list(&rewriter->compiler, "-finstrument-functions-exclude-file-list=", files->str,
                       rewriter->words);
    compiler_pass_list(&rewriter->compiler, EXCLUDE_FUNCTIONS, functions->str, rewriter->words);
}

/* With the shims an object also links without the wrapper, and then says so when it runs. */
static void add_shims(struct rewriter *rewriter, enum hooks hooks)
{
    const struct compiler *compiler = &rewriter->compiler;
    compiler_use(compiler, CAN_INCLUDE_SHIM, rewriter->words);
    if (!can(rewriter, CAN_ASSEMBLE_SHIM) || rewriter->command->uses_lto)
        return;
    compiler_use(compiler, CAN_ASSEMBLE_SHIM, rewriter->words);
    if (hooks == HOOKS_AFTER_INLINING) {
        g_autofree char *shim = command_installed(rewriter->command, "lib/waitline/link/fentry.s");
        compiler_pass(compiler, "-Xassembler", rewriter->words);
        compiler_pass(compiler, shim, rewriter->words);
    }
    if (rewriter->command->uses_pipe)
        compiler_pass(compiler, can(rewriter, NEEDS_XCOMPILER) ? "-Xassembler,-" : "-Wa,-",
                      rewriter->words);
}

static void add_hooks(struct rewriter *rewriter)
{
    const struct command *command = rewriter->command;
    const struct compiler *compiler = &rewriter->compiler;
    enum hooks hooks = choose_hooks(rewriter);
    if (!command->languages &&
        !(hooks == HOOKS_AFTER_INLINING && can(rewriter, CAN_HOOK_LATE_AS_GCC)))
        return;
    if (!command->has_debug_flag)
        compiler_use(compiler, LINES | (command->names_level ? CAN_GIVE_LINES_AT_A_LEVEL : 0),
                     rewriter->words);
    if (hooks == HOOKS_NONE)
        return;
    /* Two functions must not share one call of a source hook, which the throttle may take out. */
    compiler_use(compiler, hooks == HOOKS_SOURCE ? SOURCE_HOOKS | KEEPING_APART : LATE_HOOKS,
                 rewriter->words);
    if (hooks == HOOKS_SOURCE && can(rewriter, CAN_EXCLUDE))
        add_exclusions(rewriter);
    bool has_both = add_both_hooks(rewriter);
    /* A jump in place of a call would hide the caller, or reach a hook that cannot be taken out. */
    compiler_use(compiler, CAN_KEEP_CALLS, rewriter->words);
    add_shims(rewriter, has_both ? HOOKS_AFTER_INLINING : hooks);
}

/* What holds for every file is said at the link step, and so once for a program. */
static void tell_of_hooks(struct rewriter *rewriter)
{
    const struct command *command = rewriter->command;
    g_autofree char *path = g_find_program_in_path(compiler_name(command));
    if (!wants_hooks(rewriter) || !path)
        return;
    if (rewriter->compiler.has_failed && command->languages)
        tell(rewriter, "%s could not compile a small test file, so it is given no function hooks",
             compiler_name(command));
    if (rewriter->compiler.has_failed || !command->links)
        return;
    if (!can(rewriter, ANY_HOOKS))
        tell(rewriter,
             "%s has no function hooks, so the program is built without them. "
             "When it runs, sampling names its functions",
             compiler_name(command));
    else if (rewriter->wrapping->hooks == HOOKS_AFTER_INLINING && !can(rewriter, LATE_HOOKS))
        tell(rewriter, "%s has no hooks after inlining, so the program has source hooks",
             compiler_name(command));
}

static bool add_runtime(struct rewriter *rewriter, GError **error)
{
    linker_add_runtime(&rewriter->linker, rewriter->words);
    if (rewriter->compiler.languages && wants_hooks(rewriter) && !can(rewriter, ANY_HOOKS))
        linker_pass(&rewriter->linker, "--defsym=" WANTS_SAMPLES_SYMBOL "=1", rewriter->words);
    if (!rewriter->filter)
        return true;
    g_autofree char *object = filtering_make_object(rewriter->wrapping->filter_path, error);
    if (object)
        linker_pass(&rewriter->linker, object, rewriter->words);
    return object != NULL;
}

static bool can_load_runtime(struct rewriter *rewriter)
{
    const struct command *command = rewriter->command;
    if (!command->links)
        return !command->obstacle;
    if (command->obstacle) {
        tell(rewriter,
             "with %s this program cannot load the runtime, so it will not be recorded; build it "
             "without %s",
             command->obstacle, command->obstacle);
        return false;
    }
    rewriter->linker = linker_learn(command);
    if (rewriter->linker.defect)
        tell(rewriter, "%s %s, so this program will not be recorded; %s", compiler_name(command),
             rewriter->linker.defect, rewriter->linker.remedy);
    return !rewriter->linker.defect;
}

static void add_arguments(const struct command *command, GPtrArray *words)
{
    for (char **word = command->words + command->driver_words; *word; word++)
        add_words(words, *word, NULL);
}

static bool add_measurement(struct rewriter *rewriter, GError **error)
{
    const struct command *command = rewriter->command;
    unsigned languages = command->languages ? command->languages : rewriter->linker.language;
    if (!languages && command->links && command->uses_lto)
        languages = LANGUAGE_C;
    if (languages) {
        rewriter->compiler = compiler_learn(command, languages);
        tell_of_hooks(rewriter);
    }
    if (command->links && !add_runtime(rewriter, error))
        return false;
    add_arguments(command, rewriter->words);
    if (command->links)
        linker_add_libm(&rewriter->linker, rewriter->words);
    if (command->languages || (command->links && command->uses_lto))
        add_hooks(rewriter);
    if (command->languages)
        command_add_interface(command, rewriter->words);
    scan_deinit(&rewriter->scan);
    helpers_deinit(&rewriter->helpers);
    return true;
}

GPtrArray *rewrite(const struct command *command, const struct wrapping *wrapping,
                   GPtrArray *notices, GError **error)
{
    g_autoptr(GPtrArray) words = command_driver(command);
    struct rewriter rewriter = {command, wrapping, .words = words, .notices = notices};
    if (command->is_query || command->is_probe || !can_load_runtime(&rewriter)) {
        add_arguments(command, words);
        if (command->preprocesses && !command->is_probe)
            command_add_interface(command, words);
        return g_steal_pointer(&words);
    }
    g_autoptr(Filter) filter = NULL;
    if (wrapping->filter_path && !(filter = filter_load(wrapping->filter_path, error)))
        return NULL;
    rewriter.filter = filter;
    if (filter && filter->warnings->len)
        add_words(notices, filter->warnings->pdata[0], NULL);
    return add_measurement(&rewriter, error) ? g_steal_pointer(&words) : NULL;
}
