#include "analyzer/explain/coupling.h"

#include "analyzer/explain/paths.h"
#include "analyzer/explain/words.h"

/* Names the call in which the program loses most time, and makes it the finding's. */
static void describe_waiting(const struct analysis *analysis, struct finding *finding,
                             const struct program *program)
{
    const struct run *run = analysis->run;
    g_autoptr(Totals) totals = totals_create(run, analysis->values, program);
    bool knows_waits = analysis_knows_all_waits(analysis);
    double all = 0;
    double most = 0;
    finding->node = run->tree.root;
    FOR_EACH (const struct node, node, run->tree.nodes) {
        const struct total *total = &totals->nodes[node->id];
        double seconds = knows_waits ? total_waiting(total) : total->sums[METRIC_TIME];
        if (node->region->type != TYPE_MPI || node_is_within(node, TRAIT_INIT))
            continue;
        all += seconds;
        finding->node = seconds > most ? node : finding->node;
        most = MAX(most, seconds);
    }
    const double *sums = totals->nodes[finding->node->id].sums;
    for (int metric = 0; knows_waits && metric < METRIC_COUNT; metric++)
        if (metrics[metric].class == CLASS_WAIT && sums[metric] > 0 &&
            (finding->metric == METRIC_TIME || sums[metric] > sums[finding->metric]))
            finding->metric = metric;
    finding->program = program;
    g_autofree char *where = path_text(&run->tree, finding->node, 2);
    if (most > 0)
        finding_detail(finding, "%s %s %s a rank%s, most in %s.", program->name,
                       knows_waits ? "waits" : "spends",
                       seconds_text(all / program->ranks->len).text, knows_waits ? "" : " in MPI",
                       where);
}

static char *split_text(const GArray *loads, const struct program_load *slowest,
                        const struct program_load *idlest)
{
    GString *text = g_string_new("shift ranks between the programs, to about");
    bool names_all = loads->len <= MOST_PROGRAMS_NAMED;
    const char *separator = " ";
    FOR_EACH_IN (const struct program_load, load, loads)
        if (names_all || load == slowest || load == idlest) {
            g_string_append_printf(text, "%s%s for %s", separator,
                                   number_text(load->fair_ranks).text, load->program->name);
            separator = names_all && load->program->id + 2 < loads->len ? ", " : " and ";
        }
    return g_string_free(g_string_append(text, ", if they scale"), false);
}

void tell_split(struct telling *telling)
{
    const struct coupling *coupling = &telling->fixes->coupling;
    const struct program_load *slowest = coupling->slowest;
    const struct program_load *idlest = coupling->idlest;
    struct finding *finding =
        tell(telling, "program imbalance",
             g_strdup_printf("%s waits for %s, which works for %s a rank against its %s.",
                             idlest->program->name, slowest->program->name,
                             seconds_text(slowest->busy_seconds).text,
                             seconds_text(idlest->busy_seconds).text));
    describe_waiting(telling->analysis, finding, idlest->program);
    g_autofree char *advice =
        coupling->can_shift ? split_text(coupling->loads, slowest, idlest)
                            : g_strdup_printf("give %s more ranks, or move some of its work to %s",
                                              slowest->program->name, idlest->program->name);
    tell_next_step(telling, finding, "Balancing the programs", advice);
}

void tell_turns(struct telling *telling)
{
    const struct program_load *first = telling->fixes->coupling.first;
    const struct program_load *second = telling->fixes->coupling.second;
    struct finding *finding =
        tell(telling, "programs in turn",
             g_strdup_printf(
                 "%s and %s wait for each other in turn: the critical path spends %s in the "
                 "one and %s in the other.",
                 first->program->name, second->program->name,
                 seconds_text(first->path_seconds).text, seconds_text(second->path_seconds).text));
    describe_waiting(telling->analysis, finding, first->program);
    tell_next_step(telling, finding, "Running them side by side",
                   "let each work on the other's previous results, or give both the same cores");
}
