#include "analyzer/run/machine.h"

#include "analyzer/run/slowness.h"
#include "analyzer/run/starvation.h"

static void count_hosts(const struct run *run, const struct core_uses *uses,
                        struct machine_fault *fault)
{
    g_autofree bool *is_counted = g_new0(bool, run->hosts->len);
    FOR_EACH_IN (const uint32_t, rank, fault->ranks) {
        fault->host_count += !is_counted[uses->ranks[*rank].host];
        is_counted[uses->ranks[*rank].host] = true;
    }
    fault->host = uses->ranks[fault->rank].host;
}

void machine_faults_find(const struct run *run, const struct ledger *values,
                         struct machine_fault faults[FAULT_COUNT])
{
    memset(faults, 0, FAULT_COUNT * sizeof *faults);
    if (!g_hash_table_size(run->core_times.core_sets) || !run->hosts->len)
        return;
    struct core_uses uses = core_uses_of(run, values);
    starvation_find(run, &uses, &faults[FAULT_STARVED]);
    slowness_find(run, values, &uses, &faults[FAULT_SLOW]);
    for (int kind = 0; kind < FAULT_COUNT; kind++)
        if (faults[kind].lost_shares)
            count_hosts(run, &uses, &faults[kind]);
    core_uses_deinit(&uses);
}

void machine_faults_deinit(struct machine_fault faults[FAULT_COUNT])
{
    for (int kind = 0; kind < FAULT_COUNT; kind++) {
        g_clear_pointer(&faults[kind].lost_shares, g_free);
        g_clear_pointer(&faults[kind].core_shares, g_free);
        g_clear_pointer(&faults[kind].thread_shares, g_free);
        g_clear_pointer(&faults[kind].ranks, g_array_unref);
        g_clear_pointer(&faults[kind].shortage.sharing_ranks, g_array_unref);
    }
}
