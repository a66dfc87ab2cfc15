#include "runtime/core/energy.h"

#include <stdio.h>

#include "runtime/core/process.h"
#include "runtime/core/state.h"

static bool may_use(const struct energy_plan *plan, const char *name, int mode)
{
    char path[ENERGY_ROOT_BYTES + 64];
    snprintf(path, sizeof path, "%s%s", plan->root, name);
    return SYS(faccessat, AT_FDCWD, path, mode) == 0;
}

/* A batch system may give each rank GPUs of its own. To open one would wake it. */
static uint32_t find_gpus(const struct energy_plan *plan)
{
    if (!may_use(plan, "/dev/nvidiactl", F_OK))
        return 0;
    uint32_t gpus = 0;
    for (unsigned minor = 0; minor < 32; minor++) {
        char name[24];
        snprintf(name, sizeof name, "/dev/nvidia%u", minor);
        gpus |= (uint32_t)may_use(plan, name, R_OK | W_OK) << minor;
    }
    return gpus;
}

static void reserve(uint64_t *offsets, int count)
{
    for (int index = 0; index < count; index++) {
        uint64_t offset;
        if (!state_reserve_placed(sizeof(struct energy_record), &offset))
            return;
        offsets[index] = offset;
    }
}

void energy_prepare(struct energy_plan *plan)
{
    const struct energy_setting *setting = &process.settings.energy;
    if (!setting->is_on ||
        snprintf(plan->root, sizeof plan->root, "%s", setting->root) >= (int)sizeof plan->root)
        return;
    if (may_use(plan, CRAY_FOLDER "/energy", F_OK) || may_use(plan, RAPL_ZONES "0", F_OK))
        reserve(plan->file_offsets, MOST_FILE_COUNTERS);
    /* Cray's counters include the GPUs. */
    if (may_use(plan, CRAY_FOLDER "/energy", R_OK))
        return;
    plan->visible_gpus = find_gpus(plan);
    int gpus = __builtin_popcount(plan->visible_gpus);
    reserve(plan->gpu_offsets, gpus < MOST_GPUS ? gpus : MOST_GPUS);
}
