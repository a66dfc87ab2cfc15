#include "analyzer/read/counter_events.h"

#include <math.h>

enum { SPELLS_PER_RUN = 400 };

struct last_count {
    bool is_known;
    int64_t time;
    OTF2_MetricValue value;
};

/* On the location at hand. */
struct counting {
    struct lookup sums; /* by node and metric */
    struct counted_spell spell;
    struct last_count last[]; /* by counter */
};

static struct counting *counting_of(struct reader *reader)
{
    if (!reader->counting) {
        size_t counters = reader->run->metrics->len - METRIC_COUNT;
        reader->counting =
            g_malloc0(sizeof(struct counting) + counters * sizeof(struct last_count));
        lookup_init(&reader->counting->sums, g_free);
        reader->counting->spell.span.from = reader->now;
    }
    return reader->counting;
}

/* Whole numbers are subtracted as such, since a total may have more digits than a double. */
static double difference(OTF2_Type type, OTF2_MetricValue later, OTF2_MetricValue earlier)
{
    return type == OTF2_TYPE_DOUBLE ? later.floating_point - earlier.floating_point
                                    : (double)(int64_t)(later.unsigned_int - earlier.unsigned_int);
}

/* A count is taken to grow evenly between two records. */
static double within_window(const struct reader *reader, double amount, int64_t since)
{
    int64_t ns = span_overlap(reader->facts.window, since, reader->now);
    if (ns == reader->now - since)
        return ns || reader_is_in_window(reader) ? amount : 0;
    return amount * (double)ns / (double)(reader->now - since);
}

static void count(struct reader *reader, const struct counter_slot *slot, OTF2_Type type,
                  OTF2_MetricValue value)
{
    struct counting *counting = counting_of(reader);
    unsigned counter = slot->metric - METRIC_COUNT;
    struct last_count last = counting->last[counter];
    counting->last[counter] = (struct last_count){true, reader->now, value};
    double amount =
        slot->scale * difference(type, value, slot->is_total ? last.value : (OTF2_MetricValue){0});
    if (!last.is_known || amount == 0)
        return;
    if (amount < 0 || !isfinite(amount)) {
        reader->omitted[OMISSION_NEGATIVE]++;
        return;
    }
    if (counter < MAX_COUNTERS)
        counting->spell.counts[counter] += (uint64_t)MIN(amount, 1e18);
    if (reader->top->cell->id != ROOT_NODE)
        *(double *)lookup_make(&counting->sums, pair_key(reader->top->cell->id, slot->metric),
                               sizeof amount) += within_window(reader, amount, last.time);
}

static void end_spell(struct reader *reader)
{
    struct counted_spell *spell = &reader->counting->spell;
    spell->span.until = reader->now;
    ledger_add(reader->run->counts.spells, reader->rank, spell);
    *spell = (struct counted_spell){.span.from = reader->now};
}

/* It comes just before its enter or leave, so what it has counted is the open region's. */
static OTF2_CallbackCode on_metric(EVENT_PARAMETERS, OTF2_MetricRef class, uint8_t length,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    struct reader *reader = data;
    const struct trace *trace = reader->trace;
    const GArray *slots = g_hash_table_lookup(trace->counter_slots, GUINT_TO_POINTER(class));
    unsigned used = 0;
    for (unsigned index = 0; slots && index < MIN(length, slots->len); index++) {
        const struct counter_slot *slot = &g_array_index(slots, struct counter_slot, index);
        if (slot->metric == NO_ID)
            continue;
        if (!used++ && !reader_advance(reader, ticks))
            return OTF2_CALLBACK_INTERRUPT;
        count(reader, slot, types[index], values[index]);
    }
    reader->omitted[OMISSION_Metric] += used < length;
    double run_ns = (double)(trace->end_ticks - trace->origin_ticks) * trace->ns_per_tick;
    if (used && (double)(reader->now - reader->counting->spell.span.from) >
                    MAX(run_ns, (double)reader->now) / SPELLS_PER_RUN)
        end_spell(reader);
    return OTF2_CALLBACK_SUCCESS;
}

void counter_events_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
}

void counter_events_end(struct reader *reader)
{
    if (!reader->counting)
        return;
    end_spell(reader);
    uint32_t thread = trace_location(reader->trace, reader->location)->thread;
    uint64_t key;
    const double *sum;
    LOOKUP_EACH (&reader->counting->sums, key, sum)
        values_add(reader->run->profile,
                   (struct value){key >> 32, reader->rank, thread, (uint32_t)key, *sum});
    lookup_deinit(&reader->counting->sums);
    g_clear_pointer(&reader->counting, g_free);
}
