#include "analyzer/read/samples.h"

#include "analyzer/read/summary_regions.h"
#include "runtime/support/lookup.h"

#define KERNEL_NAME "(in the kernel)"
#define OFF_CPU_NAME "(not running)"

/* A stack down to one of its frames. */
struct position {
    const struct node *node;
    const struct region *holder;      /* the innermost that is the program's own, if there is one */
    const struct place_record *place; /* in that; may be NULL */
    const struct region *callee;      /* the library's function that it calls, or NULL */
    enum instruction_class instruction;
};

static void descend(struct samples *samples, struct position *position,
                    const struct place_record *place)
{
    const struct region *function = place_function(place, 0, &samples->tree);
    position->node = calltree_child(&samples->tree, position->node, function);
    bool has_holder = position->place && !(position->place->flags & PLACE_LIBRARY);
    if (!has_holder || !(place->flags & PLACE_LIBRARY))
        *position = (struct position){position->node, function, place};
    else if (!position->callee)
        position->callee = function;
    position->instruction = place->instruction;
}

static const struct region *region_without_code(struct samples *samples, const char *name)
{
    return calltree_region(
        &samples->tree,
        &(struct region){.type = TYPE_TOOL, .name = (char *)name, .linkage = "", .file = ""});
}

/* NULL for time in a function. */
static const struct region *call_of(struct samples *samples, const struct summary *summary,
                                    const struct sample_record *record)
{
    if (record->kind < SAMPLE_OFF_CPU)
        return summary_region(summary, record->region, &samples->tree);
    return region_without_code(samples, record->kind == SAMPLE_KERNEL ? KERNEL_NAME : OFF_CPU_NAME);
}

/* Its seconds are not set. `call` may be NULL. */
static struct sampled_line line_of(const struct position *position, const struct region *call,
                                   uint32_t rank)
{
    const struct place_record *place = position->place;
    g_autofree char *file = g_utf8_make_valid(place ? place_file(place) : "", -1);
    return (struct sampled_line){(call ? call : position->holder)->id,
                                 place ? place->line : 0,
                                 g_intern_string(file),
                                 rank,
                                 position->holder->id,
                                 call ? call : position->callee};
}

static void *key_of(const struct sampled_line *line)
{
    return GSIZE_TO_POINTER(mix_key((uintptr_t)line->file, pair_key(line->region, line->line)));
}

/* Calls of MPI and for GPUs are timed, so their lines need no estimate. Returns the set of those
 * lines. */
static GHashTable *add_timed_lines(struct samples *samples, const struct summary *summary)
{
    GHashTable *timed = g_hash_table_new(lookup_hash, NULL);
    FOR_EACH (const struct node_record, node, summary->records[RECORD_NODE]) {
        const struct region_record *region = summary_get(summary, RECORD_REGION, node->region);
        const struct node_record *parent = summary_get(summary, RECORD_NODE, node->parent);
        /* A call on a file leaves its time to the file's region. */
        uint32_t id = region && region->kind == REGION_IO && parent ? parent->region : node->region;
        const struct place_record *site = summary_get(summary, RECORD_SITE, id);
        const struct region_record *called = summary_get(summary, RECORD_REGION, id);
        const struct region *call =
            site && called && (called->kind == REGION_MPI || called->kind == REGION_GPU_CALL)
                ? summary_region(summary, id, &samples->tree)
                : NULL;
        if (!call || !site->line || site->flags & PLACE_LIBRARY)
            continue;
        struct sampled_line line =
            line_of(&(struct position){NULL, place_function(site, 0, &samples->tree), site}, call,
                    summary->process->rank);
        line.seconds = (double)node->totals[0].ticks / summary_ticks_per_second(summary);
        samples_add_line(samples, line);
        g_hash_table_add(timed, key_of(&line));
    }
    return timed;
}

static void add_time(struct samples *samples, const struct summary *summary,
                     const struct sample_record *record, struct position position,
                     GHashTable *timed)
{
    const struct region *call = call_of(samples, summary, record);
    const struct node *node =
        call ? calltree_child(&samples->tree, position.node, call) : position.node;
    double seconds = (double)record->ns / 1e9;
    uint32_t rank = summary->process->rank;
    uint32_t thread = summary_thread_number(summary, record->thread);
    values_add(samples->values,
               (struct value){node->id, rank, thread == NO_ID ? 0 : thread, METRIC_TIME, seconds});

    /* The kernel works for the function, as a library does. */
    if (record->kind == SAMPLE_KERNEL && position.place) {
        position.callee =
            position.callee ? position.callee : region_without_code(samples, "the kernel");
        call = NULL;
    }
    struct sampled_line line = line_of(&position, call, rank);
    line.seconds = seconds;
    if (!g_hash_table_contains(timed, key_of(&line)))
        samples_add_line(samples, line);
    samples->seconds += seconds;
    struct sampled_function *function =
        samples_function_to_fill(samples, call ? call : position.holder);
    for (int index = 0; index < MAX_COUNTERS; index++)
        function->counters[index] += record->counters[index];
    samples->count += record->samples;
    samples->working_count += record->kind == SAMPLE_CPU ? record->samples : 0;
    function->cpu_seconds +=
        record->kind == SAMPLE_CPU || record->kind == SAMPLE_KERNEL ? seconds : 0;
    if (record->kind == SAMPLE_CPU) {
        function->classes[position.instruction] += seconds;
        samples->classes[position.instruction] += seconds;
    }
}

void samples_read(const struct summary *summary, struct run *run)
{
    if (!summary->process->sample_hz)
        return;
    if (!run->samples)
        run->samples = samples_create();
    struct samples *samples = run->samples;
    bool has_names = run->counts.names->len > 0;
    FOR_EACH (const struct text_record, text, summary->records[RECORD_TEXT])
        if (text->role == TEXT_COUNTER && !has_names && run->counts.names->len < MAX_COUNTERS)
            g_ptr_array_add(run->counts.names, g_utf8_make_valid(text->text, -1));

    g_autoptr(GHashTable) timed = add_timed_lines(samples, summary);
    /* Places stand in the order of their samples. */
    g_autoptr(GHashTable) positions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const GPtrArray *places = summary->records[RECORD_PLACE];
    unsigned next = 0;
    FOR_EACH (const struct sample_record, record, summary->records[RECORD_SAMPLE]) {
        const struct position *above =
            g_hash_table_lookup(positions, GUINT_TO_POINTER(record->parent));
        struct position position =
            above ? *above : (struct position){samples->tree.root, samples->tree.root->region};
        for (const struct place_record *place;
             next < places->len && (place = places->pdata[next])->sample <= record->id; next++)
            if (place->sample == record->id)
                descend(samples, &position, place);
        g_hash_table_insert(positions, GUINT_TO_POINTER(record->id),
                            g_memdup2(&position, sizeof position));
        if (record->ns)
            add_time(samples, summary, record, position, timed);
    }
}
