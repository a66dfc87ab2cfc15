/*
 * A piece is a span of time that a location spent in one call path, wholly waiting or not, and
 * wholly on the critical path or not. Sums add pieces up by call path, and a blend by colour.
 */
#pragma once

#include "analyzer/run/run.h"

/* The explorer knows this order. In a blend, the critical path overlaps the others. */
enum colour {
    COLOUR_COMPUTE,
    COLOUR_MPI,
    COLOUR_WAITING,
    COLOUR_CRITICAL,
    COLOUR_OPENMP,
    COLOUR_IO,
    COLOUR_TOOL,
    COLOUR_IDLE, /* outside all regions, where that is not the program's work */
    COLOUR_COUNT,
};

struct piece {
    int64_t ns;
    uint32_t node;
    uint8_t metric; /* of its wait, or METRIC_TIME */
    bool is_critical;
};

enum { MOST_NUMBER_BYTES = 10, MOST_PIECE_BYTES = 2 * MOST_NUMBER_BYTES + 1 };

/* Seven bits to a byte. These two return the place after it. */
static inline uint8_t *number_write(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = number | 0x80;
    *at = number;
    return at + 1;
}

static inline const uint8_t *number_read(const uint8_t *at, uint64_t *number)
{
    uint64_t sum = 0;
    int shift = 0;
    for (; *at >= 0x80; shift += 7)
        sum |= (uint64_t)(*at++ & 0x7f) << shift;
    *number = sum | (uint64_t)*at << shift;
    return at + 1;
}

static inline uint8_t *piece_write(uint8_t *at, struct piece piece)
{
    bool waits = piece.metric != METRIC_TIME;
    at = number_write(at, (uint64_t)piece.node << 2 | piece.is_critical << 1 | waits);
    *at = piece.metric;
    return number_write(at + waits, piece.ns);
}

static inline const uint8_t *piece_read(const uint8_t *at, struct piece *piece)
{
    uint64_t tag;
    uint64_t ns;
    at = number_read(at, &tag);
    uint8_t metric = tag & 1 ? *at++ : METRIC_TIME;
    at = number_read(at, &ns);
    *piece = (struct piece){(int64_t)ns, tag >> 2, metric, tag & 2};
    return at;
}

struct sum_row {
    int64_t ns;
    int64_t critical_ns;
    uint32_t node;
    uint16_t metric;
    uint32_t next; /* the node's row for another metric, counted from 1 */
};

struct sums {
    GArray *rows;
    uint32_t *firsts; /* by node: its first row, counted from 1 */
};

void sums_init(struct sums *sums, const struct calltree *tree);
void sums_deinit(struct sums *sums);
void sums_clear(struct sums *sums);

static inline struct sum_row *sums_row(struct sums *sums, uint32_t node, uint16_t metric)
{
    struct sum_row *rows = (struct sum_row *)sums->rows->data;
    for (uint32_t next = sums->firsts[node]; next; next = rows[next - 1].next)
        if (G_LIKELY(rows[next - 1].metric == metric))
            return &rows[next - 1];
    g_array_append_vals(sums->rows, &(struct sum_row){0, 0, node, metric, sums->firsts[node]}, 1);
    sums->firsts[node] = sums->rows->len;
    return &g_array_index(sums->rows, struct sum_row, sums->rows->len - 1);
}

static inline void sums_add_piece(struct sums *sums, struct piece piece)
{
    struct sum_row *row = sums_row(sums, piece.node, piece.metric);
    row->ns += piece.ns;
    row->critical_ns += piece.is_critical ? piece.ns : 0;
}

void sums_add_rows(struct sums *sums, const struct sum_row *rows, size_t count);

/* The colours on one location. */
struct palette {
    const uint8_t *by_node;
    enum colour outside;
};

/* For `by_node`. */
uint8_t *palette_list_colours(const struct calltree *tree);

static inline enum colour palette_colour(struct palette palette, uint32_t node, enum metric metric)
{
    if (metric != METRIC_TIME)
        return metric == METRIC_FLUSH_WAIT ? COLOUR_TOOL : COLOUR_WAITING;
    return node == ROOT_NODE ? palette.outside : palette.by_node[node];
}

struct blend {
    float ns[COLOUR_COUNT];
    float chief_ns;
    uint32_t chief; /* the node of the largest row */
};

struct blend sums_blend(const struct sums *sums, struct palette palette);

/* The chief is then that of the larger of the two rows. */
void blend_add(struct blend *blend, const struct blend *part);
