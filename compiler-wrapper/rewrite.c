#include "compiler-wrapper/rewrite.h"

#include <string.h>

#include "compiler-wrapper/filtering.h"

#define SYSTEM_HEADERS "/usr/include/,/lib/gcc/,/include/c++/,/openmpi/include/"

enum family { FAMILY_OTHER, FAMILY_GCC, FAMILY_CLANG };

struct rewriter {
    const struct command *command;
    const struct wrapping *wrapping;
    struct filter *filter;
    struct scan scan;
    enum family family;
    GPtrArray *words;
};

static enum family family_in(const char *text)
{
    if (strstr(text, "clang"))
        return FAMILY_CLANG;
    return strstr(text, "gcc") || strstr(text, "g++") || strstr(text, "gfortran") ||
                   strstr(text, "Free Software Foundation")
               ? FAMILY_GCC
               : FAMILY_OTHER;
}

static enum family identify(const struct command *command)
{
    g_autofree char *name = g_path_get_basename(command->words[command->driver_words - 1]);
    if (family_in(name) != FAMILY_OTHER)
        return family_in(name);
    g_autoptr(GPtrArray) words = command_driver(command);
    add_words(words, "--version", NULL);
    g_autofree char *version = command_output(words);
    return version ? family_in(version) : FAMILY_OTHER;
}

static void add_installed(const struct rewriter *rewriter, GPtrArray *words, const char *option,
                          const char *path)
{
    if (option)
        add_words(words, option, NULL);
    g_ptr_array_add(words, g_build_filename(rewriter->wrapping->prefix, path, NULL));
}

static void add_interface(const struct rewriter *rewriter, GPtrArray *words)
{
    add_words(words, "-DWAITLINE_ENABLED", NULL);
    add_installed(rewriter, words, "-I", "include/waitline");
}

static void scan_sources(struct rewriter *rewriter)
{
    const struct command *command = rewriter->command;
    if (command->languages != LANGUAGE_C || command->reads_stdin ||
        (!command->is_optimised && !rewriter->filter))
        return;
    g_autoptr(GPtrArray) words = command_for_preprocessing(command);
    add_interface(rewriter, words);
    g_autofree char *text = command_output(words);
    if (text)
        scan_init(&rewriter->scan, text);
}

static enum hooks choose_hooks(struct rewriter *rewriter)
{
    const struct command *command = rewriter->command;
    enum hooks hooks = rewriter->wrapping->hooks;
    if (hooks == HOOKS_NONE || (rewriter->filter && filter_excludes_all(rewriter->filter)))
        return HOOKS_NONE;
    /* Under GCC the hooks after inlining are gprof's own. */
    if (rewriter->family == FAMILY_OTHER || (rewriter->family == FAMILY_GCC && command->uses_gprof))
        return HOOKS_SOURCE;
    bool is_optimised_cxx = command->languages & LANGUAGE_CXX && command->is_optimised;
    /* With LTO the link step hooks all code or none, so all languages must use the same kind. */
    if (hooks == HOOKS_AFTER_INLINING ||
        (hooks == HOOKS_DEFAULT &&
         (rewriter->family == FAMILY_CLANG || is_optimised_cxx || command->uses_lto)))
        return HOOKS_AFTER_INLINING;
    scan_sources(rewriter);
    return rewriter->scan.has_bare_inline ? HOOKS_AFTER_INLINING : HOOKS_SOURCE;
}

static void add_source_hooks(struct rewriter *rewriter)
{
    add_words(rewriter->words, "-finstrument-functions", NULL);
    /* These keep two functions from sharing one call of a hook, which the throttle may take out. */
    if (rewriter->family == FAMILY_CLANG)
        add_words(rewriter->words, "-mllvm", "-enable-tail-merge=false", "-mllvm",
                  "-simplifycfg-sink-common=false", NULL);
    if (rewriter->family != FAMILY_GCC)
        return;
    add_words(rewriter->words, "-fno-crossjumping", "-fno-tree-tail-merge", NULL);
    g_autoptr(GString) files = g_string_new(SYSTEM_HEADERS);
    g_autoptr(GString) functions = g_string_new("");
    if (rewriter->filter)
        filtering_list_files(rewriter->filter, files);
    /* GCC spells C++ names in a way of its own. */
    if (rewriter->filter && !(rewriter->command->languages & LANGUAGE_CXX))
        filtering_list_functions(rewriter->filter, &rewriter->scan, functions);
    g_ptr_array_add(rewriter->words,
                    g_strconcat("-finstrument-functions-exclude-file-list=", files->str, NULL));
    if (functions->len)
        g_ptr_array_add(
            rewriter->words,
            g_strconcat("-finstrument-functions-exclude-function-list=", functions->str + 1, NULL));
}

/* With the shims an object also links without the wrapper, and then says so when it runs. */
static void add_shims(struct rewriter *rewriter, enum hooks hooks)
{
    if (rewriter->family == FAMILY_CLANG)
        add_installed(rewriter, rewriter->words, "-include", "lib/waitline/link/unlinked.h");
    if (rewriter->family != FAMILY_GCC || rewriter->command->uses_lto)
        return;
    add_installed(rewriter, rewriter->words, "-Xassembler", "lib/waitline/link/unlinked.s");
    if (hooks == HOOKS_AFTER_INLINING)
        add_installed(rewriter, rewriter->words, "-Xassembler", "lib/waitline/link/fentry.s");
    if (rewriter->command->uses_pipe)
        add_words(rewriter->words, "-Wa,-", NULL);
}

static void add_hooks(struct rewriter *rewriter)
{
    rewriter->family = identify(rewriter->command);
    enum hooks hooks = choose_hooks(rewriter);
    if (!rewriter->command->languages &&
        (rewriter->family != FAMILY_GCC || hooks != HOOKS_AFTER_INLINING))
        return;
    if (!rewriter->command->has_debug_flag && rewriter->family != FAMILY_OTHER)
        add_words(rewriter->words, "-g1", NULL);
    if (hooks == HOOKS_SOURCE)
        add_source_hooks(rewriter);
    else if (hooks == HOOKS_AFTER_INLINING && rewriter->family == FAMILY_CLANG)
        add_words(rewriter->words, "-finstrument-functions-after-inlining", NULL);
    else if (hooks == HOOKS_AFTER_INLINING)
        add_words(rewriter->words, ARCH_HOOK_FLAGS NULL);
    if (hooks == HOOKS_NONE || rewriter->family == FAMILY_OTHER)
        return;
    /* A jump in place of a call would hide the caller, or reach a hook that cannot be taken out. */
    add_words(rewriter->words, "-fno-optimize-sibling-calls", NULL);
    add_shims(rewriter, hooks);
}

/*
 * The runtime comes first, and so stands ahead of MPI and libc. The linker sees only a stub of it,
 * or it would take the runtime's wrappers for the libraries themselves and drop those.
 */
static bool add_runtime(struct rewriter *rewriter, GError **error)
{
    GPtrArray *words = rewriter->words;
    add_words(words, "-Wl,--push-state,--no-as-needed,-Bdynamic", NULL);
    add_installed(rewriter, words, "-Xlinker", "lib/waitline/link/" SONAME);
    add_words(words, "-Wl,--pop-state", "-Wl,--build-id", "-Xlinker", "-rpath", NULL);
    add_installed(rewriter, words, "-Xlinker", "lib/waitline");
    add_installed(rewriter, words, "-Xlinker", "lib/waitline/link/source.o");
    if (!rewriter->command->uses_gprof)
        add_installed(rewriter, words, "-Xlinker", "lib/waitline/link/fentry.o");
    if (!rewriter->filter)
        return true;
    g_autofree char *object =
        filtering_make_object(rewriter->command, rewriter->wrapping->filter_path, error);
    if (object)
        add_words(words, "-Xlinker", object, NULL);
    return object != NULL;
}

GPtrArray *rewrite(const struct command *command, const struct wrapping *wrapping, char **notice,
                   GError **error)
{
    g_autoptr(GPtrArray) words = command_driver(command);
    struct rewriter rewriter = {command, wrapping, .words = words};
    bool is_built = !command->is_query && !command->is_probe;
    bool is_wrapped = is_built && !command->obstacle;
    g_autoptr(Filter) filter = NULL;
    if (is_wrapped && wrapping->filter_path &&
        !(filter = filter_load(wrapping->filter_path, error)))
        return NULL;
    rewriter.filter = filter;
    if (filter && filter->warnings->len)
        *notice = g_strdup(filter->warnings->pdata[0]);
    if (is_built && command->obstacle && command->links)
        *notice = g_strdup_printf("with %s this program cannot load the runtime, so it will not be "
                                  "recorded; build it without %s",
                                  command->obstacle, command->obstacle);
    if (is_wrapped && command->links && !add_runtime(&rewriter, error))
        return NULL;
    for (char **word = command->words + command->driver_words; *word; word++)
        add_words(words, *word, NULL);
    /* Makefiles written for Cray's compilers, or for Score-P, count on getting libm unasked. */
    if (is_wrapped && command->links)
        add_words(words, "-Wl,--push-state,--as-needed,-lm,--pop-state", NULL);
    if (is_wrapped && (command->languages || (command->links && command->uses_lto)))
        add_hooks(&rewriter);
    if (is_wrapped ? command->languages : command->preprocesses && !command->is_probe)
        add_interface(&rewriter, words);
    scan_deinit(&rewriter.scan);
    return g_steal_pointer(&words);
}
