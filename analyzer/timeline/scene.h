/* A scene is a window of the atlas for some locations, with what is too short to see pooled. */
#pragma once

#include "analyzer/timeline/atlas.h"

/* One piece, or several. */
struct segment {
    struct piece piece; /* of a pool, only the length and the chief node */
    bool is_pooled;
    float shares[COLOUR_COUNT]; /* of a pool's length */
};

struct scene_row {
    uint32_t location;
    int64_t start; /* the first and the last segment may reach out of the scene */
    GArray *segments;
};

struct scene_request {
    struct time_span span;
    const GArray *rows; /* locations, sorted */
    size_t most_pieces; /* if it has more, it is pooled */
    size_t most_pools;  /* and then has about so many, with up to as many pieces between them */
    size_t most_arrows;
};

typedef struct scene {
    struct time_span span;
    int64_t resolution_ns; /* shorter pieces are pooled */
    GArray *rows;
    GArray *arrows; /* NULL if there are too many */
} Scene;

struct scene *scene_create(const struct atlas *atlas, const struct scene_request *request);
void scene_destroy(struct scene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scene, scene_destroy)

/* If it is pooled. */
int64_t scene_resolution_ns(const struct scene_request *request);

/* Up to two leaves too many for each row. */
uint64_t scene_count_pieces(const struct atlas *atlas, const GArray *rows, struct time_span span);

static inline bool scene_has_metric(uint32_t metric)
{
    return metric == METRIC_TIME || metric == METRIC_CRITICAL_PATH || metric == METRIC_FLUSH_WAIT ||
           metric_is_wait(metric);
}

/* The values of those within a span, for a list of ranks. */
struct ledger *scene_values(const struct atlas *atlas, struct time_span span, const char *ranks);
