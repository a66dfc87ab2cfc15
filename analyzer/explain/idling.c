#include "analyzer/explain/idling.h"

#include "analyzer/explain/sampled.h"
#include "analyzer/explain/words.h"

void tell_idle_threads(struct telling *telling)
{
    const struct fix *fix = telling->fix;
    g_autofree char *name = name_of_cause(fix->node, true);
    struct finding *finding =
        tell(telling, "idle threads",
             g_strdup_printf("%s runs outside parallel regions for %s, while the OpenMP workers "
                             "idle for %s in all%s.",
                             name, seconds_text(fix->total.thread_mean).text,
                             seconds_text(fix->total.sums[METRIC_OMP_IDLE]).text,
                             estimate_mark(fix->region)));
    tell_samples(telling, finding, fix->region);
    tell_function(finding, fix->node);
    tell_next_step(telling, finding, "Sharing it among the threads",
                   "put it in a parallel region, or run more ranks with fewer threads");
}
