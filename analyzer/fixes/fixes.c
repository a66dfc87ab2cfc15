#include "analyzer/fixes/fixes.h"

#include <math.h>

#include "analyzer/fixes/candidates.h"
#include "analyzer/shuffle/cluster.h"

static struct fixes *fixes_create(const struct analysis *analysis)
{
    struct fixes *fixes = g_new0(struct fixes, 1);
    fixes->measured_seconds = NAN;
    machine_faults_find(analysis->run, analysis->values, fixes->faults);
    coupling_init(&fixes->coupling, analysis);
    fixes->candidates = candidates_find(analysis, fixes->faults, &fixes->coupling);
    return fixes;
}

void fixes_destroy(struct fixes *fixes)
{
    choice_deinit(&fixes->choice);
    g_array_unref(fixes->candidates);
    coupling_deinit(&fixes->coupling);
    machine_faults_deinit(fixes->faults);
    g_free(fixes);
}

static void choose(struct fixes *fixes, const struct analysis *analysis, struct trials *trials)
{
    choice_init(&fixes->choice, &(struct judge){analysis, fixes->candidates, &fixes->coupling,
                                                &fixes->faults[FAULT_SLOW], trials});
}

struct fixes *fixes_estimate(const struct analysis *analysis)
{
    struct fixes *fixes = fixes_create(analysis);
    choose(fixes, analysis, NULL);
    return fixes;
}

struct pass_result try_fixes(const struct pass_input *input)
{
    const struct analysis *analysis = input->analysis;
    enum obstacle obstacle = replay_obstacle(analysis);
    struct fixes *fixes = cluster_self() == 0 ? fixes_create(analysis) : NULL;
    g_autoptr(GArray) none = LIST_OF(fix);
    g_autoptr(Trials) trials =
        obstacle ? NULL : trials_create(input, fixes ? fixes->candidates : none);
    if (fixes) {
        fixes->obstacle = obstacle;
        fixes->measured_seconds = trials ? trials->replay->measured_seconds : NAN;
        choose(fixes, analysis, trials);
    }
    return (struct pass_result){.data = fixes, .destroy = (GDestroyNotify)fixes_destroy};
}
