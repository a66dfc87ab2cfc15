#include "runtime/mpi/epochs.h"

#include <otf2/OTF2_Events.h>

void epochs_open(struct epochs *epochs, enum epoch_step step, mpi_handle group)
{
    epochs->groups[step] = epochs->groups[step + 1] = group_of(group);
}

static RARE void report_unrecorded(struct call *call, struct table *counts, uint32_t window)
{
    for (size_t index = 0; index < counts->capacity; index++)
        if (counts->slots[index].value)
            call_emit(call, AT_END,
                      &(struct event){.kind = EVENT_SKIPPED_EPOCHS,
                                      .window = window,
                                      .group = counts->slots[index].key,
                                      .count = (uintptr_t)counts->slots[index].value});
    table_clear(counts);
}

void epochs_step(struct call *call, struct epochs *epochs, uint32_t window, enum epoch_step step)
{
    const struct group *group = epochs->groups[step];
    epochs->groups[step] = NULL;
    if (!group || !group->record->size)
        return;
    if (!call->is_recorded) {
        table_increment(&epochs->unrecorded[step], group->record->id);
        return;
    }
    if (epochs->unrecorded[step].count)
        report_unrecorded(call, &epochs->unrecorded[step], window);
    bool opens = step == EPOCH_POST || step == EPOCH_START;
    call_emit(call, AT_END,
              &(struct event){.kind = EVENT_EPOCH,
                              .window = window,
                              .group = group->record->id,
                              .operation = opens ? OTF2_RMA_SYNC_LEVEL_NONE
                                                 : OTF2_RMA_SYNC_LEVEL_PROCESS |
                                                       OTF2_RMA_SYNC_LEVEL_MEMORY});
}

void epochs_clear(struct epochs *epochs)
{
    for (int step = 0; step < EPOCH_STEPS; step++) {
        epochs->groups[step] = NULL;
        if (epochs->unrecorded[step].count)
            table_clear(&epochs->unrecorded[step]);
    }
}
