#include "runtime/writer/translate.h"

#include "runtime/format/conventions.h"
#include "runtime/writer/gpu_events.h"
#include "runtime/writer/operations.h"
#include "runtime/writer/teams.h"

struct open_region {
    uint32_t region;
    uint32_t team; /* NO_ID unless leaving it ends a team */
    bool is_master;
};

struct translator {
    struct summary *summary;
    const struct teams *teams;
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes;
    struct gpu_trace *gpu;
    OTF2_AttributeList *leaving; /* for the next Leave, or NULL */
    const bool *known_regions;
    uint32_t region_limit;
    uint64_t ticks;
    struct open_region *stack;
    size_t depth;
    size_t capacity;
    struct open_region next; /* the team of the next region */
    struct event polls;      /* held back, since the poll that succeeds may follow */
    bool has_polls;
};

static void reach(struct translator *translator, uint64_t ticks)
{
    translator->ticks = MAX(translator->ticks, ticks);
}

ALWAYS_INLINE void enter(struct translator *translator, uint32_t region,
                         OTF2_AttributeList *attributes)
{
    if (translator->depth == translator->capacity) {
        translator->capacity = 2 * translator->capacity + 64;
        translator->stack = g_renew(struct open_region, translator->stack, translator->capacity);
    }
    struct open_region *open = &translator->stack[translator->depth++];
    open->region = region;
    open->is_master = translator->next.is_master;
    open->team = translator->next.team;
    translator->next.team = NO_ID;
    OTF2_EvtWriter_Enter(translator->writer, attributes, translator->ticks, region);
}

static void end_team(struct translator *translator, const struct open_region *open)
{
    OTF2_EvtWriter_ThreadTeamEnd(translator->writer, NULL, translator->ticks, open->team);
    if (open->is_master)
        OTF2_EvtWriter_ThreadJoin(translator->writer, NULL, translator->ticks,
                                  OTF2_PARADIGM_OPENMP);
}

ALWAYS_INLINE void leave(struct translator *translator)
{
    const struct open_region *open = &translator->stack[--translator->depth];
    OTF2_EvtWriter_Leave(translator->writer, translator->leaving, translator->ticks, open->region);
    translator->leaving = NULL;
    if (open->team != NO_ID)
        end_team(translator, open);
}

static void leave_all(struct translator *translator)
{
    if (translator->next.team != NO_ID)
        end_team(translator, &translator->next);
    translator->next.team = NO_ID;
    while (translator->depth)
        leave(translator);
}

static void enter_for_calls(struct translator *translator, uint32_t region, uint64_t count)
{
    OTF2_AttributeList_AddUint64(translator->attributes, ATTRIBUTE_CALLS, count);
    enter(translator, region, translator->attributes);
}

/* One region stands for the polls: it ends at `end_ticks` and is as long as all of them. */
static void enter_polls(struct translator *translator, uint64_t end_ticks, uint64_t count)
{
    reach(translator, end_ticks - MIN(end_ticks, translator->polls.ticks));
    enter_for_calls(translator, translator->polls.region, count);
    translator->has_polls = false;
}

static void write_polls(struct translator *translator)
{
    enter_polls(translator, translator->polls.end_ticks, translator->polls.count);
    reach(translator, translator->polls.end_ticks);
    leave(translator);
}

static void begin_team(struct translator *translator, const struct event *event)
{
    uint32_t team = teams_find(translator->teams, event);
    if (team == NO_ID || translator->next.team != NO_ID)
        return;
    translator->next = (struct open_region){.team = team, .is_master = event->team_index == 0};
    if (translator->next.is_master)
        OTF2_EvtWriter_ThreadFork(translator->writer, NULL, translator->ticks, OTF2_PARADIGM_OPENMP,
                                  event->team_size);
    OTF2_EvtWriter_ThreadTeamBegin(translator->writer, NULL, translator->ticks, team);
}

ALWAYS_INLINE bool is_known(const struct translator *translator, uint32_t region)
{
    return region < translator->region_limit && translator->known_regions[region];
}

static bool translate_rare(struct translator *translator, const struct event *event, uint64_t ticks)
{
    if (event_layouts[event->kind].fields & FIELD_REGION && !is_known(translator, event->region))
        return false;
    if (event->kind == EVENT_POLLS) {
        translator->polls = *event;
        translator->polls.end_ticks = ticks;
        translator->has_polls = event->count || event->ticks;
        return true;
    }
    if (event->kind == EVENT_FLUSH) {
        reach(translator, ticks - MIN(ticks, event->ticks));
        OTF2_EvtWriter_BufferFlush(translator->writer, NULL, translator->ticks,
                                   MAX(ticks, translator->ticks));
    }
    reach(translator, ticks);
    if (event->kind == EVENT_PAUSE)
        leave_all(translator);
    if (event->kind == EVENT_PAUSE || event->kind == EVENT_RESUME)
        OTF2_EvtWriter_MeasurementOnOff(translator->writer, NULL, translator->ticks,
                                        event->kind == EVENT_PAUSE ? OTF2_MEASUREMENT_OFF
                                                                   : OTF2_MEASUREMENT_ON);
    else if (event->kind == EVENT_REENTER)
        enter_for_calls(translator, event->region, 0);
    else if (event->kind == EVENT_TEAM)
        begin_team(translator, event);
    else if (event->kind == EVENT_GPU_LAUNCH || event->kind == EVENT_GPU_CALL)
        translator->leaving = gpu_trace_attributes(translator->gpu, event);
    else if (event->kind != EVENT_FLUSH)
        return operation_write(translator->writer, translator->attributes, translator->ticks,
                               translator->summary, event);
    return true;
}

/* Returns false for an event that makes no sense. */
ALWAYS_INLINE bool translate(struct translator *translator, const struct event *event,
                             uint64_t ticks)
{
    if (event->kind == EVENT_GAP)
        return true;
    if (G_UNLIKELY(translator->has_polls)) {
        if (event->kind == EVENT_ENTER && event->region == translator->polls.region) {
            enter_polls(translator, ticks, translator->polls.count + 1);
            return true;
        }
        write_polls(translator);
    }
    if (event->kind == EVENT_ENTER && is_known(translator, event->region)) {
        reach(translator, ticks);
        enter(translator, event->region, NULL);
    } else if (event->kind == EVENT_LEAVE && translator->depth) {
        reach(translator, ticks);
        leave(translator);
    } else {
        return event->kind > EVENT_LEAVE && translate_rare(translator, event, ticks);
    }
    return true;
}

/* Returns false if events were lost. */
static bool translate_thread(struct translator *translator, const struct chunks *chunks,
                             const struct thread_record *thread, uint64_t end_ticks)
{
    struct event_reader reader = event_reader_start(chunks, thread->id);
    struct event event = {0};
    bool is_whole = true;
    while (is_whole && event_reader_next(&reader, &event) && reader.ticks <= end_ticks)
        is_whole = translate(translator, &event, reader.ticks);
    if (translator->has_polls)
        write_polls(translator);
    /* What its node has held back is unknown, so no region may seem to last through that. */
    if (translator->summary->process->flags & PROCESS_SEEN_FROM_AFAR) {
        leave_all(translator);
        return true;
    }
    is_whole &=
        !reader.is_damaged && (reader.ticks > end_ticks || reader.next_sequence >= thread->chunks ||
                               translator->summary->process->flags & PROCESS_RUNNING);
    if (is_whole)
        reach(translator, thread->join_ticks ? MIN(thread->join_ticks, end_ticks) : end_ticks);
    leave_all(translator);
    return is_whole;
}

void translate_rank(struct summary *summary, const struct chunks *chunks, OTF2_Archive *archive)
{
    struct process_record *process = summary->process;
    uint64_t end_ticks = trace_end_ticks(summary);
    g_autoptr(Teams) teams = teams_create(summary, chunks, end_ticks);
    g_autoptr(GpuTrace) gpu = gpu_trace_write(summary, chunks, archive);
    uint32_t region_limit = summary_id_limit(summary, RECORD_REGION);
    g_autofree bool *known_regions = g_new0(bool, region_limit + 1);
    FOR_EACH (const struct region_record, region, summary->records[RECORD_REGION])
        known_regions[region->id] = true;

    FOR_EACH (struct thread_record, thread, summary->records[RECORD_THREAD]) {
        uint32_t number = summary_thread_number(summary, thread->id);
        struct translator translator = {
            .summary = summary,
            .teams = teams,
            .gpu = gpu,
            .writer = OTF2_Archive_GetEvtWriter(archive, location_id(process->rank, number)),
            .attributes = OTF2_AttributeList_New(),
            .known_regions = known_regions,
            .region_limit = region_limit,
            .ticks = process->start.ticks,
            .next.team = NO_ID,
        };
        if (number == 0)
            OTF2_EvtWriter_ProgramBegin(translator.writer, NULL, translator.ticks, PROGRAM_STRING,
                                        0, NULL);
        if (!translate_thread(&translator, chunks, thread, end_ticks))
            process->flags |= PROCESS_EVENTS_LOST;
        if (number == 0)
            OTF2_EvtWriter_ProgramEnd(translator.writer, NULL, translator.ticks,
                                      (process->flags & (PROCESS_EXITED | PROCESS_CRASHED)) ==
                                              PROCESS_EXITED
                                          ? process->exit_status
                                          : OTF2_UNDEFINED_INT64);
        OTF2_EvtWriter_GetNumberOfEvents(translator.writer, &thread->events);
        OTF2_Archive_CloseEvtWriter(archive, translator.writer);
        OTF2_AttributeList_Delete(translator.attributes);
        g_free(translator.stack);
    }
}
