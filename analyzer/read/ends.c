#include "analyzer/read/ends.h"

#include "analyzer/read/meetings.h"

static unsigned doubts(const struct reader *reader, const struct event *event, bool is_send)
{
    const struct trace *trace = reader->trace;
    if (G_UNLIKELY(trace->is_ours &&
                   !trace_location(trace, trace->first_locations[event->peer])->events))
        return END_ALONE;
    if (G_LIKELY(!trace->hides_messages))
        return 0;
    const struct summary *summary = reader->summary;
    const struct peer_record *peer =
        summary ? summary_get(summary, RECORD_PEER, event->peer) : NULL;
    uint64_t tags = !summary  ? UINT64_MAX
                    : !peer   ? 0
                    : is_send ? peer->filtered_send_tags
                              : peer->filtered_receive_tags;
    return tags >> event->tag % 64 & 1 ? END_HIDDEN : 0;
}

void ends_add_message(const struct reader *reader, const struct operation *start,
                      const struct operation *end, bool is_send)
{
    const struct event *event = is_send ? &start->event : &end->event;
    bool is_seen = is_send ? start->is_seen : end->is_seen;
    uint32_t sender = is_send ? reader->rank : event->peer;
    struct record_head header = {
        .rank = is_send ? event->peer : reader->rank,
        .kind = doubts(reader, event, is_send) | (is_seen ? 0 : END_UNSEEN) |
                (end->is_seen ? 0 : END_OPEN) | (end->waits ? END_WAITS : 0) |
                (end->is_among_others ? END_AMONG_OTHERS : 0) |
                (event->kind == EVENT_PROBED ? END_PROBE : 0) |
                (is_seen && is_send && start->traits & TRAIT_SYNCHRONOUS ? END_SYNCHRONOUS : 0),
        .group = mix_key(pair_key(event->comm, event->tag), sender),
        .order = start->stamp,
    };
    bool has_end = start != end && end->is_seen;
    struct message_end *record =
        shuffle_add(is_send ? reader->draft->sends : reader->draft->receives,
                    has_end ? sizeof *record : offsetof(struct message_end, end), header);
    record->start = start->call;
    if (!is_seen)
        record->count = MAX(event->count, 1);
    else if (!start->is_seen)
        record->start.enter = NO_TIME;
    if (has_end)
        record->end = end->call;
}

static enum pattern pattern_of(OTF2_CollectiveOp operation)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BARRIER:
        return PATTERN_BARRIER;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return PATTERN_BROADCAST;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
        return PATTERN_REDUCE;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return PATTERN_SCAN;
    default:
        return operation < OTF2_COLLECTIVE_OP_CREATE_HANDLE ? PATTERN_NXN : PATTERN_NONE;
    }
}

void ends_add_collective(struct reader *reader, const struct operation *start,
                         const struct operation *end)
{
    const struct event *event = &end->event;
    const struct comm *comm = reader_comm(reader, event->comm);
    enum pattern pattern = pattern_of(event->operation);
    if (G_UNLIKELY(pattern == PATTERN_NONE) && start == end && end->is_seen)
        meetings_add_collective(reader, end);
    if (!comm || comm_size(comm) < 2 || pattern == PATTERN_NONE)
        return;
    const GArray *sources = NULL;
    if (!end->is_seen || !start->is_seen) {
        pattern = PATTERN_UNSEEN;
    } else if (start->traits & TRAIT_NEIGHBOURHOOD ||
               (start->traits & TRAIT_RESTARTS && lookup_get(&reader->neighbours, event->comm))) {
        pattern = PATTERN_NEIGHBOURS;
        sources = lookup_get(&reader->neighbours, event->comm);
    }
    size_t source_count = sources ? sources->len : 0;
    struct collective_part *part =
        shuffle_add(reader->draft->unnumbered_parts, sizeof *part + source_count * sizeof(uint32_t),
                    (struct record_head){reader->rank, 0, pattern, event->comm, start->stamp});
    uint32_t index = group_index(comm->local, reader->rank);
    bool is_remote = index == NO_ID && comm->remote;
    *part = (struct collective_part){
        .head = part->head,
        .call = end->call,
        .begin = start == end ? end->begin : start->call.enter,
        .end = pattern == PATTERN_UNSEEN ? (int64_t)MAX(event->count, 1) : end->time,
        .index = is_remote ? group_index(comm->remote, reader->rank) : index,
        .source_count = source_count,
        .is_root = comm->remote
                       ? event->peer == OTF2_COLLECTIVE_ROOT_SELF
                       : event->peer == (comm->local->has_world_peers ? reader->rank : index),
        .sends = event->bytes > 0,
        .receives = event->received > 0,
        .is_remote = is_remote,
        .is_nonblocking = start != end,
        .start_node = start->call.node,
    };
    if (source_count)
        memcpy(part->sources, sources->data, source_count * sizeof(uint32_t));
}
