#include "analyzer/read/meetings.h"

#include "analyzer/read/pending.h"

/* A series is one of these, with an id above it. None is 0, as the other collectives are. */
enum series_sort { SERIES_OF_COMM = 1, SERIES_OF_WINDOW, SERIES_OF_FILES, SERIES_SORT_BITS = 2 };

static uint32_t series_of(enum series_sort sort, uint32_t id)
{
    return id << SERIES_SORT_BITS | sort;
}

/* The number is 0 if it is not known. */
static void hold(struct reader *reader, uint32_t comm, uint32_t series, uint64_t number)
{
    pending_hold(
        reader,
        &(struct event){.kind = EVENT_MEETING, .comm = comm, .series = series, .count = number});
}

OTF2_CallbackCode meetings_read_parameter(struct reader *reader, uint64_t ticks,
                                          const OTF2_AttributeList *attributes, uint64_t number)
{
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    struct event event = {.kind = EVENT_MEETING, .comm = NO_ID, .count = number};
    OTF2_AttributeList_GetCommRef(attributes, reader->trace->attributes[ATTRIBUTE_COMM],
                                  &event.comm);
    OTF2_AttributeList_GetUint32(attributes, reader->trace->attributes[ATTRIBUTE_TAG],
                                 &event.series);
    reader_count_size(reader, &event);
    hold(reader, event.comm, series_of(SERIES_OF_COMM, event.series), number);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_window_collective(EVENT_PARAMETERS, OTF2_CollectiveOp operation,
                                              OTF2_RmaSyncLevel level, OTF2_RmaWinRef window,
                                              uint32_t root, uint64_t sent, uint64_t received)
{
    struct reader *reader = data;
    if (!reader_advance(reader, ticks))
        return OTF2_CALLBACK_INTERRUPT;
    struct event event = {.kind = EVENT_FENCE_END, .window = window};
    if (reader->trace->is_ours)
        OTF2_AttributeList_GetUint64(attributes, reader->trace->attributes[ATTRIBUTE_NUMBER],
                                     &event.count);
    reader_count_size(reader, &(struct event){.kind = EVENT_FENCE_BEGIN});
    reader_count_size(reader, &event);
    hold(reader, trace_comm_of(reader->trace->windows, window), series_of(SERIES_OF_WINDOW, window),
         event.count);
    return OTF2_CALLBACK_SUCCESS;
}

/* Ranks need not share a handle's id, so all files of a communicator are one series. */
void meetings_note_file(struct reader *reader, OTF2_IoHandleRef handle)
{
    uint32_t comm = trace_comm_of(reader->trace->file_handles, handle);
    if (comm != NO_ID)
        hold(reader, comm, series_of(SERIES_OF_FILES, 0), 0);
}

void meetings_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetRmaCollectiveEndCallback(callbacks, on_window_collective);
}

static enum pattern pattern_of(enum wait_role role)
{
    return role == ROLE_FILE                            ? PATTERN_FILE
           : role == ROLE_FENCE                         ? PATTERN_FENCE
           : role >= ROLE_CREATE && role <= ROLE_WINDOW ? PATTERN_CREATION
                                                        : PATTERN_NONE;
}

void meetings_add(struct reader *reader, const struct operation *operation)
{
    const struct event *event = &operation->event;
    const struct comm *comm = reader_comm(reader, event->comm);
    enum pattern pattern = pattern_of(operation->role);
    if (!comm || pattern == PATTERN_NONE)
        return;
    reader->facts.told_roles |= 1u << operation->role;
    if (comm_size(comm) < 2)
        return;
    struct call call = operation->call;
    if (pattern == PATTERN_FILE && reader->spanning_io.enter == call.enter)
        call.node = reader->spanning_io.node;
    struct record_head header = {reader->rank, 0, pattern, pair_key(event->series, event->comm),
                                 event->count ? (int64_t)event->count : operation->stamp};
    if (event->count)
        header.rank = meeting_rank(reader->trace, header.group, comm_size(comm), event->count);
    struct collective_part *part =
        shuffle_add(event->count ? reader->draft->numbered_parts : reader->draft->unnumbered_parts,
                    sizeof *part, header);
    uint32_t index = group_index(comm->local, reader->rank);
    bool is_remote = index == NO_ID && comm->remote;
    *part = (struct collective_part){
        .head = part->head,
        .call = call,
        .begin = call.enter,
        .end = call.leave,
        .index = is_remote ? group_index(comm->remote, reader->rank) : index,
        .is_remote = is_remote,
    };
}

void meetings_add_collective(struct reader *reader, const struct operation *operation)
{
    /* Its record may name a communicator of which only some members make the call. */
    if (operation->role == ROLE_CREATE_AMONG)
        return;
    struct operation meeting = *operation;
    meeting.event.series = series_of(SERIES_OF_COMM, 0);
    meetings_add(reader, &meeting);
}
