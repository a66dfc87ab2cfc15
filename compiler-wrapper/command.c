#include "compiler-wrapper/command.h"

#include <string.h>

enum { MAX_RESPONSE_DEPTH = 16 };

static const char *const launchers[] = {"ccache", "sccache", "distcc", "icecc", NULL};

static const char *const options_with_value[] = {
    "-o",        "-x",        "-I",           "-L",
    "-l",        "-D",        "-U",           "-J",
    "-T",        "-u",        "-z",           "-e",
    "-B",        "-MF",       "-MT",          "-MQ",
    "-MJ",       "-include",  "-include-pch", "-imacros",
    "-isystem",  "-iquote",   "-idirafter",   "-isysroot",
    "-iprefix",  "-Xlinker",  "-Xassembler",  "-Xpreprocessor",
    "-Xclang",   "-mllvm",    "-target",      "--param",
    "--sysroot", "-aux-info", "-dumpbase",    "-dumpdir",
    NULL};

static const char *const query_prefixes[] = {
    "--version",    "--help",           "-showme",      "--showme",   "-print-", "--print-",
    "-dumpversion", "-dumpfullversion", "-dumpmachine", "-dumpspecs", "-###",    NULL};

static const char *const probe_marks[] = {"conftest",     "cmTC_",      "CMakeTmp",
                                          "CMakeScratch", "CompilerId", NULL};

static bool has_any_prefix(const char *word, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(word, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static void add_expanded(GPtrArray *arguments, const char *word, int depth)
{
    g_autofree char *text = NULL;
    g_auto(GStrv) words = NULL;
    if (*word != '@' || depth == MAX_RESPONSE_DEPTH ||
        !g_file_test(word + 1, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(word + 1, &text, NULL, NULL) ||
        !g_shell_parse_argv(g_strdelimit(text, "\r", ' '), NULL, &words, NULL)) {
        g_ptr_array_add(arguments, g_strdup(word));
        return;
    }
    for (char **inner = words; *inner; inner++)
        add_expanded(arguments, *inner, depth + 1);
}

static unsigned language_named(const char *name)
{
    if (g_str_has_suffix(name, "-header"))
        return 0;
    if (g_str_has_prefix(name, "c++"))
        return LANGUAGE_CXX;
    if (g_str_equal(name, "c") || g_str_equal(name, "cpp-output"))
        return LANGUAGE_C;
    return *name == 'f' ? LANGUAGE_FORTRAN : 0;
}

static unsigned language_of_file(const char *path, bool is_cxx_driver)
{
    static const char *const cxx[] = {".cc",  ".cp", ".cxx", ".cpp", ".CPP",
                                      ".c++", ".C",  ".ii",  NULL};
    static const char *const fortran[] = {".f",   ".for", ".ftn", ".fpp", ".f90",
                                          ".f95", ".f03", ".f08", NULL};
    const char *suffix = strrchr(path, '.');
    if (!suffix)
        return 0;
    if (g_str_equal(suffix, ".c") || g_str_equal(suffix, ".i"))
        return is_cxx_driver ? LANGUAGE_CXX : LANGUAGE_C;
    g_autofree char *lower = g_ascii_strdown(suffix, -1);
    return g_strv_contains(cxx, suffix)      ? LANGUAGE_CXX
           : g_strv_contains(fortran, lower) ? LANGUAGE_FORTRAN
                                             : 0;
}

static bool is_header(const char *path, const char *language)
{
    static const char *const suffixes[] = {".h", ".hh", ".hpp", ".hxx", ".H", NULL};
    const char *suffix = strrchr(path, '.');
    return language ? g_str_has_suffix(language, "-header")
                    : suffix && g_strv_contains(suffixes, suffix);
}

static void read_option(struct command *command, const char *word)
{
    static const char *const preprocessing[] = {"-E", "-M", "-MM", "-S", "-fsyntax-only", NULL};
    static const char *const obstacles[] = {"-static", "--static",  "-static-pie", "-m32",
                                            "-mx32",   "-nostdlib", NULL};
    if (g_str_equal(word, "-c") || g_str_equal(word, "-r"))
        command->links = false;
    else if (g_strv_contains(preprocessing, word))
        command->is_query = command->preprocesses = true;
    else if (has_any_prefix(word, query_prefixes))
        command->is_query = true;
    else if (g_strv_contains(obstacles, word))
        command->obstacle = word;
    else if (g_str_has_prefix(word, "-O"))
        command->is_optimised = !g_str_equal(word, "-O0");
    else if (g_str_has_prefix(word, "-g") && !g_str_has_prefix(word, "-gcc"))
        command->has_debug_flag = true;
    else if (g_str_equal(word, "-flto") || g_str_has_prefix(word, "-flto=") ||
             g_str_equal(word, "-fno-lto"))
        command->uses_lto = word[2] == 'l';
    command->uses_pipe |= g_str_equal(word, "-pipe");
    command->uses_gprof |= g_str_equal(word, "-pg") || g_str_equal(word, "-p");
    command->has_inputs |= g_str_has_prefix(word, "-l");
}

static bool is_probe_file(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    for (const char *const *mark = probe_marks + 1; *mark; mark++)
        if (strstr(path, *mark))
            return true;
    return g_str_has_prefix(name, probe_marks[0]);
}

static void read_arguments(struct command *command, bool is_cxx_driver)
{
    const char *language = NULL;
    char **arguments = (char **)command->arguments->pdata;
    for (size_t index = 0; index < command->arguments->len; index++) {
        const char *word = arguments[index];
        bool has_value =
            g_strv_contains(options_with_value, word) && index + 1 < command->arguments->len;
        const char *value = has_value ? arguments[++index] : word + MIN(strlen(word), 2);
        if (g_str_has_prefix(word, "-x"))
            language = g_str_equal(value, "none") ? NULL : value;
        else if (g_str_has_prefix(word, "-o"))
            command->is_probe |= is_probe_file(value);
        else if (word[0] == '-' && word[1])
            read_option(command, word);
        else if (is_header(word, language))
            command->is_query = command->preprocesses = true;
        else {
            command->has_inputs = true;
            command->reads_stdin |= word[0] == '-';
            command->is_probe |= is_probe_file(word);
            command->languages |=
                language ? language_named(language) : language_of_file(word, is_cxx_driver);
        }
    }
}

void command_init(struct command *command, char **words)
{
    *command = (struct command){.words = words, .driver_words = 1, .links = true};
    g_autofree char *first = g_path_get_basename(words[0]);
    if (g_strv_contains(launchers, first) && words[1] && words[1][0] != '-')
        command->driver_words++;
    command->arguments = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words + command->driver_words; *word; word++)
        add_expanded(command->arguments, *word, 0);
    g_autofree char *driver = g_path_get_basename(words[command->driver_words - 1]);
    read_arguments(command, strstr(driver, "++") || strstr(driver, "cxx") || strstr(driver, "CC"));
    command->is_query |= !command->has_inputs;
}

void command_deinit(struct command *command)
{
    g_ptr_array_unref(command->arguments);
}

GPtrArray *command_driver(const struct command *command)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (size_t index = 0; index < command->driver_words; index++)
        add_words(words, command->words[index], NULL);
    return words;
}

GPtrArray *command_for_preprocessing(const struct command *command)
{
    GPtrArray *words = command_driver(command);
    char **arguments = (char **)command->arguments->pdata;
    for (size_t index = 0; index < command->arguments->len; index++) {
        const char *word = arguments[index];
        bool has_value =
            g_strv_contains(options_with_value, word) && index + 1 < command->arguments->len;
        bool names_output = g_str_has_prefix(word, "-o") || g_str_has_prefix(word, "-M") ||
                            g_str_has_prefix(word, "-Wp,-M") || g_str_equal(word, "-c");
        index += has_value;
        if (!names_output)
            add_words(words, word, has_value ? arguments[index] : NULL, NULL);
    }
    add_words(words, "-E", "-w", NULL);
    return words;
}

char *command_output(GPtrArray *words)
{
    g_ptr_array_add(words, NULL);
    g_autofree char *output = NULL;
    int status;
    bool has_run = g_spawn_sync(NULL, (char **)words->pdata, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                                &output, NULL, &status, NULL);
    return has_run && status == 0 ? g_steal_pointer(&output) : NULL;
}

void add_words(GPtrArray *words, ...)
{
    va_list list;
    va_start(list, words);
    for (const char *word; (word = va_arg(list, const char *));)
        g_ptr_array_add(words, g_strdup(word));
    va_end(list);
}
