#include "filters/rule_index.h"

#include <string.h>

#include "filters/filter.h"

enum { PIECE_BYTES = 4, NO_PIECE = 0 };

struct rule_index {
    GHashTable *by_piece;
};

static GArray *rules_under(const struct rule_index *index, guint32 piece)
{
    return g_hash_table_lookup(index->by_piece, GUINT_TO_POINTER(piece));
}

/* Of the pattern's literal pieces, the one with the fewest rules under it so far. */
static guint32 choose_piece(const struct rule_index *index, const char *pattern)
{
    guint32 best = NO_PIECE;
    unsigned best_count = G_MAXUINT;
    guint32 piece = 0;
    unsigned run = 0;
    /* What follows a bracket is left alone: where that ends is fnmatch's business. */
    for (; *pattern && *pattern != '[' && best_count > 0; pattern++) {
        if (*pattern == '*' || *pattern == '?') {
            run = 0;
            continue;
        }
        if (*pattern == '\\' && pattern[1])
            pattern++;
        piece = piece << 8 | (guchar)*pattern;
        if (++run < PIECE_BYTES)
            continue;
        const GArray *filed = rules_under(index, piece);
        unsigned count = filed ? filed->len : 0;
        if (count < best_count) {
            best = piece;
            best_count = count;
        }
    }
    return best;
}

struct rule_index *rule_index_create(const GArray *rules)
{
    struct rule_index *index = g_new(struct rule_index, 1);
    index->by_piece = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (unsigned number = 0; number < rules->len; number++) {
        guint32 piece =
            choose_piece(index, g_array_index(rules, struct filter_rule, number).pattern);
        GArray *filed = rules_under(index, piece);
        if (!filed) {
            filed = g_array_new(false, false, sizeof(unsigned));
            g_hash_table_insert(index->by_piece, GUINT_TO_POINTER(piece), filed);
        }
        g_array_append_val(filed, number);
    }
    return index;
}

void rule_index_destroy(struct rule_index *index)
{
    if (index)
        g_hash_table_unref(index->by_piece);
    g_free(index);
}

static void add_filed(const struct rule_index *index, guint32 piece, GArray *candidates)
{
    const GArray *filed = rules_under(index, piece);
    if (filed)
        g_array_append_vals(candidates, filed->data, filed->len);
}

void rule_index_candidates(const struct rule_index *index, const char *name, GArray *candidates)
{
    add_filed(index, NO_PIECE, candidates);
    guint32 piece = 0;
    for (size_t length = 1; name[length - 1]; length++) {
        piece = piece << 8 | (guchar)name[length - 1];
        if (length >= PIECE_BYTES)
            add_filed(index, piece, candidates);
    }
}
