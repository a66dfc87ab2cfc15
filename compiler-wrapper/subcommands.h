/* The subcommands, which other programs carry out, and the words that may be meant for them. */
#pragma once

struct subcommand {
    const char *name;
    const char *program; /* NULL for `help` */
    const char *other_spelling;
    const char *library; /* without which it is not built */
};

/* NULL if the word is none. */
const struct subcommand *subcommand_find(const char *word);

/* The one that the word is a slip for, or NULL. */
const struct subcommand *subcommand_nearest(const char *word);
