#include "runtime/writer/naming.h"

#include "runtime/writer/instructions.h"
#include "runtime/writer/symbols.h"

static const char *const constructs[REGION_KIND_COUNT] = {
    [REGION_OMP_PARALLEL] = "parallel",
    [REGION_OMP_BARRIER] = "barrier",
    [REGION_OMP_IMPLICIT_BARRIER] = "implicit barrier",
    [REGION_OMP_CRITICAL] = "critical",
    [REGION_OMP_TASK] = "task",
    [REGION_OMP_TASKWAIT] = "taskwait",
};

struct namer {
    struct summary *summary;
    GHashTable *symbols; /* by module id */
    GArray *frames;
    struct decoder *decoder;
};

static struct symbols *symbols_of(struct namer *namer, uint32_t id)
{
    struct symbols *symbols = g_hash_table_lookup(namer->symbols, GUINT_TO_POINTER(id));
    if (!symbols) {
        const struct module_record *module = summary_get(namer->summary, RECORD_MODULE, id);
        symbols = symbols_open(module ? module->path : "", module);
        g_hash_table_insert(namer->symbols, GUINT_TO_POINTER(id), symbols);
    }
    return symbols;
}

static void add_name(struct namer *namer, uint32_t region, struct function_name name)
{
    const char *strings[] = {name.name, name.linkage, name.file};
    summary_add(namer->summary, RECORD_NAME,
                &(struct name_record){.region = region, .line = name.line},
                offsetof(struct name_record, text), strings, G_N_ELEMENTS(strings));
}

static void name_construct(struct namer *namer, const struct region_record *region)
{
    symbols_frames(symbols_of(namer, region->module), region->offset, namer->frames);
    const struct source_frame *frame =
        &g_array_index(namer->frames, struct source_frame, namer->frames->len - 1);
    g_autofree char *file = g_path_get_basename(frame->file);
    g_autofree char *name =
        frame->line
            ? g_strdup_printf("!$omp %s @%s:%u", constructs[region->kind], file, frame->line)
            : g_strdup_printf("!$omp %s @%s", constructs[region->kind], frame->function.name);
    add_name(namer, region->id, (struct function_name){name, name, frame->file, frame->line});
}

static void name_call_site(struct namer *namer, const struct region_record *region)
{
    symbols_frames(symbols_of(namer, region->module), region->offset, namer->frames);
    const struct source_frame *frames = (const struct source_frame *)namer->frames->data;
    struct function_name name = frames[0].function;
    name.file = frames[namer->frames->len - 1].file;
    name.line = frames[namer->frames->len - 1].line;
    add_name(namer, region->id, name);
}

static void place_sample(struct namer *namer, const struct sample_record *sample)
{
    struct symbols *symbols = symbols_of(namer, sample->module);
    symbols_frames(symbols, sample->offset, namer->frames);
    enum instruction_class class =
        sample->kind == SAMPLE_CPU ? instructions_classify(namer->decoder, symbols, sample->offset)
                                   : INSTRUCTION_UNKNOWN;
    for (unsigned index = 0; index < namer->frames->len; index++) {
        const struct source_frame *frame =
            &g_array_index(namer->frames, struct source_frame, index);
        const char *strings[] = {frame->function.name, frame->function.linkage,
                                 frame->function.file, frame->file};
        struct place_record place = {.sample = sample->id,
                                     .line = frame->line,
                                     .function_line = frame->function.line,
                                     .instruction = class,
                                     .is_inlined = index > 0};
        summary_add(namer->summary, RECORD_PLACE, &place, offsetof(struct place_record, text),
                    strings, G_N_ELEMENTS(strings));
    }
}

static void name_region(struct namer *namer, const struct region_record *region)
{
    if (constructs[region->kind])
        name_construct(namer, region);
    else if (region->kind == REGION_CALL_SITE)
        name_call_site(namer, region);
    else if (*region->text)
        add_name(namer, region->id,
                 (struct function_name){region->text, region->text, next_string(region->text),
                                        region->line});
    else
        add_name(namer, region->id,
                 symbols_function(symbols_of(namer, region->module), region->offset));
}

void naming_add(struct summary *summary)
{
    g_autoptr(GHashTable) symbols =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)symbols_close);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct source_frame));
    struct namer namer = {summary, symbols, frames};
    FOR_EACH (const struct region_record, region, summary->records[RECORD_REGION])
        name_region(&namer, region);
    if (!summary->records[RECORD_SAMPLE]->len)
        return;
    namer.decoder = decoder_create();
    FOR_EACH (const struct sample_record, sample, summary->records[RECORD_SAMPLE])
        if (sample->kind < SAMPLE_OFF_CPU)
            place_sample(&namer, sample);
    decoder_destroy(namer.decoder);
}
