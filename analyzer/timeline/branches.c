#include "analyzer/timeline/branches.h"

enum { AHEAD_BYTES = 8 << 10 };

void grower_init(struct grower *grower, struct pages *pages, const struct calltree *tree)
{
    *grower = (struct grower){pages};
    for (int level = 0; level < BRANCH_LEVELS; level++)
        sums_init(&grower->sums[level], tree);
}

void grower_deinit(struct grower *grower)
{
    for (int level = 0; level < BRANCH_LEVELS; level++)
        sums_deinit(&grower->sums[level]);
}

/* Gives the branch its level's sums, and passes those on to the next. */
static void hold(struct grower *grower, struct branch branch)
{
    struct sums *sums = &grower->sums[branch.level];
    const struct sum_row *rows = (const struct sum_row *)sums->rows->data;
    branch.blend = sums_blend(sums, grower->palette);
    if (branch.level && sums->rows->len)
        branch.sums = pages_add(grower->pages, rows, sums->rows->len * sizeof *rows);
    sums_add_rows(sums + 1, rows, sums->rows->len);
    sums_clear(sums);
    grower->held[branch.level][grower->held_counts[branch.level]++] = branch;
}

static void join_level(struct grower *grower, unsigned level)
{
    const struct branch *held = grower->held[level];
    unsigned count = grower->held_counts[level];
    struct branch parent = {held->span, 0, level + 1,
                            pages_add(grower->pages, held, count * sizeof *held)};
    for (const struct branch *branch = held; branch < held + count; branch++) {
        parent.span = span_around(parent.span, branch->span);
        parent.count += branch->count;
    }
    grower->held_counts[level] = 0;
    hold(grower, parent);
}

void grower_add_leaf(struct grower *grower, struct time_span span, unsigned count,
                     const uint8_t *items, const uint8_t *end)
{
    hold(grower, (struct branch){span, count, 0, pages_add(grower->pages, items, end - items)});
    for (unsigned level = 0; grower->held_counts[level] == BRANCHING; level++)
        join_level(grower, level);
}

struct branch grower_finish(struct grower *grower)
{
    for (unsigned level = 0; level + 1 < BRANCH_LEVELS; level++) {
        unsigned left = 0;
        for (unsigned higher = level; higher < BRANCH_LEVELS; higher++)
            left += grower->held_counts[higher];
        if (left == 1 && grower->held_counts[level]) {
            grower->held_counts[level] = 0;
            sums_clear(&grower->sums[level + 1]);
            return grower->held[level][0];
        }
        if (grower->held_counts[level])
            join_level(grower, level);
    }
    return (struct branch){0};
}

void descent_init(struct descent *descent, const struct pages *pages, const struct branch *root,
                  struct time_span span)
{
    *descent = (struct descent){span, .levels = {{root, root + (root->count > 0)}},
                                .contents = {pages, AHEAD_BYTES}};
    for (int depth = 0; depth <= BRANCH_LEVELS; depth++)
        descent->levels[depth].reader.pages = pages;
}

void descent_deinit(struct descent *descent)
{
    for (int depth = 0; depth <= BRANCH_LEVELS; depth++)
        page_reader_deinit(&descent->levels[depth].reader);
    page_reader_deinit(&descent->contents);
}

const struct branch *descent_next(struct descent *descent)
{
    for (;; descent->depth--) {
        __auto_type level = &descent->levels[descent->depth];
        while (level->next < level->end) {
            const struct branch *branch = level->next++;
            if (branch->span.from < descent->span.until && branch->span.until > descent->span.from)
                return branch;
        }
        if (!descent->depth)
            return NULL;
    }
}

const uint8_t *descent_open(struct descent *descent, const struct branch *branch)
{
    if (!branch->level)
        return page_read(&descent->contents, branch->below);
    __auto_type level = &descent->levels[++descent->depth];
    level->end = level->next = page_read(&level->reader, branch->below);
    if (level->next)
        level->end += branch->below.bytes / sizeof *branch;
    return NULL;
}

uint64_t branches_count(const struct pages *pages, const struct branch *root, struct time_span span)
{
    uint64_t count = 0;
    g_auto(Descent) descent;
    descent_init(&descent, pages, root, span);
    for (const struct branch *branch; (branch = descent_next(&descent));)
        if (!branch->level || descent_holds(&descent, branch))
            count += branch->count;
        else
            descent_open(&descent, branch);
    return count;
}
