#include "analyzer/steps/history.h"

#include "analyzer/fixes/fixes.h"
#include "analyzer/shuffle/cluster.h"
#include "analyzer/steps/losses.h"
#include "runtime/support/lookup.h"

/* A busy machine takes a core away for a few time slices. */
static const double LEAST_OUTLIER_SECONDS = 0.025;
static const double MOSTLY = 0.8;
static const double LEAST_EXPLAINED = 0.25; /* of a shape's rise, by its cause */

static const struct site_key NO_SITE = {NO_ID, NO_ID, false, NO_ID};

static void history_destroy(void *data)
{
    struct history *history = data;
    g_array_unref(history->datings);
    g_array_unref(history->episodes);
    g_free(history);
}

static struct loser loser_of(const struct fix *fix)
{
    if (fix->kind == FIX_ALL_TRANSFERS || fix->kind == FIX_ALL_WAITS)
        return (struct loser){{NO_ID, NO_ID, false, fix->node->region->type}};
    if (fix->kind > FIX_TRANSFER || fix->is_sampled)
        return (struct loser){NO_SITE};
    bool has_one_rank = fix->unevenness == UNEVEN_FOR_GOOD && !fix->is_in_team;
    return (struct loser){{fix->region->id, fix->origin, fix->is_in_team, NO_ID},
                          fix->kind != FIX_BALANCE ? LOSS_IS_TIME
                          : has_one_rank           ? LOSS_IS_LEAD
                                                   : LOSS_IS_IMBALANCE,
                          fix->total.time.max_rank};
}

/* `losses` has the slots of losses_by_block. */
static struct dating date(const struct history *history, const struct steps *steps,
                          const double *losses)
{
    size_t steady = history->first_steady_block;
    double sums[3] = {0}; /* before, within and after the steady steps */
    for (size_t slot = 0; slot < steps->block_count + 2; slot++)
        sums[(slot > (steps->first_block ? 0 : steady)) + (slot > steps->block_count)] +=
            losses[slot];
    double all = MAX(sums[0], 0) + MAX(sums[1], 0) + MAX(sums[2], 0);
    if (all > 0 && MAX(sums[0], sums[2]) >= MOSTLY * all)
        return (struct dating){sums[0] > sums[2] ? PHASE_START_UP : PHASE_AFTER_STEPS};
    struct dating dating = {PHASE_SOME_STEPS};
    if (sums[1] < all / 2 || !find_concentration(losses + 1 + steady, steps->end_block - steady,
                                                 &dating.first, &dating.end))
        return (struct dating){PHASE_THROUGHOUT};
    dating.first += steady;
    dating.end += steady;
    return dating;
}

static void add_episodes(struct history *history, const struct pass_input *input,
                         const struct steps *steps, GArray *comparisons)
{
    g_autofree double *seconds = steps_list_seconds(steps);
    size_t first = steps->first_block;
    /* The last step of a job that stopped lasts until it was killed. */
    size_t end = MIN(steps->end_block, steps->block_count - !input->run->is_complete);
    g_autoptr(GArray) shapes = find_shapes(seconds + first, MAX(end, first) - first, first == 0,
                                           LEAST_OUTLIER_SECONDS / (1 << steps->block_bits));
    history->first_steady_block = first;
    FOR_EACH_IN (struct shape, shape, shapes) {
        shape->first += first;
        shape->end += first;
        if (shape->kind == SHAPE_WARM_UP)
            history->first_steady_block = shape->end;
        struct comparison comparison = {
            NO_SITE, shape->first, shape->end, shape->period, history->first_steady_block, end};
        if (shape->kind == SHAPE_TREND) {
            size_t part = (shape->end - shape->first) / TREND_PARTS;
            comparison.first = shape->end - part;
            comparison.base_end = shape->first + part;
        }
        g_array_append_val(comparisons, comparison);
        g_array_append_vals(history->episodes, &(struct episode){*shape}, 1);
    }
}

/* Others wait in MPI for the cause, so a call of MPI is taken only if no work explains the rise. */
static bool is_likelier(const struct episode *episode, const struct node *node,
                        const struct contrast *contrast)
{
    if (!episode->cause)
        return true;
    bool is_work = region_is_work(node->region) || node->region->type == TYPE_TOOL;
    bool was_work =
        region_is_work(episode->cause->region) || episode->cause->region->type == TYPE_TOOL;
    if (is_work != was_work)
        return is_work;
    return contrast->increase != episode->contrast.increase
               ? contrast->increase > episode->contrast.increase
               : pair_key(node->depth, node->region->id) <
                     pair_key(episode->cause->depth, episode->cause->region->id);
}

/* Each checkpoint may have a file of its own, so the files of one function count together. A
 * region's name is an operation, a space and the file. */
static struct contrast with_sibling_files(const struct run *run, const GArray *contrasts,
                                          const struct contrast *own, bool is_same_file)
{
    const struct node *node = calltree_node(&run->tree, own->node);
    struct contrast sum = *own;
    FOR_EACH_IN (const struct contrast, other, contrasts) {
        const struct node *sibling =
            other->node == NO_ID ? NULL : calltree_node(&run->tree, other->node);
        if (other == own || other->comparison != own->comparison || !sibling ||
            sibling->parent != node->parent || sibling->region->type != TYPE_IO ||
            (is_same_file &&
             g_strcmp0(strchr(sibling->region->name, ' '), strchr(node->region->name, ' '))))
            continue;
        sum.increases += other->increases;
        sum.increase += other->rank == own->rank ? other->increase : 0;
        sum.level += other->rank == own->rank ? other->level : 0;
    }
    return sum;
}

static void find_cause(struct episode *episode, const struct run *run, const GArray *contrasts,
                       uint32_t comparison)
{
    const struct contrast *file = NULL;
    double least_ns = LEAST_EXPLAINED * 1e9 * (episode->shape.level - episode->shape.usual);
    FOR_EACH_IN (const struct contrast, contrast, contrasts) {
        const struct node *node =
            contrast->comparison == comparison ? calltree_node(&run->tree, contrast->node) : NULL;
        if (node && node->region->type == TYPE_IO) {
            file = !file || contrast->increase > file->increase ? contrast : file;
        } else if (node && (double)contrast->increase >= least_ns &&
                   is_likelier(episode, node, contrast)) {
            episode->cause = node;
            episode->contrast = *contrast;
        }
    }
    struct contrast files =
        file ? with_sibling_files(run, contrasts, file, false) : (struct contrast){0};
    if (file && (double)files.increase >= least_ns &&
        is_likelier(episode, calltree_node(&run->tree, file->node), &files)) {
        episode->cause = calltree_node(&run->tree, file->node);
        episode->contrast = files;
        episode->has_many_files = (double)with_sibling_files(run, contrasts, file, true).increase <
                                  MOSTLY * (double)files.increase;
    }
}

static void take_contrasts(struct history *history, const struct run *run, const GArray *contrasts)
{
    uint32_t comparison = 0;
    FOR_EACH_IN (struct episode, episode, history->episodes)
        find_cause(episode, run, contrasts, comparison++);
    FOR_EACH_IN (struct dating, dating, history->datings) {
        if (dating->phase != PHASE_SOME_STEPS)
            continue;
        FOR_EACH_IN (const struct contrast, contrast, contrasts)
            dating->contrast = contrast->comparison == comparison ? *contrast : dating->contrast;
        comparison++;
    }
}

struct pass_result trace_history(const struct pass_input *input)
{
    const struct steps *steps = steps_of(input->earlier);
    if (!steps->loop.step_count)
        return (struct pass_result){0};
    struct history *history = g_new(struct history, 1);
    *history = (struct history){LIST_OF(dating), LIST_OF(episode)};
    g_autoptr(GArray) comparisons = LIST_OF(comparison);
    g_autoptr(GArray) losers = LIST_OF(loser);
    const struct fixes *fixes = fixes_of(input->earlier);
    if (fixes) {
        add_episodes(history, input, steps, comparisons);
        FOR_EACH_IN (const struct remedy, remedy, fixes->choice.remedies) {
            struct loser loser = loser_of(fix_at(fixes->candidates, first_fix(remedy->fixes)));
            g_array_append_val(losers, loser);
        }
    }
    g_autofree double *losses = losses_by_block(input, steps, losers);
    for (unsigned index = 0; fixes && index < losers->len; index++) {
        struct dating dating = date(history, steps, losses + index * (steps->block_count + 2));
        g_array_append_val(history->datings, dating);
        struct comparison comparison = {g_array_index(losers, struct loser, index).site,
                                        dating.first,
                                        dating.end,
                                        1,
                                        history->first_steady_block,
                                        steps->end_block};
        if (dating.phase == PHASE_SOME_STEPS)
            g_array_append_val(comparisons, comparison);
    }
    g_autoptr(GArray) contrasts = comparisons_make(input, steps, comparisons);
    take_contrasts(history, input->run, contrasts);
    return (struct pass_result){.data = history, .destroy = history_destroy};
}
