/* Figures and names as they stand in sentences. None depends on the locale. */
#pragma once

#include "runtime/support/loops.h"

enum { MOST_PROGRAMS_NAMED = 4 };

/* Returned by value, so that `.text` can be passed straight on. */
struct phrase {
    char text[64];
};

struct phrase seconds_text(double seconds);

/* In powers of 1,000: "100 MB", and "100 MB (100,000,000 bytes)". */
struct phrase bytes_text(double bytes);
struct phrase exact_bytes_text(uint64_t bytes);

struct phrase percent_text(double fraction);
struct phrase number_text(uint64_t number);

/* "1 rank", "4 ranks". */
struct phrase count_of(uint64_t count, const char *noun);

/* A size that a setting takes, in powers of 1,024, and that is no less than this. */
struct phrase setting_text(uint64_t bytes);

/* "rank 2", "ranks 0, 1 and 4-9", for a sorted array of uint32_t. A long list is cut. */
char *ranks_text(const GArray *ranks);

/* "a, b and c". */
char *list_text(const GPtrArray *texts);

/* Puts the first letter in upper case, in place. */
char *capitalised(char *text);

/* With control characters, which a terminal would obey, made visible. */
char *printable(const char *text);

/* For a command that the user may copy: quoted, if it has to be. */
char *shell_word(const char *text);
