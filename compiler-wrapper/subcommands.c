#include "compiler-wrapper/subcommands.h"

#include <glib.h>
#include <string.h>

enum { MOST_LETTERS = 16, LEAST_PREFIX = 3, SHORT_NAME_LETTERS = 4 };

static const struct subcommand subcommands[] = {
    {"analyze", "waitline-analyzer", "analyse"},
    {"score", "waitline-analyzer"},
    {"report", "waitline-analyzer"},
    {"view", "waitline-viewer", .library = "libmicrohttpd"},
    {"export", "waitline-analyzer"},
    {"whatif", "waitline-analyzer"},
    {"diff", "waitline-analyzer"},
    {"scaling", "waitline-analyzer"},
    {"place", "waitline-analyzer"},
    {"run", "waitline-run"},
    {"collect", "waitline-writer"},
    {"help", NULL},
};

const struct subcommand *subcommand_find(const char *word)
{
    for (size_t index = 0; index < G_N_ELEMENTS(subcommands); index++)
        if (g_str_equal(word, subcommands[index].name) ||
            g_strcmp0(word, subcommands[index].other_spelling) == 0)
            return &subcommands[index];
    return NULL;
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static size_t count_slips(const char *typed, const char *meant)
{
    size_t rows = strlen(typed);
    size_t columns = strlen(meant);
    size_t slips[MOST_LETTERS + 1][MOST_LETTERS + 1];
    for (size_t row = 0; row <= rows; row++)
        for (size_t column = 0; column <= columns; column++) {
            size_t least = MAX(row, column);
            if (row && column) {
                least = slips[row - 1][column - 1] + (typed[row - 1] != meant[column - 1]);
                least = MIN(least, MIN(slips[row - 1][column], slips[row][column - 1]) + 1);
            }
            if (row > 1 && column > 1 && typed[row - 1] == meant[column - 2] &&
                typed[row - 2] == meant[column - 1])
                least = MIN(least, slips[row - 2][column - 2] + 1);
            slips[row][column] = least;
        }
    return slips[rows][columns];
}

/* A short name allows one slip only, or `ftn` would be taken for `run`. */
static size_t distance_to(const char *typed, const char *name)
{
    size_t allowed = strlen(name) <= SHORT_NAME_LETTERS ? 1 : 2;
    size_t slips = count_slips(typed, name);
    if (slips <= allowed)
        return slips;
    return strlen(typed) >= LEAST_PREFIX && g_str_has_prefix(name, typed) ? allowed + 1 : G_MAXSIZE;
}

const struct subcommand *subcommand_nearest(const char *word)
{
    if (strlen(word) > MOST_LETTERS || strchr(word, '/'))
        return NULL;
    g_autofree char *typed = g_ascii_strdown(word, -1);
    const struct subcommand *nearest = NULL;
    size_t least = G_MAXSIZE;
    for (size_t index = 0; index < G_N_ELEMENTS(subcommands); index++) {
        const struct subcommand *subcommand = &subcommands[index];
        size_t distance = distance_to(typed, subcommand->name);
        if (subcommand->other_spelling)
            distance = MIN(distance, distance_to(typed, subcommand->other_spelling));
        if (distance < least) {
            least = distance;
            nearest = subcommand;
        }
    }
    return nearest;
}
