#include "analyzer/explain/hot_spots.h"

#include "analyzer/explain/gpu_findings.h"
#include "analyzer/explain/headline.h"
#include "analyzer/explain/sampled.h"
#include "analyzer/explain/words.h"

static bool is_longest(const struct telling *telling)
{
    FOR_EACH_IN (const struct fix, other, telling->fixes->candidates)
        if (other->kind == FIX_SPEED && other->stake_seconds > telling->fix->stake_seconds)
            return false;
    return true;
}

void tell_hot_spot(struct telling *telling)
{
    const struct run *run = telling->analysis->run;
    const struct fix *fix = telling->fix;
    const GArray *ranks = fix->program->ranks;
    uint32_t rank = ranks->len == 1 ? g_array_index(ranks, uint32_t, 0) : NO_ID;
    struct phrase where = mean_rank_text(run, fix->program);
    bool is_first = is_longest(telling);
    g_autofree char *place =
        run_has_loose_samples(run) ? place_text(fix->region) : name_of_cause(fix->node, !is_first);
    double seconds = fix->is_sampled ? 2 * fix->stake_seconds : fix->total.time.mean;
    const char *mark =
        run_has_loose_samples(run) ? ", as the samples show" : estimate_mark(fix->region);
    struct finding *finding =
        tell(telling, "hot spot",
             is_first ? g_strdup_printf("Most time goes to %s: %s%s%s.", place,
                                        seconds_text(seconds).text, where.text, mark)
                      : g_strdup_printf("%s takes %s%s%s.", place, seconds_text(seconds).text,
                                        where.text, mark));
    tell_samples(telling, finding, fix->region);
    tell_launch(telling, finding, fix->node);
    finding->function = fix->region;
    finding->rank = rank;
    finding_name(finding, fix->region);
    tell_next_step(telling, finding, "Making it twice as fast",
                   run_lacks_ranks(run)
                       ? "that holds if the ranks that were not recorded do the same work"
                       : NULL);
}
