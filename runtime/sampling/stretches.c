#include "runtime/sampling/stretches.h"

#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/state.h"
#include "runtime/sampling/callers.h"
#include "runtime/system/clock.h"

/* Past this, the stacks that a stretch has already shown stand for all of it. */
enum { MOST_RECORDS = 128 << 10 };

/* A period is a sixteenth of the time so far, and longer as the records near this count. */
enum { LEAST_PERIOD_MS = 50, PERIOD_PART = 16, RECORDS_TO_DOUBLE = 32 << 10 };

/* What the stretch at hand has of one stack. Its record is unsorted, in case the job is killed. */
struct pending {
    struct stretch_record *record;
    uint64_t ns;
};

struct stretches {
    struct table records;
    struct table pending; /* by sample: its place in the list, from 1 */
    struct scratch_space list;
    size_t count;
    uint64_t since; /* when the stretch began that the list is of */
    uint32_t period;
    uint64_t period_end_ticks;
};

static uint32_t record_count;

static uint32_t period_of(const struct stretches *stretches, uint32_t class)
{
    return class == STRETCH_UNSORTED ? 0 : stretches->period;
}

static uint64_t key_of(const struct stretches *stretches, uint32_t node, uint32_t class,
                       uint32_t sample)
{
    return hash_mix((uint64_t)node << 32 | sample,
                    (uint64_t)period_of(stretches, class) << 32 | class);
}

static struct stretch_record *record_of(struct thread *thread, uint32_t node, uint32_t class,
                                        uint32_t sample)
{
    if (!thread->stretches && !(thread->stretches = memory_take(sizeof *thread->stretches)))
        return NULL;
    struct table *records = &thread->stretches->records;
    uint64_t key = key_of(thread->stretches, node, class, sample);
    struct stretch_record *record = table_get(records, key);
    if (record || (sample != NO_ID && LOAD(record_count) >= MOST_RECORDS) ||
        !(record = state_reserve(sizeof *record, 1)))
        return record;
    ADD(record_count, 1);
    record->node = node;
    record->class = class;
    record->sample = sample;
    record->period = period_of(thread->stretches, class);
    state_publish(record, RECORD_STRETCH);
    table_set(records, key, record);
    return record;
}

/* With STRETCH_UNSORTED, the samples stay where they are. */
static void settle(struct thread *thread, uint32_t class)
{
    struct stretches *stretches = thread->stretches;
    const struct pending *list = stretches->list.bytes;
    for (; stretches->count; stretches->count--) {
        struct pending pending = list[stretches->count - 1];
        table_remove(&stretches->pending, pending.record->sample);
        struct stretch_record *sorted =
            record_of(thread, pending.record->node, class, pending.record->sample);
        pending.record->amount -= pending.ns;
        if (sorted)
            sorted->amount += pending.ns;
    }
}

static struct pending *pending_of(struct stretches *stretches, struct stretch_record *record)
{
    uintptr_t number = (uintptr_t)table_get(&stretches->pending, record->sample);
    size_t bytes = (stretches->count + 1) * sizeof(struct pending);
    if (!number &&
        ((bytes > stretches->list.size && !scratch_grow(&stretches->list, bytes)) ||
         !table_set(&stretches->pending, record->sample, (void *)(stretches->count + 1))))
        return NULL;
    struct pending *list = stretches->list.bytes;
    if (!number)
        list[(number = ++stretches->count) - 1] = (struct pending){record};
    return &list[number - 1];
}

/* A kernel's constructs keep their time, since their functions are Kokkos's templates. */
static bool holds_threads_work(const struct region *region)
{
    return (region->kind == REGION_OMP_PARALLEL || region->kind == REGION_OMP_TASK ||
            region->kind == REGION_OMP_LOOP || region->kind == REGION_OMP_SECTIONS) &&
           !(region->record->flags & REGION_KERNEL);
}

bool stretches_are_shared_out(const struct thread *thread)
{
    const struct region *region = thread->top->region;
    return callers_are_wanted && !(process.record->flags & PROCESS_HAS_HOOKS) &&
           (!region || region_is_caller(region) || holds_threads_work(region));
}

void stretches_add_sample(struct thread *thread, const struct sample_record *sample, uint64_t ns)
{
    struct stretch_record *record =
        stretches_are_shared_out(thread)
            ? record_of(thread, thread->top->node->id, STRETCH_UNSORTED, sample->id)
            : NULL;
    if (!record)
        return;
    struct stretches *stretches = thread->stretches;
    if (stretches->since != thread->record->last_ticks)
        settle(thread, STRETCH_UNSORTED);
    stretches->since = thread->record->last_ticks;
    record->amount += ns;
    struct pending *pending = pending_of(stretches, record);
    if (pending)
        pending->ns += ns;
}

static void begin_period(struct stretches *stretches, uint64_t now)
{
    enum { NS_PER_MS = 1000000 };
    uint64_t ticks = now - process.record->start.ticks;
    uint64_t ms = clock_ticks_to_ns(ticks) / NS_PER_MS + 1;
    uint64_t length = ticks / PERIOD_PART + ticks / RECORDS_TO_DOUBLE * LOAD(record_count);
    uint64_t least = ticks / ms * LEAST_PERIOD_MS;
    stretches->period = ms < UINT32_MAX ? (uint32_t)ms : UINT32_MAX;
    stretches->period_end_ticks = now + (length > least ? length : least);
}

static void end_slowly(struct thread *thread, uint64_t now)
{
    uint64_t ticks = now - thread->record->last_ticks;
    uint32_t class = stretch_class(ticks);
    struct stretch_record *record = record_of(thread, thread->top->node->id, class, NO_ID);
    if (!record)
        return;
    struct stretches *stretches = thread->stretches;
    settle(thread, stretches->since == thread->record->last_ticks ? class : STRETCH_UNSORTED);
    record->amount += ticks;
    if (now >= stretches->period_end_ticks)
        begin_period(stretches, now);
}

void stretches_end(struct thread *thread, uint64_t now)
{
    if (thread->paused || now < thread->record->last_ticks)
        return;
    uint64_t ticks = now - thread->record->last_ticks;
    const struct stretches *stretches = thread->stretches;
    struct stretch_record *record =
        stretches && !stretches->count && now < stretches->period_end_ticks
            ? table_get(&stretches->records,
                        key_of(stretches, thread->top->node->id, stretch_class(ticks), NO_ID))
            : NULL;
    if (LIKELY(record))
        record->amount += ticks;
    else
        SHELTERED(end_slowly, thread, now);
}
