#include "analyzer/explain/transfers.h"

#include "analyzer/explain/headline.h"
#include "analyzer/explain/small_accesses.h"
#include "analyzer/explain/waiters.h"
#include "analyzer/explain/words.h"

static const char *kind_of(const struct fix *fix)
{
    return fix->region->type == TYPE_IO ? "I/O" : "communication";
}

static const char *caveat_of(const struct telling *telling)
{
    const struct region *region = telling->fix->region;
    return region->type == TYPE_IO ? ""
           : analysis_has_whole_trace(telling->analysis) && !(region->traits & TRAIT_BLIND) &&
                   !region_may_wait_for_target(region)
               ? ", its waits apart"
               : ", with any waits that were not seen";
}

static void tell_hiding(struct telling *telling, struct finding *finding)
{
    tell_function(finding, telling->fix->node);
    tell_next_step(
        telling, finding, "Hiding it",
        telling->fix->region->type == TYPE_IO
            ? "move less data, in larger pieces, or overlap it with work"
        : run_lacks_ranks(telling->analysis->run)
            ? "first record the other ranks too, since it may be a wait for them"
        : region_may_wait_for_target(telling->fix->region)
            ? "it may wait until its target calls MPI, so let the target poll as it works"
        : !run_has_waits(telling->analysis->run)
            ? "first record a trace, to tell waiting from moving data"
            : "make fewer, larger calls, or overlap them with work");
}

static void tell_small_accesses(struct telling *telling, const struct small_accesses *accesses)
{
    struct finding *finding = tell(telling, "I/O", small_accesses_text(accesses));
    finding->rank = telling->fix->total.time.max_rank;
    tell_function(finding, telling->fix->node);
    const struct node *maker = own_function_of(telling->fix->node);
    g_autofree char *place = maker ? place_text(maker->region) : NULL;
    if (place)
        finding_detail(finding, "Most are made in %s.", place);
    tell_next_step(telling, finding, "Doing without them", small_accesses_advice(accesses));
}

void tell_transfer(struct telling *telling)
{
    const struct fix *fix = telling->fix;
    g_autoptr(SmallAccesses) small =
        small_accesses_find(telling->analysis->run, fix->region, fix->program);
    if (small) {
        tell_small_accesses(telling, small);
        return;
    }
    const struct total *total = &fix->total;
    uint32_t ranks = fix->program->ranks->len;
    g_autofree char *where = where_of_fix(telling, total_busy);
    struct phrase seconds = seconds_text(fix->stake_seconds);
    g_autofree char *most =
        ranks > 1 ? g_strdup_printf(", and most on rank %u", total->time.max_rank) : g_strdup("");
    struct finding *finding =
        tell(telling, kind_of(fix),
             g_strdup_printf("%s takes %s%s%s%s.", where, seconds.text,
                             mean_rank_text(telling->analysis->run, fix->program).text,
                             caveat_of(telling), most));
    finding->rank = total->time.max_rank;
    if (total->sums[METRIC_VISITS] > 1)
        finding_detail(finding, "That is %s of %s each.",
                       count_of((uint64_t)total->sums[METRIC_VISITS], "call").text,
                       seconds_text(fix->stake_seconds * ranks / total->sums[METRIC_VISITS]).text);
    if (fix->region->type == TYPE_IO &&
        total->sums[METRIC_DELAY_SHORT] > telling->remedy->gain_seconds / 4)
        tell_waiters(telling, finding);
    tell_hiding(telling, finding);
}

void tell_all_transfers(struct telling *telling)
{
    const struct fix *fix = telling->fix;
    g_autofree char *where = where_of_fix(telling, total_busy);
    tell_hiding(telling,
                tell(telling, kind_of(fix),
                     g_strdup_printf("%s takes %s%s%s, in several places and most in %s.",
                                     fix->region->type == TYPE_IO ? "File I/O" : "MPI",
                                     seconds_text(fix->stake_seconds).text,
                                     mean_rank_text(telling->analysis->run, fix->program).text,
                                     caveat_of(telling), where)));
}
