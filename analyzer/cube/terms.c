#include "analyzer/cube/terms.h"

#include "analyzer/run/classify.h"

enum term term_named(const char *name)
{
    enum term term = 0;
    while (term < TERM_COUNT && !g_str_equal(terms[term].name, name))
        term++;
    return term;
}

enum metric metric_for_name(const char *name)
{
    static const char *const delays[] = {"delay_latesender", "delay_latereceiver",
                                         "delay_barrier",    "delay_n2n",
                                         "delay_12n",        "delay_ompbarrier"};
    static const struct {
        const char *name;
        enum metric metric;
    } others[] = {
        {"bytes_sent", METRIC_BYTES_SENT},     {"bytes_received", METRIC_BYTES_RECEIVED},
        {"bytes_rcvd", METRIC_BYTES_RECEIVED}, {"mpi_lswo_different", METRIC_WRONG_ORDER},
        {"mpi_lswo_same", METRIC_WRONG_ORDER},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(delays); index++) {
        const char *rest =
            g_str_has_prefix(name, delays[index]) ? name + strlen(delays[index]) : "-";
        if (!*rest || g_str_equal(rest, "_longterm"))
            return *rest ? METRIC_DELAY_LONG : METRIC_DELAY_SHORT;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(others); index++)
        if (g_str_equal(name, others[index].name))
            return others[index].metric;
    enum term term = term_named(name);
    return term < TERM_COUNT ? terms[term].metric : METRIC_COUNT;
}

static enum term kind_by_role(const struct region *call)
{
    switch (call->mpi_role) {
    case OTF2_REGION_ROLE_POINT2POINT:
        return TERM_mpi_point2point;
    case OTF2_REGION_ROLE_BARRIER:
        return TERM_mpi_sync_collective;
    case OTF2_REGION_ROLE_RMA:
    case OTF2_REGION_ROLE_ATOMIC:
        return TERM_mpi_rma_communication;
    default:
        return call->traits & TRAIT_COLLECTIVE ? TERM_mpi_collective
               : call->traits & (TRAIT_COMPLETES | TRAIT_POLL | TRAIT_RESTARTS | TRAIT_RECEIVES)
                   ? TERM_mpi_point2point
                   : TERM_mpi;
    }
}

static enum term kind_of_call(const struct region *call)
{
    if (call->traits & TRAITS_STARTUP)
        return TERM_mpi_init_exit;
    if (g_str_has_prefix(call->name, "MPI_File_"))
        return !strstr(call->name, "read") && !strstr(call->name, "write") ? TERM_mpi_mgmt_file
               : call->role == ROLE_FILE                                   ? TERM_mpi_io_collective
                                                                           : TERM_mpi_io_individual;
    if (call->role >= ROLE_FENCE)
        return call->role >= ROLE_LOCK ? TERM_mpi_rma_sync_passive : TERM_mpi_rma_sync_active;
    if (g_str_has_prefix(call->name, "MPI_Win_"))
        return TERM_mpi_mgmt_win;
    if (call->role != ROLE_NONE || g_str_has_prefix(call->name, "MPI_Comm_"))
        return TERM_mpi_mgmt_comm;
    return kind_by_role(call);
}

static enum term kind_of_construct(const struct region *construct)
{
    if (construct->traits & TRAIT_TEAM_BARRIER)
        return strstr(construct->name, "implicit") ? TERM_omp_ibarrier : TERM_omp_ebarrier;
    return construct->traits & TRAIT_TASK_WAIT                   ? TERM_omp_taskwait
           : construct->role == ROLE_LOCK                        ? TERM_omp_lock_api
           : g_str_has_prefix(construct->name, "!$omp critical") ? TERM_omp_critical
                                                                 : TERM_comp;
}

/* The term that its time is part of. A call of MPI on a file leaves that to the file's region. */
static enum term kind_of(const struct node *node)
{
    switch (node->region->type) {
    case TYPE_MPI:
        return kind_of_call(node->region);
    case TYPE_OMP:
        return kind_of_construct(node->region);
    case TYPE_IO:
        return node->parent->region->type == TYPE_MPI ? kind_of(node->parent) : TERM_io_time;
    case TYPE_GPU:
        return TERM_gpu_time;
    case TYPE_TOOL:
        return TERM_overhead;
    default:
        return TERM_comp;
    }
}

/* Of the terms for one metric: that for this call, else one below its kind, else the first. */
static enum term term_for(enum metric metric, const struct node *node, enum term kind)
{
    enum term best = TERM_NONE;
    for (enum term term = 0; term < TERM_COUNT; term++) {
        if (terms[term].metric != metric)
            continue;
        if (terms[term].call && g_str_equal(terms[term].call, node->region->name))
            return term;
        if (best == TERM_NONE || (!terms[term].call && terms[term].parent == kind))
            best = term;
    }
    return best;
}

static bool is_within(enum term term, enum term ancestor)
{
    while (term != TERM_NONE && term != ancestor)
        term = terms[term].parent;
    return term == ancestor;
}

/* The terms that include both stay as they are. `from` may be TERM_NONE. */
static void move(double amounts[TERM_COUNT], enum term from, enum term to, double amount)
{
    for (; !is_within(from, to); to = terms[to].parent)
        amounts[to] += amount;
    for (; from != to; from = terms[from].parent)
        amounts[from] -= amount;
}

void terms_add(double amounts[TERM_COUNT], enum metric metric, const struct node *node,
               double amount)
{
    enum term kind = kind_of(node);
    enum term term = metric == METRIC_TIME ? kind : term_for(metric, node, kind);
    /* A wait is part of its call's time, which may be of another kind, as in MPI_Wait. */
    bool is_part = metric != METRIC_TIME && is_within(term, TERM_execution);
    move(amounts,
         metric == METRIC_WRONG_ORDER ? TERM_mpi_latesender
         : is_part                    ? kind
                                      : TERM_NONE,
         term, amount);
}
