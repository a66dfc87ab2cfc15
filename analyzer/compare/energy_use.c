#include "analyzer/compare/energy_use.h"

#include "analyzer/analysis/energy.h"

struct energy_use energy_use_of(const struct analysis *analysis)
{
    g_autoptr(Energy) energy = energy_of(analysis);
    if (!energy->measured_nodes)
        return (struct energy_use){0};
    const struct energy_sum *sum = &energy->sum;
    return (struct energy_use){sum->parts, energy->is_whole, energy->measured_nodes,
                               sum->gpus,  sum->joules,      sum->seconds};
}
