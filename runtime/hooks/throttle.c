#include "runtime/hooks/throttle.h"

#include "runtime/core/process.h"
#include "runtime/hooks/fast_path.h"

enum {
    LEAST_SAMPLES = 20000 / VISITS_PER_SAMPLE + 1,
    LEAST_MPI_CALLS = 2000,
    SHORT_IN_COSTS = 100, /* hooks add 1% to a call of this length */
    /* The parts of the run so far that one function's hooks, and all hooks, may have cost. */
    OWN_PART = 1000,
    ALL_PART = 200,
    PART_WHEN_CROWDED = 10000,
};

static uint64_t all_samples;

void throttle_init(void)
{
    enum { READS = 32, TRIES = 4 };
    uint64_t least = UINT64_MAX;
    for (int try = 0; try < TRIES; try++) {
        uint64_t start = clock_ticks();
        uint64_t end = start;
        for (int read = 0; read < READS; read++)
            end = clock_ticks();
        least = end - start < least ? end - start : least;
    }
    /* `make bench` shows these factors: a call costs its two clock reads and a part more. */
    uint64_t tenths = process.settings.mode == MODE_TRACE ? 13 : 12;
    process.record->visit_cost_ticks = 2 * least * tenths / 10 / READS + 1;
}

static void switch_off(struct region *region)
{
    __atomic_fetch_or(&region->record->flags, REGION_THROTTLED, __ATOMIC_RELAXED);
    STORE(region->is_off, true);
}

void throttle_note_visit(struct thread *thread, uint64_t ticks)
{
    struct region *region = thread->top->region;
    const struct node_totals *totals = &thread->top->node->totals[thread->paused];
    uint64_t cost = process.record->visit_cost_ticks;
    /* A path's first visit stands for no others. */
    if (totals->visits < VISITS_PER_SAMPLE)
        return;
    uint64_t samples = ADD(region->samples, 1);
    uint64_t short_samples = ADD(region->short_samples, ticks < SHORT_IN_COSTS * cost);
    uint64_t all_cost = ADD(all_samples, 1) * VISITS_PER_SAMPLE * cost;
    uint64_t elapsed = thread->record->last_ticks - process.record->start.ticks;
    uint64_t allowed = elapsed / (all_cost > elapsed / ALL_PART ? PART_WHEN_CROWDED : OWN_PART);
    /* The mean guards against rare long calls, which samples miss. */
    if (samples < LEAST_SAMPLES || short_samples < samples - samples / 8 || region->is_pinned ||
        totals->ticks / totals->visits >= SHORT_IN_COSTS * cost ||
        samples * VISITS_PER_SAMPLE * cost < allowed)
        return;
    switch_off(region);
    threads_alert(ATTENTION_THROTTLED);
}

void throttle_note_mpi_call(const struct thread *thread, struct region *function, uint64_t ticks)
{
    uint64_t cost = process.record->visit_cost_ticks;
    uint64_t calls = ADD(function->samples, 1);
    uint64_t short_calls = ADD(function->short_samples, ticks < SHORT_IN_COSTS * cost);
    uint64_t all_ticks = ADD(function->sampled_ticks, ticks);
    /* Without hooks, finding the callers makes a call cost ten times as much. */
    uint64_t allowed = (thread->record->last_ticks - process.record->start.ticks) /
                       (thread->has_hooks ? OWN_PART : PART_WHEN_CROWDED);
    if (calls >= LEAST_MPI_CALLS && short_calls >= calls - calls / 8 &&
        all_ticks < calls * SHORT_IN_COSTS * cost && calls * cost >= allowed)
        switch_off(function);
}
