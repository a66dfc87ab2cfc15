#include "compiler-wrapper/command.h"

#include "compiler-wrapper/arguments.h"

enum { MAX_RESPONSE_DEPTH = 16 };

static const char *const launchers[] = {"ccache", "sccache", "distcc", "icecc", NULL};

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

static bool is_named(const char *word, const char *const *names)
{
    g_autofree char *name = g_path_get_basename(word);
    return g_strv_contains(names, name);
}

/* Whether this word only leads to the compiler, which follows it. */
static bool passes_on(char **words, size_t index)
{
    static const char *const starters[] = {"env", "nice", "time", "sh", "bash", NULL};
    return words[index + 1] && words[index + 1][0] != '-' &&
           (is_named(words[index], launchers) || is_named(words[index], starters) ||
            (index > 0 && g_regex_match_simple("^\\w+=", words[index], G_REGEX_RAW, 0)));
}

void command_init(struct command *command, char **words, const char *prefix)
{
    *command = (struct command){prefix,
                                words,
                                .driver_words = 1,
                                .arguments = new_words(),
                                .selectors = new_words(),
                                .sources = g_array_new(false, false, sizeof(size_t)),
                                .links = true};
    while (passes_on(words, command->driver_words - 1))
        command->driver_words++;
    for (char **word = words + command->driver_words; *word; word++)
        add_expanded(command->arguments, *word, 0);
    arguments_read(command);
    command->is_query |= !command->has_inputs;
}

void command_deinit(struct command *command)
{
    g_ptr_array_unref(command->arguments);
    g_ptr_array_unref(command->selectors);
    g_array_unref(command->sources);
}

GPtrArray *command_driver(const struct command *command)
{
    GPtrArray *words = new_words();
    for (size_t index = 0; index < command->driver_words; index++)
        add_words(words, command->words[index], NULL);
    return words;
}

static GPtrArray *driver_without_launchers(const struct command *command)
{
    GPtrArray *words = new_words();
    for (size_t index = 0; index < command->driver_words; index++)
        if (index + 1 == command->driver_words || !is_named(command->words[index], launchers))
            add_words(words, command->words[index], NULL);
    return words;
}

GPtrArray *command_compiler(const struct command *command)
{
    GPtrArray *words = driver_without_launchers(command);
    add_all_words(words, command->selectors);
    return words;
}

char *command_installed(const struct command *command, const char *path)
{
    return g_build_filename(command->prefix, path, NULL);
}

void command_add_interface(const struct command *command, GPtrArray *words)
{
    g_autofree char *folder = command_installed(command, "include/waitline");
    add_words(words, "-DWAITLINE_ENABLED", command->enables_scorep ? "-DSCOREP_USER_ENABLE" : NULL,
              NULL);
    /* Before the program's own folders: Score-P's real header would need Score-P's library. */
    unsigned place = 1;
    while (place < words->len && !(g_str_has_prefix(words->pdata[place], "-I") &&
                                   !g_str_has_prefix(words->pdata[place - 1], "-X")))
        place++;
    g_ptr_array_insert(words, (int)place, g_strconcat("-I", folder, NULL));
}

static bool names_output(const char *word)
{
    return g_str_has_prefix(word, "-o") || g_str_has_prefix(word, "-M") ||
           g_str_has_prefix(word, "-Wp,-M") || g_str_has_prefix(word, "-save-temps") ||
           g_str_equal(word, "-c");
}

/* Of the inputs, `only` picks one by its place, unless it is NULL. */
static void add_without_outputs(const struct command *command, const size_t *only, GPtrArray *words)
{
    char **arguments = (char **)command->arguments->pdata;
    for (size_t index = 0; index < command->arguments->len; index++) {
        const char *word = arguments[index];
        bool has_value = arguments_have_value(command->arguments, index);
        bool is_other_input = only && index != *only && *word != '-';
        index += has_value;
        if (!names_output(word) && !is_other_input)
            add_words(words, word, has_value ? arguments[index] : NULL, NULL);
    }
    command_add_interface(command, words);
}

GPtrArray *command_for_preprocessing(const struct command *command)
{
    GPtrArray *words = command_driver(command);
    add_without_outputs(command, NULL, words);
    add_words(words, "-E", "-w", NULL);
    return words;
}

GPtrArray *command_for_source(const struct command *command, size_t number)
{
    GPtrArray *words = driver_without_launchers(command);
    add_without_outputs(command, &g_array_index(command->sources, size_t, number), words);
    return words;
}
