#include "runtime/mpi/meetings.h"

struct series meeting_among(struct call *call, struct comm *comm)
{
    if (!comm || comm->is_foreign)
        return (struct series){.comm = NO_ID};
    struct series own = {comm->record->id, 0, comm->meetings};
    meeting_in(call, &own);
    comm->meetings = own.count;
    return (struct series){own.comm, (uint32_t)own.count, 0};
}

void meeting_in(struct call *call, struct series *series)
{
    series->count++;
    if (call->is_recorded && series->comm != NO_ID)
        call_emit(call, AT_END,
                  &(struct event){.kind = EVENT_MEETING,
                                  .comm = series->comm,
                                  .series = series->id,
                                  .count = series->count});
}
