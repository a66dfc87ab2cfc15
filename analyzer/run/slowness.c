#include "analyzer/run/slowness.h"

#include <math.h>

#include "analyzer/run/workloads.h"

enum { LEAST_FUNCTIONS = 3 };

static const double LEAST_RATIO = 1.15;
static const double LEAST_SECONDS = 0.05;
static const double LEAST_FUNCTION_SHARE = 0.03; /* of a rank's computing; shorter ones are noisy */
static const double LEAST_COMPARED_SHARE = 0.6;
static const double MOST_DEVIATION = 0.4; /* of a function's excess from that of all */
static const double BYTES_STEP = 1.01;

/* A ratio of 0 unless the rank differs from the usual one by its speed alone. */
static struct slowdown compare(const struct workload *own, const struct program_workload *program,
                               double off_core_seconds)
{
    const struct workload *usual = &program->usual;
    double own_seconds = workload_seconds(own);
    double usual_seconds = workload_seconds(usual);
    double on_core = own_seconds - off_core_seconds;
    if (usual_seconds <= 0 || on_core < LEAST_RATIO * usual_seconds ||
        on_core - usual_seconds < LEAST_SECONDS)
        return (struct slowdown){0};
    double excess = own_seconds / usual_seconds - 1;
    struct slowdown slowdown = {on_core / usual_seconds, .least_ratio = INFINITY};
    double compared = 0;
    for (int place = 0; place < COMPARED_FUNCTIONS; place++) {
        if (own->seconds[place] < LEAST_FUNCTION_SHARE * own_seconds &&
            usual->seconds[place] < LEAST_FUNCTION_SHARE * usual_seconds)
            continue;
        double ratio = own->seconds[place] / MAX(usual->seconds[place], 1e-9);
        if (own->visits[place] != usual->visits[place] ||
            fabs(ratio - 1 - excess) > MOST_DEVIATION * excess)
            return (struct slowdown){0};
        slowdown.least_ratio = MIN(slowdown.least_ratio, ratio * on_core / own_seconds);
        slowdown.most_ratio = MAX(slowdown.most_ratio, ratio * on_core / own_seconds);
        if (slowdown.function_count < MOST_SLOW_NAMED)
            slowdown.functions[slowdown.function_count] = program->functions[place];
        slowdown.function_count++;
        compared += own->seconds[place];
    }
    return slowdown.function_count >= LEAST_FUNCTIONS &&
                   compared >= LEAST_COMPARED_SHARE * own_seconds
               ? slowdown
               : (struct slowdown){0};
}

static int compare_seconds(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* The lower median; 0 unless it is known of all ranks. */
static double usual_loop_seconds(const struct run *run, const struct core_uses *uses)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(double));
    for (uint32_t rank = 0; rank < run->rank_count; rank++)
        if (run_rank(run, rank)->is_recorded)
            g_array_append_val(all, uses->ranks[rank].loop_seconds);
    g_array_sort(all, compare_seconds);
    return all->len && g_array_index(all, double, 0) > 0
               ? g_array_index(all, double, (all->len - 1) / 2)
               : 0;
}

/* Real code was seen to suffer up to the square of what the loop does. A sleep does not suffer. */
static double core_share(const struct core_use *use, double loop_ratio)
{
    double awake = 1 - MIN(use->asleep_seconds / MAX(use->working_seconds, 1e-9), 1);
    return loop_ratio > 1 ? awake * (1 - 1 / (loop_ratio * loop_ratio)) : 0;
}

/* For a rank whose core is slow: as much of its longer computing as that may account for. */
static double proven_ratio(const struct workload *own, const struct program_workload *program,
                           const struct core_use *use, double share)
{
    double usual_seconds = workload_seconds(&program->usual);
    double ratio = MIN((workload_seconds(own) - use->lost_seconds) / MAX(usual_seconds, 1e-9),
                       1 / (1 - share));
    return ratio >= LEAST_RATIO && (ratio - 1) * usual_seconds >= LEAST_SECONDS ? ratio : 0;
}

/* What the functions show beyond that may be a larger share of the domain. */
static void limit_to_proof(struct slowdown *slowdown, double ratio)
{
    static const double ROUNDING = 1.01;
    if (slowdown->ratio == 0 || slowdown->ratio > ROUNDING * ratio)
        *slowdown = (struct slowdown){ratio, .loop_ratio = slowdown->loop_ratio};
}

/* Ranks of one program that move about as many bytes have the same key, or neighbouring ones. */
static void *traffic_key(uint32_t program, const struct workload *workload, int sent_steps,
                         int received_steps)
{
    uint64_t sent = (uint64_t)(log1p(workload->bytes_sent) / log(BYTES_STEP) + 1 + sent_steps);
    uint64_t received =
        (uint64_t)(log1p(workload->bytes_received) / log(BYTES_STEP) + 1 + received_steps);
    return GSIZE_TO_POINTER((uint64_t)program << 32 | sent << 16 | received);
}

static bool has_usual_traffic(GHashTable *usual, uint32_t program, const struct workload *workload)
{
    for (int sent = -1; sent <= 1; sent++)
        for (int received = -1; received <= 1; received++)
            if (g_hash_table_contains(usual, traffic_key(program, workload, sent, received)))
                return true;
    return false;
}

/* That of the ranks which compute no longer than is usual. */
static GHashTable *usual_traffic(const struct run *run, const struct workloads *workloads)
{
    GHashTable *keys = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct program, program, run->programs.list) {
        double most = LEAST_RATIO * workload_seconds(&workloads->programs[program->id].usual);
        FOR_EACH_IN (const uint32_t, rank, program->ranks)
            if (workload_seconds(&workloads->ranks[*rank]) < most)
                g_hash_table_add(keys, traffic_key(program->id, &workloads->ranks[*rank], 0, 0));
    }
    return keys;
}

static bool is_whole_node(const struct run *run, const struct core_uses *uses,
                          const struct machine_fault *fault)
{
    static const double LEAST_SLOW_SHARE = 0.9; /* of its ranks; noise may hide a few */
    uint32_t ranks = 0;
    uint32_t slow = 0;
    for (uint32_t rank = 0; rank < run->rank_count; rank++)
        if (uses->ranks[rank].is_known && uses->ranks[rank].host == uses->ranks[fault->rank].host) {
            ranks++;
            slow += fault->lost_shares[rank] > 0;
        }
    return ranks > 1 && slow >= LEAST_SLOW_SHARE * ranks;
}

void slowness_find(const struct run *run, const struct ledger *values, const struct core_uses *uses,
                   struct machine_fault *fault)
{
    fault->thread_shares = g_new0(double, run->rank_count);
    for (uint32_t rank = 0; rank < run->rank_count; rank++) {
        const struct core_use *use = &uses->ranks[rank];
        if (use->loop_count > 1)
            fault->thread_shares[rank] =
                core_share(use, use->most_loop_seconds * use->loop_count / use->all_loop_seconds);
    }
    if (run->rank_count < 2 || !run->programs.list->len)
        return;
    struct workloads workloads = workloads_of(run, values);
    g_autoptr(GHashTable) traffic = usual_traffic(run, &workloads);
    g_autofree double *shares = g_new0(double, run->rank_count);
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint32_t));
    double loop_seconds = usual_loop_seconds(run, uses);
    fault->core_shares = loop_seconds > 0 ? g_new0(double, run->rank_count) : NULL;
    for (uint32_t rank = 0; rank < run->rank_count; rank++) {
        const struct core_use *use = &uses->ranks[rank];
        uint32_t id = run_rank(run, rank)->program;
        const struct program_workload *program = &workloads.programs[id];
        if (!use->is_known || use->working_seconds <= 0)
            continue;
        struct slowdown slowdown = compare(&workloads.ranks[rank], program, use->off_core_seconds);
        if (!has_usual_traffic(traffic, id, &workloads.ranks[rank]))
            slowdown = (struct slowdown){0};
        if (fault->core_shares) {
            slowdown.loop_ratio = use->loop_seconds / loop_seconds;
            fault->core_shares[rank] = core_share(use, slowdown.loop_ratio);
            if (slowdown_is_proven(&slowdown))
                limit_to_proof(&slowdown, proven_ratio(&workloads.ranks[rank], program, use,
                                                       fault->core_shares[rank]));
        }
        if (slowdown.ratio == 0)
            continue;
        /* Functions may also run before MPI_Init and after MPI_Finalize. */
        double lost = MIN((slowdown.ratio - 1) * workload_seconds(&program->usual),
                          (1 - 1 / slowdown.ratio) * use->working_seconds);
        shares[rank] = lost / use->working_seconds;
        g_array_append_val(ranks, rank);
        if (lost > fault->lost_seconds) {
            fault->lost_seconds = lost;
            fault->rank = rank;
            fault->cores = use->cores;
            fault->slowdown = slowdown;
        }
    }
    workloads_deinit(&workloads);
    if (!ranks->len)
        return;
    fault->lost_shares = g_steal_pointer(&shares);
    fault->ranks = g_steal_pointer(&ranks);
    fault->slowdown.is_whole_node = is_whole_node(run, uses, fault);
}
