/* What must be known of all ranks before the first definition is written, and where each is. */
#pragma once

#include "runtime/format/gpu_records.h"
#include "runtime/writer/hosts.h"

/* A file with one rank's summary, or a part. */
struct source {
    const char *path;
    const char *events; /* the folder with its ranks' events, if those must be copied */
};

/* A location of a GPU's stream. */
struct stream_outline {
    struct gpu_stream_record stream;
    uint32_t lane;
    uint64_t events;
};

struct rank_outline {
    struct host *host;    /* NULL for a rank that did not record */
    GArray *event_counts; /* by thread; empty for a profile */
    uint32_t source;
    size_t offset;
    size_t size;
    GArray *streams; /* of struct stream_outline; NULL if there are none */
};

typedef struct outline {
    const GArray *sources;
    GArray *ranks;
    GPtrArray *hosts; /* by id, which follows the ranks */
    uint32_t location_count;
    uint32_t most_ids; /* of one rank */
    bool has_trace;
    bool has_gpus;
    bool is_incomplete;
    bool has_hidden_messages;
    bool has_gaps; /* a rank paused, or its trace ended before it did */
    bool is_old;   /* see summary_is_old */

    /* The rest is outline.c's. */
    GHashTable *hosts_by_name;
    GHashTable *shared;
    GPtrArray *kept; /* the bytes of each source, while they are few */
    uint32_t present_ranks;
    uint32_t awaited_ranks;
    uint32_t current; /* the source that is being read */
    int file;
} Outline;

/*
 * `sources` holds struct source. Damage and ranks that come twice are errors, unless `is_lenient`.
 */
struct outline *outline_create(const GArray *sources, bool is_lenient, GError **error);
void outline_destroy(struct outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_destroy)

/* Of a rank that recorded. Its shared groups are read from the experiment's raw directory. */
struct summary *outline_load(struct outline *outline, const struct rank_outline *rank,
                             const char *experiment, GError **error);
