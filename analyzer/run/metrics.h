/* The metrics. A value belongs to a call path, a rank and a thread, and is exclusive. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum metric_class {
    CLASS_TIME,
    CLASS_WAIT, /* a time for which the thread did nothing but wait */
    CLASS_COUNT,
    CLASS_BYTES,
};

/* X(identifier, name, class, words for a sentence) */
#define METRICS(X)                                                                    \
    X(TIME, "time", CLASS_TIME, "time")                                               \
    X(VISITS, "visits", CLASS_COUNT, "visits")                                        \
    X(BYTES_SENT, "bytes_sent", CLASS_BYTES, "bytes sent")                            \
    X(BYTES_RECEIVED, "bytes_received", CLASS_BYTES, "bytes received")                \
    X(BYTES_PUT, "bytes_put", CLASS_BYTES, "bytes put")                               \
    X(BYTES_GOT, "bytes_got", CLASS_BYTES, "bytes got")                               \
    X(BYTES_COPIED, "bytes_copied", CLASS_BYTES, "bytes copied")                      \
    X(LATE_SENDER, "late_sender", CLASS_WAIT, "late sender")                          \
    X(WRONG_ORDER, "late_sender_wrong_order", CLASS_TIME, "late sender, wrong order") \
    X(LATE_RECEIVER, "late_receiver", CLASS_WAIT, "late receiver")                    \
    X(WAIT_BARRIER, "wait_barrier", CLASS_WAIT, "wait at barrier")                    \
    X(BARRIER_COMPLETION, "barrier_completion", CLASS_TIME, "barrier completion")     \
    X(WAIT_NXN, "wait_nxn", CLASS_WAIT, "wait at N-to-N")                             \
    X(NXN_COMPLETION, "nxn_completion", CLASS_TIME, "N-to-N completion")              \
    X(LATE_BROADCAST, "late_broadcast", CLASS_WAIT, "late broadcast")                 \
    X(EARLY_REDUCE, "early_reduce", CLASS_WAIT, "early reduce")                       \
    X(EARLY_SCAN, "early_scan", CLASS_WAIT, "early scan")                             \
    X(WAIT_FINALIZE, "wait_finalize", CLASS_WAIT, "wait at finalize")                 \
    X(WAIT_CREATE, "wait_create", CLASS_WAIT, "wait at creation")                     \
    X(WAIT_FILE, "wait_file", CLASS_WAIT, "wait at collective I/O")                   \
    X(WAIT_FENCE, "wait_fence", CLASS_WAIT, "wait at fence")                          \
    X(WAIT_EPOCH, "wait_epoch", CLASS_WAIT, "wait for an epoch")                      \
    X(WAIT_LOCK, "wait_lock", CLASS_WAIT, "wait for a lock")                          \
    X(WAIT_PROGRESS, "wait_progress", CLASS_WAIT, "wait for progress")                \
    X(WAIT_GPU, "wait_gpu", CLASS_WAIT, "wait for a GPU")                             \
    X(GPU_IDLE, "gpu_idle", CLASS_TIME, "idle GPU")                                   \
    X(OMP_BARRIER_WAIT, "omp_barrier_wait", CLASS_WAIT, "wait at OpenMP barrier")     \
    X(OMP_IDLE, "omp_idle", CLASS_TIME, "idle OpenMP threads")                        \
    X(FLUSH_WAIT, "flush_wait", CLASS_TIME, "wait for a trace flush")                 \
    X(CRITICAL_PATH, "critical_path", CLASS_TIME, "critical path")                    \
    X(DELAY_SHORT, "delay_short", CLASS_TIME, "waiting caused directly")              \
    X(DELAY_LONG, "delay_long", CLASS_TIME, "waiting caused indirectly")

enum metric {
#define X(identifier, name, class, words) METRIC_##identifier,
    METRICS(X)
#undef X
        METRIC_COUNT
};

/* How two amounts become one. */
enum joining { JOIN_SUM, JOIN_LEAST, JOIN_MOST };

/* Another tool's counters are metrics too, numbered from METRIC_COUNT: see run_metric. */
static const struct metric_description {
    const char *name;
    enum metric_class class;
    const char *words;
    enum joining joining;
} metrics[METRIC_COUNT] = {
#define X(identifier, name, class, words) {name, class, words},
    METRICS(X)
#undef X
};

static inline bool metric_is_seconds(const struct metric_description *metric)
{
    return metric->class == CLASS_TIME || metric->class == CLASS_WAIT;
}

static inline bool metric_is_wait(uint32_t metric)
{
    return metric < METRIC_COUNT && metrics[metric].class == CLASS_WAIT;
}
