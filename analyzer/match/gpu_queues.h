/* One rank's kernels and copies by stream, and its calls for them. All of that is in memory. */
#pragma once

#include "analyzer/match/job.h"

/* A GPU's times may be off from the host's by about so much. */
enum { GPU_SLACK_NS = 100000 };

struct gpu_call {
    struct gpu_item record;
    const struct gpu_work *needed; /* its own copy, or the last work before its event; or NULL */
    bool knows_event;
};

struct gpu_work {
    struct gpu_item record;
    struct gpu_call *launcher;      /* may be NULL */
    int64_t launched;               /* never less than that of earlier work on its stream */
    const struct gpu_work *awaited; /* the last to end of what other streams had to do first */
    const struct gpu_work *cause;   /* whose end let it start; NULL if its launch did */
};

struct gpu_queue {
    uint32_t family;
    struct gpu_work *first;
    struct gpu_work *end;
};

struct gpu_queues {
    const struct matching_job *job;
    uint32_t rank;
    GArray *calls;  /* by their enters */
    GArray *works;  /* by stream and time */
    GArray *queues; /* one for each of the rank's streams */
    uint32_t first_location;
};

void gpu_queues_init(struct gpu_queues *queues, const struct matching_job *job, uint32_t rank);
void gpu_queues_deinit(struct gpu_queues *queues);

static inline const struct gpu_queue *gpu_queue_at(const struct gpu_queues *queues,
                                                   uint32_t location)
{
    return &g_array_index(queues->queues, struct gpu_queue, location - queues->first_location);
}

/* The first work that was launched at this time or later; the queue's end if there is none. */
struct gpu_work *gpu_queue_from(const struct gpu_queue *queue, int64_t time);

/* NULL if none was launched before. */
static inline const struct gpu_work *gpu_queue_before(const struct gpu_queue *queue, int64_t time)
{
    const struct gpu_work *next = gpu_queue_from(queue, time);
    return next > queue->first ? next - 1 : NULL;
}

static inline int64_t work_start(const struct gpu_work *work)
{
    return work->record.call.enter;
}

static inline int64_t work_end(const struct gpu_work *work)
{
    return work->record.call.leave;
}

/* Either may be NULL. */
static inline const struct gpu_work *later_work(const struct gpu_work *first,
                                                const struct gpu_work *second)
{
    return !first || (second && work_end(second) > work_end(first)) ? second : first;
}
