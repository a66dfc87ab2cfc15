#include "compiler-wrapper/arguments.h"

#include <string.h>

static const char *const options_with_value[] = {"-o",
                                                 "-x",
                                                 "-I",
                                                 "-L",
                                                 "-l",
                                                 "-D",
                                                 "-U",
                                                 "-J",
                                                 "-T",
                                                 "-u",
                                                 "-z",
                                                 "-e",
                                                 "-B",
                                                 "-MF",
                                                 "-MT",
                                                 "-MQ",
                                                 "-MJ",
                                                 "-include",
                                                 "-include-pch",
                                                 "-imacros",
                                                 "-isystem",
                                                 "-iquote",
                                                 "-idirafter",
                                                 "-isysroot",
                                                 "-iprefix",
                                                 "-Xlinker",
                                                 "-Xassembler",
                                                 "-Xpreprocessor",
                                                 "-Xclang",
                                                 "-mllvm",
                                                 "-target",
                                                 "--param",
                                                 "--sysroot",
                                                 "-aux-info",
                                                 "-dumpbase",
                                                 "-dumpdir",
                                                 "-Xcompiler",
                                                 "-Xptxas",
                                                 "-Xarch_device",
                                                 "-Xflang",
                                                 "-ccbin",
                                                 "--compiler-bindir",
                                                 "-gencode",
                                                 "-module",
                                                 "-module-dir",
                                                 NULL};

static const char *const selector_prefixes[] = {"-cc=",
                                                "-cxx=",
                                                "-CC=",
                                                "-fc=",
                                                "-f77=",
                                                "-f90=",
                                                "-config=",
                                                "--config=",
                                                "-ccbin",
                                                "--compiler-bindir",
                                                "--driver-mode=",
                                                "-target",
                                                "--target=",
                                                "--sysroot",
                                                "--gcc-toolchain=",
                                                "--gcc-install-dir=",
                                                "-fuse-ld=",
                                                "-mcmodel=",
                                                "-fno-pie",
                                                "-fno-PIE",
                                                "-fno-pic",
                                                "-fno-PIC",
                                                "-masm=",
                                                "-fno-integrated-as",
                                                "-allow-unsupported-compiler",
                                                "--allow-unsupported-compiler",
                                                NULL};

/* Intel's -fast and Cray's -dynamic decide whether a program is static. */
static const char *const selectors[] = {"-fast", "-dynamic", NULL};

static const char *const offload_prefixes[] = {
    "-fsycl", "-fopenmp-targets=", "--offload-arch=", "--cuda-gpu-arch=", NULL};

static const char *const query_prefixes[] = {
    "--version",         "--help",        "-showme",      "--showme",
    "-print-",           "--print-",      "-dumpversion", "-dumpfullversion",
    "-dumpmachine",      "-dumpspecs",    "-###",         "-show-",
    "-compile-info",     "-compile_info", "-link-info",   "-link_info",
    "--cray-print-opts", "-dryrun",       "--dryrun",     NULL};

static const char *const probe_marks[] = {"conftest",     "cmTC_",      "CMakeTmp",
                                          "CMakeScratch", "CompilerId", NULL};

static bool has_any_prefix(const char *word, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(word, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool is_one_of(const char *word, const char *const *words)
{
    return word && g_strv_contains(words, word);
}

/* Intel's -xHost and -xCORE-AVX2 name a processor, and Cray's -x a directive. */
static bool is_language(const char *name)
{
    static const char *const prefixes[] = {"c-",  "c++", "cpp-output", "objective-c", "assembler",
                                           "f77", "f95", "cuda",       "hip",         NULL};
    static const char *const names[] = {"c", "cu", "none", "ir", NULL};
    return has_any_prefix(name, prefixes) || is_one_of(name, names);
}

static bool is_for_device(const char *path, const char *language)
{
    static const char *const names[] = {"cu", "cuda", "hip", ".cu", ".hip", ".cuf", ".CUF", NULL};
    return is_one_of(language ? language : strrchr(path, '.'), names);
}

static unsigned language_named(const char *name)
{
    if (g_str_has_prefix(name, "c++") || is_for_device("", name))
        return LANGUAGE_CXX;
    if (g_str_equal(name, "c") || g_str_equal(name, "cpp-output"))
        return LANGUAGE_C;
    return *name == 'f' ? LANGUAGE_FORTRAN : 0;
}

static unsigned language_of_file(const char *path)
{
    static const char *const cxx[] = {".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++",
                                      ".C",  ".ii", ".cu",  ".hip", NULL};
    static const char *const fortran[] = {".f",   ".for", ".ftn", ".fpp", ".f77", ".f90", ".f95",
                                          ".f03", ".f08", ".f18", ".i90", ".cuf", NULL};
    const char *suffix = strrchr(path, '.');
    if (!suffix)
        return 0;
    if (g_str_equal(suffix, ".c") || g_str_equal(suffix, ".i"))
        return LANGUAGE_C;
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

static bool is_debug_flag(const char *word)
{
    static const char *const prefixes[] = {"-g", "-debug", "--debug", "-G0", "-G1", "-G2", NULL};
    static const char *const others[] = {"-gcc", "-gxx", "-gnu", "-gen", "-gpu", NULL};
    return (has_any_prefix(word, prefixes) && !has_any_prefix(word, others)) ||
           g_str_equal(word, "-G");
}

/* The options that bear on the hooks. */
static void read_code_option(struct command *command, const char *word)
{
    if (g_str_has_prefix(word, "-O")) {
        command->names_level = true;
        command->is_optimised = !g_str_equal(word, "-O0");
    } else if (g_str_equal(word, "-flto") || g_str_has_prefix(word, "-flto=") ||
               g_str_equal(word, "-fno-lto")) {
        command->uses_lto = word[2] == 'l';
    }
    command->has_debug_flag |= is_debug_flag(word);
    command->uses_pipe |= g_str_equal(word, "-pipe");
    command->uses_gprof |= g_str_equal(word, "-pg") || g_str_equal(word, "-p");
}

/* nvcc's -lib does that; to others it names a library. */
static bool makes_archive(const struct command *command)
{
    char **words = (char **)command->arguments->pdata;
    for (size_t index = 1; index < command->arguments->len; index++)
        if (g_str_equal(words[index - 1], "-o"))
            return g_str_has_suffix(words[index], ".a");
    return false;
}

static void read_option(struct command *command, const char *word)
{
    static const char *const compiling[] = {
        "-c",         "-r",     "--compile",     "-dc",   "--device-c", "-dw",
        "--device-w", "-dlink", "--device-link", "--lib", NULL};
    static const char *const preprocessing[] = {
        "-E",           "-M",       "-MM",   "-S",     "-fsyntax-only",
        "-syntax-only", "-ptx",     "--ptx", "-cubin", "--cubin",
        "-fatbin",      "--fatbin", NULL};
    static const char *const obstacles[] = {"-static", "--static",  "-static-pie", "-m32",
                                            "-mx32",   "-nostdlib", NULL};
    if (g_strv_contains(compiling, word) || (g_str_equal(word, "-lib") && makes_archive(command)))
        command->links = false;
    else if (g_strv_contains(preprocessing, word))
        command->is_query = command->preprocesses = true;
    else if (has_any_prefix(word, query_prefixes) || g_str_equal(word, "-show"))
        command->is_query = true;
    else if (g_strv_contains(obstacles, word))
        command->obstacle = word;
    else
        read_code_option(command, word);
    command->offloads |= has_any_prefix(word, offload_prefixes);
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

bool arguments_have_value(const GPtrArray *arguments, size_t index)
{
    if (index + 1 == arguments->len)
        return false;
    const char *word = arguments->pdata[index];
    const char *next = arguments->pdata[index + 1];
    /* Intel's Fortran has a -u with no value. */
    if (g_str_equal(word, "-u"))
        return *next != '-' && !language_of_file(next);
    /* Cray's takes messages to leave out after -M, and kinds of listing after -r. */
    if (g_str_equal(word, "-M"))
        return *next && !next[strspn(next, G_CSET_DIGITS ",")];
    if (g_str_equal(word, "-r"))
        return *next && !next[strspn(next, G_CSET_a_2_z)] && !g_file_test(next, G_FILE_TEST_EXISTS);
    return g_strv_contains(options_with_value, word);
}

static void read_host_options(struct command *command, const char *list)
{
    g_auto(GStrv) words = g_strsplit_set(list, "=, ", -1);
    for (char **word = words; *word; word++)
        read_code_option(command, *word);
}

static void read_input(struct command *command, size_t index, const char *language)
{
    const char *path = command->arguments->pdata[index];
    unsigned languages = language ? language_named(language) : language_of_file(path);
    if (languages)
        g_array_append_val(command->sources, index);
    command->has_inputs = true;
    command->reads_stdin |= path[0] == '-';
    command->is_probe |= is_probe_file(path);
    command->names_language |= language != NULL;
    command->offloads |= is_for_device(path, language);
    command->languages |= languages;
}

void arguments_read(struct command *command)
{
    const char *language = NULL;
    char **arguments = (char **)command->arguments->pdata;
    for (size_t index = 0; index < command->arguments->len; index++) {
        const char *word = arguments[index];
        bool has_value = arguments_have_value(command->arguments, index);
        const char *value = has_value ? arguments[++index] : word + MIN(strlen(word), 2);
        if (has_any_prefix(word, selector_prefixes) || g_strv_contains(selectors, word))
            add_words(command->selectors, word, has_value ? value : NULL, NULL);
        else if (g_str_has_prefix(word, "-x") && is_language(value))
            language = g_str_equal(value, "none") ? NULL : value;
        else if (g_str_has_prefix(word, "-o"))
            command->is_probe |= is_probe_file(value);
        else if (g_str_has_prefix(word, "-Xcompiler"))
            read_host_options(command, has_value ? value : word);
        else if (has_value)
            command->has_inputs |= g_str_equal(word, "-l");
        else if (word[0] == '-' && word[1])
            read_option(command, word);
        else if (is_header(word, language))
            command->is_query = command->preprocesses = true;
        else
            read_input(command, index, language);
    }
}
