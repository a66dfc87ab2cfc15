/*
 * A tree over a long list of timed items. A branch sums up the items below it, so a reader goes
 * only as deep as it needs to.
 */
#pragma once

#include "analyzer/shuffle/pages.h"
#include "analyzer/timeline/pieces.h"

enum { BRANCHING = 64, BRANCH_LEVELS = 8 };

struct branch {
    struct time_span span; /* aligned; holds all its items */
    uint64_t count;        /* of its items */
    uint32_t level;        /* 0 for a leaf */
    struct page below;     /* its branches, or a leaf's items */
    struct page sums;      /* of struct sum_row; a leaf has none */
    struct blend blend;
};

/* Grows one tree after another. */
struct grower {
    struct pages *pages;
    struct palette palette;
    struct sums sums[BRANCH_LEVELS]; /* the caller fills the first, for the next leaf */
    struct branch held[BRANCH_LEVELS][BRANCHING];
    unsigned held_counts[BRANCH_LEVELS];
};

void grower_init(struct grower *grower, struct pages *pages, const struct calltree *tree);
void grower_deinit(struct grower *grower);

void grower_add_leaf(struct grower *grower, struct time_span span, unsigned count,
                     const uint8_t *items, const uint8_t *end);

/* The root; its count is 0 if there was no leaf. */
struct branch grower_finish(struct grower *grower);

/* Goes through the branches that touch a span of time, in order, from the root down. */
typedef struct descent {
    struct time_span span;
    unsigned depth;
    struct {
        const struct branch *next;
        const struct branch *end;
        struct page_reader reader;
    } levels[BRANCH_LEVELS + 1];
    struct page_reader contents;
} Descent;

void descent_init(struct descent *descent, const struct pages *pages, const struct branch *root,
                  struct time_span span);
void descent_deinit(struct descent *descent);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Descent, descent_deinit)

/* NULL after the last. */
const struct branch *descent_next(struct descent *descent);

/*
 * Opens the branch at hand. For a leaf it returns the items. Else it returns NULL, and the branches
 * below come next.
 */
const uint8_t *descent_open(struct descent *descent, const struct branch *branch);

static inline bool descent_holds(const struct descent *descent, const struct branch *branch)
{
    return branch->span.from >= descent->span.from && branch->span.until <= descent->span.until;
}

/* The items in the leaves that touch the span, which are a few more than those within it. */
uint64_t branches_count(const struct pages *pages, const struct branch *root,
                        struct time_span span);
