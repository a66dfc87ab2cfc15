#include "analyzer/explain/episodes.h"

#include <math.h>

#include "analyzer/explain/paths.h"
#include "analyzer/explain/words.h"
#include "analyzer/steps/history.h"

static const double UNEVEN_RISE = 1.5; /* on the rank with most, against the mean */
static const double NOTABLE_START = 0.2;

struct narration {
    struct telling *telling;
    const struct run *run;
    const struct steps *steps;
    const struct history *history;
    unsigned first_finding; /* that of the first remedy */
};

static double seconds_at(const struct steps *steps, size_t block)
{
    return to_seconds(steps->fronts[block]);
}

/* "steps 30 to 39 (from 1.20 s to 2.40 s)". Step numbers are as --steps takes them. */
static char *range_text(const struct steps *steps, size_t first, size_t end)
{
    struct phrase from = seconds_text(seconds_at(steps, first));
    struct phrase until = seconds_text(seconds_at(steps, end));
    uint64_t first_step = steps_first_of(steps, first);
    if (steps_within(steps, first, end) == 1)
        return g_strdup_printf("step %" G_GUINT64_FORMAT " (at %s)", first_step, from.text);
    bool is_moment = g_str_equal(from.text, until.text);
    return g_strdup_printf("steps %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT " (%s %s%s%s)",
                           first_step, steps_first_of(steps, end) - 1, is_moment ? "at" : "from",
                           from.text, is_moment ? "" : " to ", is_moment ? "" : until.text);
}

static void set_steps(struct finding *finding, const struct steps *steps, size_t first, size_t end)
{
    finding->phase = PHASE_SOME_STEPS;
    finding->first_step = steps_first_of(steps, first);
    finding->last_step = steps_first_of(steps, end) - 1;
}

static char *size_there(const struct run *run, const struct fix *fix,
                        const struct contrast *contrast)
{
    struct phrase level = seconds_text(to_seconds(contrast->level));
    if (!contrast->ranks || contrast->increase <= 0)
        return g_strdup("");
    if (fix->kind == FIX_BALANCE && !fix->is_in_team && contrast->ranks > 1 &&
        contrast->least_level > 0 && contrast->least_rank != contrast->rank)
        return g_strdup_printf(
            ", where rank %u takes %.1f times as long as rank %u (%s against %s a step)",
            contrast->rank, (double)contrast->level / (double)contrast->least_level,
            contrast->least_rank, level.text, seconds_text(to_seconds(contrast->least_level)).text);
    g_autofree char *where =
        run->rank_count > 1 ? g_strdup_printf(" on rank %u", contrast->rank) : g_strdup("");
    return g_strdup_printf(", where it takes %s a step%s%s, against %s in the others", level.text,
                           where, fix->is_in_team ? " (its slowest thread)" : "",
                           seconds_text(to_seconds(contrast->level - contrast->increase)).text);
}

static void put_before_headline(struct finding *finding, const char *words)
{
    g_autofree char *headline = finding->headline;
    finding->headline = g_strconcat(words, headline, NULL);
}

static const struct fix *fix_of(const struct narration *narration, unsigned remedy)
{
    const struct fixes *fixes = narration->telling->fixes;
    return fix_at(fixes->candidates,
                  first_fix(g_array_index(fixes->choice.remedies, struct remedy, remedy).fixes));
}

static struct finding *finding_of(const struct narration *narration, unsigned remedy)
{
    return narration->telling->explanation->findings->pdata[narration->first_finding + remedy];
}

static void tell_dating(const struct narration *narration, unsigned remedy)
{
    const struct dating *dating =
        &g_array_index(narration->history->datings, struct dating, remedy);
    struct finding *finding = finding_of(narration, remedy);
    finding->phase = dating->phase;
    if (dating->phase == PHASE_START_UP || dating->phase == PHASE_AFTER_STEPS) {
        put_before_headline(finding, dating->phase == PHASE_START_UP
                                         ? "In start-up only. "
                                         : "After the last step only. ");
        finding_detail(finding,
                       "It does not grow with the steps, so it matters less in a longer run.");
    } else if (dating->phase == PHASE_SOME_STEPS) {
        set_steps(finding, narration->steps, dating->first, dating->end);
        g_autofree char *range = range_text(narration->steps, dating->first, dating->end);
        g_autofree char *size =
            size_there(narration->run, fix_of(narration, remedy), &dating->contrast);
        g_ptr_array_insert(finding->details, 0, g_strdup_printf("That is in %s%s.", range, size));
    }
}

static bool is_on_one_rank(const struct run *run, const struct contrast *contrast)
{
    uint32_t ranks = run_recorded_ranks(run);
    return ranks > 1 &&
           (double)contrast->increase * ranks >= UNEVEN_RISE * (double)contrast->increases;
}

/* "push (pic.c:12) takes 5.00 ms more on rank 1". */
static char *growth_text(const struct run *run, const struct episode *episode)
{
    const struct contrast *contrast = &episode->contrast;
    const struct node *holder =
        episode->cause->region->type == TYPE_IO ? own_function_of(episode->cause) : NULL;
    g_autofree char *own = episode->cause->region->type == TYPE_MPI
                               ? path_text(&run->tree, episode->cause, 2)
                           : episode->has_many_files ? g_strdup("file I/O, on several files,")
                                                     : name_of_cause(episode->cause, false);
    g_autofree char *function = holder ? place_text(holder->region) : NULL;
    g_autofree char *name = g_strconcat(own, holder ? " in " : NULL, function, NULL);
    uint32_t ranks = run_recorded_ranks(run);
    if (is_on_one_rank(run, contrast))
        return g_strdup_printf("%s takes %s more on rank %u", name,
                               seconds_text(to_seconds(contrast->increase)).text, contrast->rank);
    return g_strdup_printf("%s takes %s more%s", name,
                           seconds_text(to_seconds(contrast->increases) / ranks).text,
                           ranks > 1 ? " on the mean rank" : "");
}

static const char *ordinal_ending(uint64_t number)
{
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    return number % 100 / 10 == 1 || number % 10 > 3 ? "th" : endings[number % 10];
}

static char *shape_text(const struct steps *steps, const struct shape *shape)
{
    struct phrase level = seconds_text(shape->level);
    struct phrase usual = seconds_text(shape->usual);
    uint64_t period = (uint64_t)shape->period << steps->block_bits;
    g_autofree char *range = capitalised(range_text(steps, shape->first, shape->end));
    if (shape->kind == SHAPE_TREND)
        return g_strdup_printf("Steps get %.0f%% slower, from %s to %s",
                               100 * (shape->level / MAX(shape->usual, 1e-9) - 1), usual.text,
                               level.text);
    if (shape->kind == SHAPE_PERIODIC && steps->block_bits)
        return g_strdup_printf(
            "About every %" G_GUINT64_FORMAT " steps, %s more go by", period,
            seconds_text((shape->level - shape->usual) * (1 << steps->block_bits)).text);
    if (shape->kind == SHAPE_PERIODIC)
        return g_strdup_printf(
            "Every %" G_GUINT64_FORMAT "%s step, from step %zu on, takes %s instead of %s", period,
            ordinal_ending(period), shape->first, level.text, usual.text);
    bool is_one = steps_within(steps, shape->first, shape->end) == 1;
    return g_strdup_printf("%s %s %s%s instead of %s", range, is_one ? "takes" : "take", level.text,
                           is_one ? "" : " each", usual.text);
}

static char *episode_text(const struct narration *narration, const struct episode *episode)
{
    g_autofree char *shape = shape_text(narration->steps, &episode->shape);
    if (!episode->cause)
        return g_strdup_printf("%s, and no one function explains that.", shape);
    g_autofree char *cause = growth_text(narration->run, episode);
    if (episode->shape.kind == SHAPE_TREND && episode->cause->region->type == TYPE_USER &&
        is_on_one_rank(narration->run, &episode->contrast))
        return g_strdup_printf("%s, as the imbalance grows: %s at the end.", shape, cause);
    return g_strdup_printf("%s: %s%s.", shape, cause,
                           episode->shape.kind == SHAPE_TREND ? " at the end" : "");
}

/* The finding that has the same cause, unless that holds in other steps; or NULL. */
static struct finding *finding_for(const struct narration *narration, const struct episode *episode)
{
    const struct shape *shape = &episode->shape;
    bool is_range = shape->kind == SHAPE_SPELL || shape->kind == SHAPE_OUTLIER;
    for (unsigned remedy = 0; remedy < narration->history->datings->len; remedy++) {
        const struct dating *dating =
            &g_array_index(narration->history->datings, struct dating, remedy);
        const struct fix *fix = fix_of(narration, remedy);
        bool has_cause = episode->cause && !episode->has_many_files && fix->kind != FIX_SPEED &&
                         fix->kind <= FIX_TRANSFER && fix_has_node(fix, episode->cause);
        bool has_steps = dating->phase == PHASE_SOME_STEPS && dating->first < shape->end &&
                         shape->first < dating->end;
        if (has_cause && (!is_range || has_steps || dating->phase == PHASE_THROUGHOUT))
            return finding_of(narration, remedy);
    }
    return NULL;
}

static void add_episode(const struct narration *narration, const struct episode *episode,
                        char *text)
{
    static const char *const kinds[] = {[SHAPE_PERIODIC] = "periodic steps",
                                        [SHAPE_TREND] = "trend",
                                        [SHAPE_SPELL] = "slow steps",
                                        [SHAPE_OUTLIER] = "slow steps"};
    const struct shape *shape = &episode->shape;
    struct finding *finding =
        finding_add(narration->telling->explanation, kinds[shape->kind], text);
    finding->node = episode->cause ? episode->cause : narration->steps->marker;
    finding->node = finding->node ? finding->node : narration->run->tree.root;
    finding->stake_seconds = shape->excess * (1 << narration->steps->block_bits);
    if (episode->cause)
        tell_function(finding, episode->cause);
    if (episode->cause && is_on_one_rank(narration->run, &episode->contrast))
        finding->rank = episode->contrast.rank;
    if (shape->kind == SHAPE_SPELL || shape->kind == SHAPE_OUTLIER)
        set_steps(finding, narration->steps, shape->first, shape->end);
    finding_detail(
        finding, "That adds %s to the run (%s).", seconds_text(finding->stake_seconds).text,
        percent_text(share_of_run(narration->telling->analysis, finding->stake_seconds)).text);
    if (shape->kind == SHAPE_TREND)
        finding_detail(finding, "A longer run would lose more, if the trend goes on.");
    if (shape->kind == SHAPE_OUTLIER && episode->cause && episode->cause->region->type != TYPE_IO)
        finding_detail(finding, "If another run does not repeat it, the machine was the cause.");
}

static bool tell_episode(const struct narration *narration, const struct episode *episode)
{
    if (episode->shape.kind == SHAPE_WARM_UP ||
        (episode->cause && episode->cause->region->type == TYPE_TOOL))
        return false;
    struct finding *same = finding_for(narration, episode);
    if (!same)
        add_episode(narration, episode, episode_text(narration, episode));
    else if (same->phase != PHASE_SOME_STEPS || episode->shape.kind == SHAPE_PERIODIC ||
             episode->shape.kind == SHAPE_TREND)
        g_ptr_array_add(same->details, episode_text(narration, episode));
    return !same;
}

/* Faults of the steps come first, then their hot spots, and then what lies outside them. */
static int class_of(const struct finding *finding)
{
    return finding->phase == PHASE_START_UP || finding->phase == PHASE_AFTER_STEPS
               ? 2
               : g_str_equal(finding->kind, "hot spot");
}

static double weight_of(const struct finding *finding)
{
    return isnan(finding->gain_seconds) ? finding->stake_seconds : finding->gain_seconds;
}

/* The remedies keep their order within a class. */
static void put_in_order(const struct narration *narration)
{
    GPtrArray *findings = narration->telling->explanation->findings;
    unsigned first_episode = narration->first_finding + narration->history->datings->len;
    for (unsigned index = narration->first_finding + 1; index < findings->len; index++) {
        struct finding *finding = findings->pdata[index];
        unsigned place = index;
        for (; place > narration->first_finding; place--) {
            const struct finding *before = findings->pdata[place - 1];
            if (class_of(before) < class_of(finding) ||
                (class_of(before) == class_of(finding) &&
                 (index < first_episode || weight_of(before) >= weight_of(finding))))
                break;
            findings->pdata[place] = findings->pdata[place - 1];
        }
        findings->pdata[place] = finding;
    }
}

/* From the end of MPI_Init to the first steady step, */
static double start_up_seconds(const struct analysis *analysis, const struct steps *steps)
{
    const struct history *history = history_of(&analysis->results);
    if (selection_is_part(&analysis->run->selection))
        return 0;
    return MAX(seconds_at(steps, history ? history->first_steady_block : 0) -
                   to_seconds(steps->start_ns),
               0);
}

bool tell_history(struct telling *telling)
{
    const struct analysis *analysis = telling->analysis;
    const struct history *history = history_of(&analysis->results);
    if (!history)
        return false;
    struct narration narration = {telling, analysis->run, steps_of(&analysis->results), history,
                                  telling->explanation->findings->len - history->datings->len};
    for (unsigned remedy = 0; remedy < history->datings->len; remedy++)
        tell_dating(&narration, remedy);
    bool has_added = false;
    FOR_EACH_IN (const struct episode, episode, history->episodes)
        has_added |= tell_episode(&narration, episode);
    put_in_order(&narration);
    double start_up = start_up_seconds(analysis, narration.steps);
    if (matters(analysis, start_up, NOTABLE_START))
        notes_add(&telling->explanation->notes,
                  "The program's start-up takes %s (%s), so this may be a short test. `--steps "
                  "%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT
                  "` gives the figures of the steady steps alone.",
                  seconds_text(start_up).text, percent_text(share_of_run(analysis, start_up)).text,
                  steps_first_of(narration.steps, history->first_steady_block),
                  narration.steps->loop.step_count - 1);
    return has_added;
}

char *steps_text(const struct analysis *analysis)
{
    const struct steps *steps = steps_of(&analysis->results);
    if (!steps)
        return NULL;
    if (!steps->marker)
        return g_strdup("none found. A region named `step` marks them.");
    const struct main_loop *loop = &steps->loop;
    g_autofree char *path = path_text(&analysis->run->tree, steps->marker, 2);
    uint64_t within = steps_within(steps, steps->first_block, steps->end_block);
    if (!within)
        return g_strdup("none lies wholly within this window");
    GString *text = g_string_new("");
    if (within < loop->step_count)
        g_string_printf(text, "%s of the run's ", number_text(within).text);
    g_string_append_printf(
        text, "%s, typically %s long, each %s %s of %s.", number_text(loop->step_count).text,
        seconds_text(steps_median_seconds(steps)).text, loop->begins_early ? "with" : "begun by",
        loop->period > 1 ? count_of(loop->period, "call").text : "a call", path);
    const struct history *history = history_of(&analysis->results);
    uint64_t slow = history ? steps_first_of(steps, history->first_steady_block) : 0;
    if (matters(analysis, start_up_seconds(analysis, steps), LEAST_PART))
        g_string_append_printf(text, " Start-up takes %s%s%s.",
                               seconds_text(start_up_seconds(analysis, steps)).text,
                               !slow       ? ""
                               : slow == 1 ? ", with step 0"
                                           : ", with the first ",
                               slow > 1 ? count_of(slow, "step").text : "");
    return g_string_free(text, false);
}
