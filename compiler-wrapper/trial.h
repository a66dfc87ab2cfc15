/* Has the user's compiler build a tiny source of ours, to see what comes out. */
#pragma once

#include "compiler-wrapper/command.h"

typedef struct trial {
    const struct command *command;
    char *folder;
    char *source;
    GBytes *product;   /* of the last run; NULL if that failed */
    size_t said_lines; /* how much the compiler printed in it */
    bool is_disturbed; /* some run did not come to its own end */
} Trial;

/* A new folder for a compiler's output, or NULL. It goes with temporary_remove. */
char *trial_make_folder(void);

/*
 * Returns false if the source cannot be written; deinit it even then. With -DWITH_LIBM, the program
 * in C needs that library.
 */
bool trial_init(struct trial *trial, const struct command *command, enum language language,
                bool is_program);
void trial_deinit(struct trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_deinit)

/* Returns whether the compiler succeeded with these flags. */
bool trial_run(struct trial *trial, const GPtrArray *flags);
