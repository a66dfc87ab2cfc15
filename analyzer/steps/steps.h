/* The pass that finds the steps of the main loop, and what each one's time goes to. */
#pragma once

#include "analyzer/steps/main_loop.h"

/* Past this, steps are summed in blocks of 2, 4, 8 and so on. */
enum { MOST_BLOCKS = 1 << 16 };

/* The sums are over the main threads of all recorded ranks. */
struct step_block {
    uint64_t ns;
    uint64_t shares_ns[SHARE_COUNT];
    uint64_t ranks_outside; /* on which it is not wholly within the window */
};

struct step_row {
    uint64_t step;
    uint32_t rank;
    int64_t begin_ns; /* aligned */
    int64_t ns;
    int64_t waiting_ns;
};

struct steps {
    struct main_loop loop;
    const struct node *marker; /* on process 0; NULL if there is no main loop */
    uint64_t start_ns;         /* on process 0: where MPI_Init ends, aligned */
    unsigned block_bits;
    size_t block_count;
    struct step_block *blocks; /* these four on process 0 */
    /*
     * When the last rank begins each block, aligned; then when it ends the last. So a delay counts
     * in the step that has its cause, even if the other ranks wait for it in their next.
     */
    int64_t *fronts;
    size_t first_block; /* these two: those within the window */
    size_t end_block;
    struct step_row *longest; /* with FOR_TIMELINE: in each block, on any rank */
    GArray *selected; /* of struct rank_window: for FOR_WINDOWS, the steps that are selected */
    struct shuffle *edges;
    struct ledger *rows; /* on process 0, if FOR_STEP_ROWS asks for them; else NULL */
};

pass_function find_steps;

/* NULL if the pass has not run. */
static inline const struct steps *steps_of(const struct results *results)
{
    return results_data(results, find_steps);
}

static inline uint64_t steps_first_of(const struct steps *steps, size_t block)
{
    return MIN((uint64_t)block << steps->block_bits, steps->loop.step_count);
}

/* The count of the steps in the blocks from `first` to before `end`. */
static inline uint64_t steps_within(const struct steps *steps, size_t first, size_t end)
{
    return steps_first_of(steps, end) - steps_first_of(steps, first);
}

/* For each block, the seconds a step from front to front. */
double *steps_list_seconds(const struct steps *steps);

/* Of those within the window; 0 if there is none. */
double steps_median_seconds(const struct steps *steps);

/* When each block begins on one of this process's ranks, by its clock; then when the last ends. */
int64_t *steps_read_edges(const struct steps *steps, uint32_t rank);

/* With FOR_TIMELINE: its nanoseconds of waiting in each block. */
int64_t *steps_read_waits(const struct steps *steps, uint32_t rank);
