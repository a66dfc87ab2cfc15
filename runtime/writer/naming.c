#include "runtime/writer/naming.h"

#include "runtime/writer/annotations.h"
#include "runtime/writer/false_lines.h"
#include "runtime/writer/gpu_stubs.h"
#include "runtime/writer/instructions.h"
#include "runtime/writer/libraries.h"
#include "runtime/writer/loop_lines.h"
#include "runtime/writer/symbols.h"

static const char *const constructs[REGION_KIND_COUNT] = {
    [REGION_OMP_PARALLEL] = "parallel",
    [REGION_OMP_BARRIER] = "barrier",
    [REGION_OMP_IMPLICIT_BARRIER] = "implicit barrier",
    [REGION_OMP_CRITICAL] = "critical",
    [REGION_OMP_TASK] = "task",
    [REGION_OMP_TASKWAIT] = "taskwait",
    [REGION_OMP_LOOP] = "for",
    [REGION_OMP_SECTIONS] = "sections",
};

/* What a name or the places of a sample depend on. */
struct question {
    struct symbols *symbols;
    uint64_t offset;
    uint32_t kind; /* of the region; past those, of the sample */
    uint32_t is_library;
};

/* A rank that is being named. */
struct naming {
    struct namer *namer;
    struct summary *summary;
    GHashTable *modules; /* by id: a question that lacks its offset and its kind */
    GHashTable *callers; /* the set of the samples whose innermost place is the program's own */
};

struct namer {
    GHashTable *symbols; /* by the bytes of a module's record after its id */
    GHashTable *answers; /* by the bytes of a question: records, whose ids are not set */
    GHashTable *kernels; /* the set of the GPUs' */
    GArray *frames;
    struct decoder *decoder;
};

struct namer *namer_create(void)
{
    struct namer *namer = g_new0(struct namer, 1);
    namer->symbols = g_hash_table_new_full(
        g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, (GDestroyNotify)symbols_close);
    namer->answers =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                              (GDestroyNotify)g_ptr_array_unref);
    namer->kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    namer->frames = g_array_new(false, false, sizeof(struct source_frame));
    return namer;
}

void namer_destroy(struct namer *namer)
{
    if (namer->decoder)
        decoder_destroy(namer->decoder);
    g_array_unref(namer->frames);
    g_hash_table_unref(namer->kernels);
    g_hash_table_unref(namer->answers);
    g_hash_table_unref(namer->symbols);
    g_free(namer);
}

static struct symbols *symbols_of(struct namer *namer, const struct module_record *module)
{
    size_t skipped = offsetof(struct module_record, build_id_size);
    g_autoptr(GBytes) key = g_bytes_new(module ? (const char *)module + skipped : "",
                                        module ? module->header.size - skipped : 0);
    struct symbols *symbols = g_hash_table_lookup(namer->symbols, key);
    if (!symbols) {
        symbols = symbols_open(module ? module->path : "", module);
        g_hash_table_insert(namer->symbols, g_bytes_ref(key), symbols);
    }
    return symbols;
}

static struct record *make_name(struct function_name name)
{
    const char *strings[] = {name.name, name.linkage, name.file};
    return record_create(RECORD_NAME, &(struct name_record){.line = name.line},
                         offsetof(struct name_record, text), strings, G_N_ELEMENTS(strings));
}

static struct record *name_construct(const char *construct, const struct source_frame *frame)
{
    g_autofree char *file = g_path_get_basename(frame->file);
    g_autofree char *name = frame->line
                                ? g_strdup_printf("!$omp %s @%s:%u", construct, file, frame->line)
                                : g_strdup_printf("!$omp %s @%s", construct, frame->function.name);
    g_autofree char *linkage =
        g_strdup_printf("!$omp %s in %s", construct, frame->function.linkage);
    return make_name((struct function_name){name, linkage, frame->file, frame->line});
}

static struct record *make_place(const struct source_frame *frame, uint32_t flags,
                                 enum instruction_class class)
{
    const char *strings[] = {frame->function.name, frame->function.linkage, frame->function.file,
                             frame->file};
    struct place_record place = {.line = frame->line,
                                 .function_line = frame->function.line,
                                 .instruction = class,
                                 .flags = flags};
    return record_create(RECORD_PLACE, &place, offsetof(struct place_record, text), strings,
                         G_N_ELEMENTS(strings));
}

/* The innermost line that is no library's, if there is one. */
static struct record *make_site(const GArray *frames, bool is_library)
{
    const struct source_frame *all = (const struct source_frame *)frames->data;
    unsigned count = frames->len;
    while (count && library_has_source(all[count - 1].file))
        count--;
    struct record *site = make_place(&all[(count ? count : frames->len) - 1],
                                     is_library || !count ? PLACE_LIBRARY : 0, INSTRUCTION_UNKNOWN);
    site->kind = RECORD_SITE;
    return site;
}

/* Only the program's own, as in the paths that samples give. */
static void add_inlined(const GArray *frames, bool is_library, GPtrArray *records)
{
    for (unsigned index = 1; !is_library && index < frames->len; index++) {
        const struct source_frame *frame = &g_array_index(frames, struct source_frame, index);
        if (library_has_source(frame->file))
            continue;
        struct record *place = make_place(frame, PLACE_INLINED, INSTRUCTION_UNKNOWN);
        place->kind = RECORD_INLINED;
        g_ptr_array_add(records, place);
    }
}

static struct decoder *decoder_of(struct namer *namer)
{
    if (!namer->decoder)
        namer->decoder = decoder_create();
    return namer->decoder;
}

static bool is_call(enum region_kind kind)
{
    return kind == REGION_MPI || kind == REGION_GPU_CALL;
}

static void name_code(struct namer *namer, const struct question *question, GPtrArray *records)
{
    bool has_site = question->kind == REGION_CALL_SITE || is_call(question->kind);
    if (!has_site && !constructs[question->kind]) {
        g_ptr_array_add(records, make_name(symbols_function(question->symbols, question->offset)));
        return;
    }
    symbols_frames(question->symbols, question->offset, namer->frames);
    if (has_site && question->kind != REGION_MPI && g_hash_table_size(namer->kernels))
        gpu_stubs_trim(namer->kernels, namer->frames);
    struct source_frame *frames = (struct source_frame *)namer->frames->data;
    struct source_frame *innermost = &frames[namer->frames->len - 1];
    innermost->line = true_line_of_call(question->symbols, question->offset, innermost);
    if (question->kind == REGION_OMP_LOOP)
        innermost->line =
            loop_line(decoder_of(namer), question->symbols, question->offset, namer->frames);
    if (question->kind == REGION_CALL_SITE) {
        g_ptr_array_add(records, make_name(frames[0].function));
        add_inlined(namer->frames, question->is_library, records);
    }
    g_ptr_array_add(records, has_site ? make_site(namer->frames, question->is_library)
                                      : name_construct(constructs[question->kind], innermost));
}

static void place_sample(struct namer *namer, const struct question *question, GPtrArray *places)
{
    struct symbols *symbols = question->symbols;
    symbols_frames(symbols, question->offset, namer->frames);
    enum instruction_class class =
        question->kind == REGION_KIND_COUNT + SAMPLE_CPU
            ? instructions_classify(decoder_of(namer), symbols, question->offset)
            : INSTRUCTION_UNKNOWN;
    bool is_library = question->is_library || symbols_is_import(symbols, question->offset);
    uint32_t flags = symbols_is_outlined(symbols, question->offset) ? PLACE_OUTLINED : 0;
    FOR_EACH_IN (const struct source_frame, frame, namer->frames) {
        flags |= is_library || library_has_source(frame->file) ? PLACE_LIBRARY : 0;
        g_ptr_array_add(places, make_place(frame, flags, class));
        flags = (flags & PLACE_OUTLINED) | PLACE_INLINED;
    }
}

static GPtrArray *answer(struct namer *namer, const struct question *question)
{
    g_autoptr(GBytes) key = g_bytes_new(question, sizeof *question);
    GPtrArray *records = g_hash_table_lookup(namer->answers, key);
    if (records)
        return records;
    records = g_ptr_array_new_with_free_func(g_free);
    if (question->kind < REGION_KIND_COUNT)
        name_code(namer, question, records);
    else
        place_sample(namer, question, records);
    g_hash_table_insert(namer->answers, g_bytes_ref(key), records);
    return records;
}

/* Names, sites and places all begin with the id of what they belong to. */
static void add_for(struct summary *summary, uint32_t id, struct record *record)
{
    *(uint32_t *)(record + 1) = id;
    summary_add(summary, record->kind, record, record->size, NULL, 0);
}

static struct question ask(struct naming *naming, uint32_t module_id, uint64_t offset,
                           uint32_t kind)
{
    struct question *known = g_hash_table_lookup(naming->modules, GUINT_TO_POINTER(module_id));
    if (!known) {
        const struct module_record *module = summary_get(naming->summary, RECORD_MODULE, module_id);
        known = g_new0(struct question, 1);
        known->symbols = symbols_of(naming->namer, module);
        known->is_library = library_has_module(module ? module->path : "",
                                               summary_text(naming->summary, TEXT_EXECUTABLE),
                                               symbols_calls_mpi(known->symbols));
        /* Unpacking glibc's would add 60 ms to the job, for lines that nobody can change. */
        if (known->is_library && library_is_the_systems(module ? module->path : ""))
            symbols_ignore_dwarf(known->symbols);
        g_hash_table_insert(naming->modules, GUINT_TO_POINTER(module_id), known);
    }
    return (struct question){known->symbols, offset, kind, known->is_library};
}

/* Python keeps a script's path as it was typed, after the working directory. */
static char *tidy_path(const char *path)
{
    return *path == '/' ? g_canonicalize_filename(path, "/") : g_strdup(path);
}

static void add_python_line(struct summary *summary, enum record_kind kind, uint32_t id,
                            uint64_t line_id)
{
    const struct python_record *line =
        line_id < NO_ID ? summary_get(summary, RECORD_PYTHON, line_id) : NULL;
    if (!line)
        return;
    g_autofree char *file = tidy_path(next_string(line->text));
    struct source_frame frame = {
        {line->text, line->text, file, line->function_line}, file, line->line};
    g_autofree struct record *place = make_place(&frame, line->flags, INSTRUCTION_UNKNOWN);
    place->kind = kind;
    add_for(summary, id, place);
}

/* Many kernels share one line of Kokkos's, so the label stands for the place and the function. */
static struct record *name_kernels_construct(const struct region_record *region)
{
    g_autofree char *label = annotations_kernel_name(region->text);
    return name_construct(constructs[region->kind],
                          &(struct source_frame){{label, label, "", 0}, "", 0});
}

static bool lies_in_stub(struct naming *naming, const struct region_record *region)
{
    struct symbols *symbols = ask(naming, region->module, 0, 0).symbols;
    return gpu_is_stub(naming->namer->kernels, symbols_function(symbols, region->offset).linkage);
}

/* The region further out has a lower id, so it has found its own place by now. */
static void place_gpu_call(struct naming *naming, struct region_record *region)
{
    const struct region_record *outer =
        summary_get(naming->summary, RECORD_REGION, region->further_out - 1);
    if (outer && lies_in_stub(naming, region)) {
        region->module = outer->module;
        region->offset = outer->offset;
    }
    region->line = 0;
}

static void name_region(struct naming *naming, struct region_record *region)
{
    if (region->kind == REGION_GPU_KERNEL) {
        g_autofree char *text = gpu_kernel_name(region->text);
        g_autofree struct record *name =
            make_name((struct function_name){text, region->text, "", 0});
        add_for(naming->summary, region->id, name);
        return;
    }
    if (region->kind == REGION_GPU_CALL)
        place_gpu_call(naming, region);
    if (region->flags & REGION_KERNEL && constructs[region->kind]) {
        g_autofree struct record *name = name_kernels_construct(region);
        add_for(naming->summary, region->id, name);
        return;
    }
    bool is_python = region->module == PYTHON_MODULE;
    bool is_named = is_python || (*region->text && !constructs[region->kind] &&
                                  region->kind != REGION_CALL_SITE);
    if (is_named) {
        const char *given = next_string(region->text);
        g_autofree char *file = region->kind == REGION_USER ? g_strdup(given) : tidy_path(given);
        g_autofree char *text = region->flags & REGION_KERNEL
                                    ? annotations_kernel_name(region->text)
                                    : g_strdup(region->text);
        g_autofree struct record *name =
            make_name((struct function_name){text, text, file, region->line});
        add_for(naming->summary, region->id, name);
    }
    if (is_python) {
        add_python_line(naming->summary, RECORD_SITE, region->id, region->offset);
        return;
    }
    if (is_named && !(is_call(region->kind) && region->offset))
        return;
    struct question question = ask(naming, region->module, region->offset, region->kind);
    GPtrArray *records = answer(naming->namer, &question);
    FOR_EACH (struct record, record, records)
        add_for(naming->summary, region->id, record);
    const struct name_record *name = summary_get(naming->summary, RECORD_NAME, region->id);
    if ((region->kind == REGION_CALLER || region->kind == REGION_CALL_SITE) &&
        (question.is_library || library_has_source(next_string(next_string(name->text)))))
        region->flags |= REGION_LIBRARY;
}

/* The program calls `sin`, and the loader leads that to `__sin_fma`, which may have no symbol. */
static void add_entry_point(struct naming *naming, const struct sample_record *sample,
                            const struct place_record *first)
{
    if (!(first->flags & PLACE_LIBRARY) ||
        !g_hash_table_contains(naming->callers, GUINT_TO_POINTER(sample->parent)))
        return;
    const struct sample_record *caller =
        summary_get(naming->summary, RECORD_SAMPLE, sample->parent);
    struct function_name callee =
        symbols_callee(ask(naming, caller->module, 0, 0).symbols, caller->offset);
    callee.name = library_entry_name(callee.name);
    if (!*callee.name || g_str_equal(callee.name, first->text))
        return;
    g_autofree struct record *place =
        make_place(&(struct source_frame){callee, "", 0}, PLACE_LIBRARY, INSTRUCTION_UNKNOWN);
    add_for(naming->summary, sample->id, place);
}

static void name_sample(struct naming *naming, const struct sample_record *sample)
{
    if (sample->module == PYTHON_MODULE) {
        add_python_line(naming->summary, RECORD_PLACE, sample->id, sample->offset);
        return;
    }
    struct question question =
        ask(naming, sample->module, sample->offset, REGION_KIND_COUNT + sample->kind);
    GPtrArray *places = answer(naming->namer, &question);
    add_entry_point(naming, sample, places->pdata[0]);
    FOR_EACH (struct record, place, places)
        add_for(naming->summary, sample->id, place);
    if (!(((const struct place_record *)places->pdata[places->len - 1])->flags & PLACE_LIBRARY))
        g_hash_table_add(naming->callers, GUINT_TO_POINTER(sample->id));
}

void naming_add(struct namer *namer, struct summary *summary)
{
    if (summary->records[RECORD_NAME]->len || summary->records[RECORD_PLACE]->len)
        return;
    g_autoptr(GHashTable) modules = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);
    struct naming naming = {namer, summary, modules, callers};
    gpu_stubs_note_kernels(namer->kernels, summary);
    FOR_EACH (struct region_record, region, summary->records[RECORD_REGION])
        name_region(&naming, region);
    annotations_mark_plumbing(summary);
    gpu_stubs_mark(namer->kernels, summary);
    FOR_EACH (const struct sample_record, sample, summary->records[RECORD_SAMPLE])
        if (sample->kind < SAMPLE_OFF_CPU)
            name_sample(&naming, sample);
    g_ptr_array_set_size(summary->records[RECORD_PYTHON], 0);
}
