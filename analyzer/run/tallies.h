/* Counts of what was read, matched and left out. Reading and matching each keep their own. */
#pragma once

/* X(identifier, name in JSON) */
#define TALLIES(X)                                         \
    X(EVENTS, "events")                                    \
    X(MATCHED, "messages_matched")                         \
    X(UNMATCHED, "messages_unmatched")                     \
    X(AT_EDGE, "messages_at_window_edge")                  \
    X(UNRECORDED_PARTNER, "messages_with_unrecorded_rank") \
    X(HIDDEN, "messages_near_filtered_calls")              \
    X(FOREIGN, "messages_outside_world")                   \
    X(COLLECTIVES, "collectives_matched")                  \
    X(PARTIAL_COLLECTIVES, "collectives_left_out")         \
    X(VIOLATIONS, "clock_violations")                      \
    X(VIOLATIONS_LEFT, "clock_violations_after_alignment") \
    X(GUESSED_LAUNCHES, "gpu_launches_guessed")            \
    X(UNKNOWN_LAUNCHES, "gpu_launches_unknown")            \
    X(DROPPED_GPU_WORK, "gpu_work_dropped")                \
    X(FLUSHES, "flushes")                                  \
    X(DROPPED_SAMPLES, "samples_dropped")

enum tally {
#define X(identifier, name) TALLY_##identifier,
    TALLIES(X)
#undef X
        TALLY_COUNT
};
