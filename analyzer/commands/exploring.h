/* What `report` and `view` share. */
#pragma once

#include "analyzer/commands/command.h"

/* The options as they were typed. */
typedef struct source_words {
    gboolean are_hidden;
    char **folders;
    char **maps;
} SourceWords;

void source_words_deinit(struct source_words *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SourceWords, source_words_deinit)

/* clang-format off */
#define SOURCE_OPTIONS(words)                                                                \
    {"no-source", 0, 0, G_OPTION_ARG_NONE, &(words).are_hidden,                              \
     "Leave the program's source code out", NULL},                                           \
    {"source-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(words).folders,                     \
     "Look for source files in and below it; repeatable [" SOURCE_PATH_VARIABLE "]", "DIR"}, \
    {"source-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(words).maps,                         \
     "What was built in OLD is now in NEW; repeatable [" SOURCE_MAP_VARIABLE "]", "OLD=NEW"}
/* clang-format on */

/* Opens the experiment, and asks for all that the explorer shows. */
bool exploring_open(struct invocation *invocation, const struct source_words *words,
                    GError **error);
