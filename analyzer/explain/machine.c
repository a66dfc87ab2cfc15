#include "analyzer/explain/machine.h"

#include "analyzer/explain/words.h"
#include "analyzer/fixes/fix.h"

static const char *host_of(const struct run *run, const struct machine_fault *fault)
{
    return run->hosts->pdata[fault->host];
}

/* "node7", "node7 and 2 other nodes". */
static char *hosts_text(const struct run *run, const struct machine_fault *fault)
{
    return fault->host_count > 1
               ? g_strdup_printf("%s and %s", host_of(run, fault),
                                 count_of(fault->host_count - 1, "other node").text)
               : g_strdup(host_of(run, fault));
}

/* "core 3", "cores 0-3,8". */
static char *cores_text(const struct core_set *cores)
{
    g_autofree char *list = core_set_text(cores);
    return g_strdup_printf("%s %s", core_set_count(cores) == 1 ? "core" : "cores", list);
}

static char *loser_text(const struct run *run, const struct machine_fault *fault)
{
    if (run->rank_count == 1)
        return fault->thread ? g_strdup_printf("thread %u", fault->thread) : g_strdup("it");
    return fault->thread ? g_strdup_printf("thread %u of rank %u", fault->thread, fault->rank)
                         : g_strdup_printf("rank %u", fault->rank);
}

static char *starved_headline(const struct run *run, const struct machine_fault *fault)
{
    g_autofree char *who =
        run->rank_count == 1 ? g_strdup("The program") : capitalised(ranks_text(fault->ranks));
    g_autofree char *where = hosts_text(run, fault);
    struct phrase lost = seconds_text(fault->lost_seconds);
    if (fault->shortage.is_standstill && run->rank_count > 1)
        return g_strdup_printf("%s lacked a core on %s: for at least %s, no rank had one.", who,
                               where, lost.text);
    g_autofree char *loser =
        fault->thread || fault->ranks->len > 1 ? loser_text(run, fault) : g_strdup("it");
    return g_strdup_printf("%s lacked a core on %s: for at least %s, %s had work to do and could "
                           "not run.",
                           who, where, lost.text, loser);
}

static char *explain_pinning(const struct run *run, const struct machine_fault *fault,
                             struct finding *finding)
{
    const struct core_shortage *shortage = &fault->shortage;
    bool is_teams = shortage->sharing_threads > shortage->sharing_ranks->len;
    g_autofree char *ranks = ranks_text(shortage->sharing_ranks);
    g_autofree char *who =
        is_teams
            ? g_strdup_printf("%s of %s", count_of(shortage->sharing_threads, "thread").text, ranks)
            : g_strdup(ranks);
    g_autofree char *cores = cores_text(fault->cores);
    finding_detail(finding, "The pinning is at fault: %s are bound to %s, though %s has %s for %s.",
                   who, cores, host_of(run, fault), count_of(shortage->node_cores, "core").text,
                   count_of(shortage->node_threads, shortage->has_teams ? "thread" : "rank").text);
    return g_strdup(is_teams
                        ? "bind each rank to as many cores as it has threads (`mpirun --map-by "
                          "slot:PE=N`, `srun --cpus-per-task=N`), and check OMP_PLACES"
                        : "bind each rank to a core of its own (`mpirun --bind-to core`, `srun "
                          "--cpu-bind=cores`)");
}

/* Returns the advice. */
static char *explain_shortage(const struct run *run, const struct machine_fault *fault,
                              struct finding *finding)
{
    const struct core_shortage *shortage = &fault->shortage;
    const char *host = host_of(run, fault);
    switch (shortage->reason) {
    case SHORTAGE_TOO_MANY_THREADS:
        finding_detail(finding, "Cores are oversubscribed: %s %s share %s on %s.",
                       number_text(shortage->node_threads).text,
                       shortage->has_teams ? "ranks and OpenMP threads" : "ranks",
                       count_of(shortage->node_cores, "core").text, host);
        return g_strdup_printf(
            "ask for more cores, or run no more than %s on that node",
            count_of(shortage->node_cores, shortage->has_teams ? "thread" : "rank").text);
    case SHORTAGE_PINNING:
        return explain_pinning(run, fault, finding);
    case SHORTAGE_OWN_THREADS:
        finding_detail(finding, "The job itself kept its cores busy, so other threads of its own "
                                "took them, such as a library's.");
        return g_strdup("limit those threads (OPENBLAS_NUM_THREADS, MKL_NUM_THREADS), or give each "
                        "rank more cores");
    default:
        finding_detail(finding,
                       "The job's own threads do not account for it: most likely other programs%s "
                       "ran on %s, or a CPU quota held the job back.",
                       run_lacks_ranks(run) ? " or the ranks that were not recorded" : "", host);
        return g_strdup_printf(
            "look for other programs on %s (`top`), or ask for nodes of your own "
            "(`sbatch --exclusive`)",
            host);
    }
}

static struct finding *describe_starved(struct explanation *explanation,
                                        const struct machine_fault *fault, char **advice)
{
    const struct run *run = explanation->analysis->run;
    const struct core_shortage *shortage = &fault->shortage;
    struct finding *finding = finding_add(explanation, STARVED_KIND, starved_headline(run, fault));
    *advice = explain_shortage(run, fault, finding);
    g_autofree char *who = loser_text(run, fault);
    finding_detail(finding, "Its waits included, %s was ready and without a core for %s of %s.",
                   who, seconds_text(shortage->ready_seconds).text,
                   seconds_text(shortage->span_seconds).text);
    finding_detail(finding, "Nothing in the code needs to change for this.");
    return finding;
}

static char *functions_text(const struct slowdown *slowdown)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    while (names->len < MIN(slowdown->function_count, MOST_SLOW_NAMED))
        g_ptr_array_add(names, region_short_name(slowdown->functions[names->len]));
    if (slowdown->function_count > names->len)
        g_ptr_array_add(
            names, g_strdup(count_of(slowdown->function_count - names->len, "more function").text));
    return list_text(names);
}

static char *slow_headline(const struct run *run, const struct machine_fault *fault)
{
    g_autofree char *who = ranks_text(fault->ranks);
    g_autofree char *where = hosts_text(run, fault);
    g_autofree char *cores = cores_text(fault->cores);
    const char *others =
        run_recorded_ranks(run) - fault->ranks->len == 1 ? "the other rank" : "the other ranks";
    const char *up_to = fault->ranks->len > 1 ? "up to " : "";
    if (fault->slowdown.is_whole_node)
        return g_strdup_printf(
            "The node%s %s %s slow: the same calls take %s%.2f times as long on %s "
            "as on %s.",
            fault->host_count > 1 ? "s" : "", where, fault->host_count > 1 ? "seem" : "seems",
            up_to, fault->slowdown.ratio, who, others);
    bool is_one = fault->ranks->len == 1;
    bool names_core = is_one && core_set_count(fault->cores) == 1;
    if (slowdown_is_proven(&fault->slowdown))
        return g_strdup_printf(
            "On %s, %s ran slowly: that makes %s compute %s%.2f times as long as %s.", where,
            names_core ? cores
            : is_one   ? "a core"
                       : "some cores",
            who, up_to, fault->slowdown.ratio, others);
    return g_strdup_printf("The same calls take %s%.2f times as long on %s as on %s: "
                           "either %s more work, or %s of %s %s slow.",
                           up_to, fault->slowdown.ratio, who, others,
                           is_one ? "it has" : "they have",
                           names_core ? cores
                           : is_one   ? "a core"
                                      : "some cores",
                           where, is_one ? "is" : "are");
}

static struct finding *describe_slow(struct explanation *explanation,
                                     const struct machine_fault *fault, char **advice)
{
    const struct run *run = explanation->analysis->run;
    const struct slowdown *slowdown = &fault->slowdown;
    struct finding *finding =
        finding_add(explanation, slowdown->is_whole_node ? SLOW_NODE_KIND : SLOW_CORE_KIND,
                    slow_headline(run, fault));
    g_autofree char *functions = functions_text(slowdown);
    if (slowdown->function_count)
        finding_detail(finding,
                       "On rank %u, %s %s %.2f to %.2f times as long, with the usual numbers of "
                       "calls and bytes.",
                       fault->rank, functions, slowdown->function_count > 1 ? "each take" : "takes",
                       slowdown->least_ratio, slowdown->most_ratio);
    bool is_proven = slowdown_is_proven(slowdown);
    if (is_proven)
        finding_detail(
            finding,
            "A fixed loop of Waitline's took %.2f times as long there too, so nothing in "
            "the code needs to change for this.",
            slowdown->loop_ratio);
    else
        finding_detail(finding,
                       "%s Run again with the ranks on other %s: if rank %u is still "
                       "slow, it has more work. If not, nothing in the code needs to change.",
                       slowdown->loop_ratio > 0
                           ? "A fixed loop of Waitline's ran there at the usual speed, so it is a "
                             "larger share of the domain, or slow memory."
                           : "One run cannot tell this from a larger share of the domain, which "
                             "lengthens all work alike.",
                       slowdown->is_whole_node ? "nodes" : "cores", fault->rank);
    for (uint32_t index = 0; !is_proven && index < MIN(slowdown->function_count, MOST_SLOW_NAMED);
         index++)
        finding_name(finding, slowdown->functions[index]);
    *advice = slowdown->is_whole_node
                  ? g_strdup_printf("leave %s out (`sbatch --exclude`), and have its clock rate, "
                                    "cooling and memory checked",
                                    host_of(run, fault))
                  : g_strconcat(is_proven ? "" : "even out the domain, or ",
                                "look for another job or rank on the same core's hardware threads, "
                                "cores of a slower kind, or memory on another socket",
                                NULL);
    return finding;
}

struct finding *describe_fault(struct explanation *explanation, enum fault_kind kind,
                               const struct machine_fault *fault, const char **action,
                               char **advice)
{
    struct finding *finding = kind == FAULT_STARVED ? describe_starved(explanation, fault, advice)
                                                    : describe_slow(explanation, fault, advice);
    *action = kind == FAULT_STARVED ? "A core for each thread" : "Running at the others' speed";
    finding->node = explanation->analysis->run->tree.root;
    finding->rank = fault->rank;
    return finding;
}

bool tells_of_starvation(const struct explanation *explanation)
{
    FOR_EACH (const struct finding, finding, explanation->findings)
        if (g_str_equal(finding->kind, STARVED_KIND))
            return true;
    return false;
}

bool lacks_cores(const struct analysis *analysis)
{
    struct machine_fault faults[FAULT_COUNT];
    machine_faults_find(analysis->run, analysis->values, faults);
    bool is_starved = faults[FAULT_STARVED].lost_shares &&
                      matters(analysis, faults[FAULT_STARVED].lost_seconds, LEAST_UNSTEADY);
    machine_faults_deinit(faults);
    return is_starved || analysis->run->is_crowded;
}
