#include "analyzer/present/cube_anchor.h"

#include "analyzer/cube/conventions.h"
#include "analyzer/explain/machine.h"
#include "analyzer/explain/words.h"

static void G_GNUC_PRINTF(2, 3) append(GString *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append_c(g_string_append(text, line), '\n');
}

/* XML has no way to write a control character. */
static void append_element(GString *text, const char *tag, const char *content)
{
    g_autofree char *shown = printable(content);
    append(text, "<%s>%s</%s>", tag, shown, tag);
}

static void append_attribute(GString *text, const char *key, bool holds)
{
    if (holds)
        append(text, "<attr key=\"%s\" value=\"true\"/>", key);
}

static enum metric_class class_of(enum term term)
{
    while (terms[term].parent != TERM_NONE)
        term = terms[term].parent;
    return term == TERM_visits ? CLASS_COUNT : term == TERM_bytes ? CLASS_BYTES : CLASS_TIME;
}

bool cube_counts_whole(uint32_t id)
{
    return id < TERM_COUNT && class_of(id) != CLASS_TIME;
}

static void open_metric(GString *text, uint32_t id, const struct metric_description *metric)
{
    static const char *const reals[] = {
        [JOIN_SUM] = "DOUBLE", [JOIN_LEAST] = "MINDOUBLE", [JOIN_MOST] = "MAXDOUBLE"};
    append(text, "<metric id=\"%u\" type=\"EXCLUSIVE\">", id);
    append_element(text, "disp_name", metric->words);
    append_element(text, "uniq_name", metric->name);
    append_element(text, "dtype", cube_counts_whole(id) ? "UINT64" : reals[metric->joining]);
    append_element(text, "uom",
                   metric_is_seconds(metric)      ? "sec"
                   : metric->class == CLASS_BYTES ? "bytes"
                                                  : "occ");
    append_element(text, "url", "");
    append_element(text, "descr", metric->words);
}

/* A metric that was not measured must not show as zero. */
static bool is_measured(const struct analysis *analysis, enum term term)
{
    enum metric metric = terms[term].metric;
    bool is_of_gpus = term == TERM_gpu_time || term == TERM_bytes_copied || term == TERM_gpu_idle;
    if (is_of_gpus && !run_has_gpus(analysis->run))
        return false;
    if (term == TERM_delay || term == TERM_critical_path)
        return analysis->totals->sums[METRIC_CRITICAL_PATH] > 0 ||
               analysis->totals->sums[METRIC_DELAY_SHORT] > 0;
    return run_has_waits(analysis->run) || metric == METRIC_COUNT || metric == METRIC_OMP_IDLE ||
           metric < METRIC_LATE_SENDER;
}

static void append_terms(GString *text, const struct analysis *analysis, enum term parent)
{
    for (enum term term = 0; term < TERM_COUNT; term++) {
        if (terms[term].parent != parent || !is_measured(analysis, term))
            continue;
        open_metric(
            text, term,
            &(struct metric_description){terms[term].name, class_of(term), terms[term].words});
        append_terms(text, analysis, term);
        append(text, "</metric>");
    }
}

static void append_region(GString *text, uint32_t id, struct cube_region region)
{
    g_autofree char *file = printable(region.file);
    append(text, "<region id=\"%u\" mod=\"%s\" begin=\"%d\" end=\"-1\">", id, file,
           region.line ? (int)region.line : -1);
    append_element(text, "name", region.name);
    append_element(text, "mangled_name", region.linkage);
    append_element(text, "paradigm", region.paradigm);
    append_element(text, "role", region.role);
    append_element(text, "url", "");
    append_element(text, "descr", region.description);
    append(text, "</region>");
}

/* As Score-P has it, the root is named after the program. */
static void append_program(GString *text, const struct cube_layout *layout)
{
    const struct run *run = layout->analysis->run;
    g_autofree uint32_t *numbers = g_new0(uint32_t, run->tree.regions->len);
    uint32_t count = 0;
    append_region(text, count++,
                  region_for_cube(&(struct region){
                      .type = TYPE_TOOL, .name = run->program, .linkage = "", .file = ""}));
    FOR_EACH (const struct node, node, layout->paths)
        if (node->parent && !numbers[node->region->id])
            append_region(text, numbers[node->region->id] = count++, region_for_cube(node->region));
    uint32_t open = 0;
    FOR_EACH (const struct node, node, layout->paths) {
        for (; open > node->depth; open--)
            append(text, "</cnode>");
        append(text, "<cnode id=\"%u\" calleeId=\"%u\">", layout->places[node->id],
               node->parent ? numbers[node->region->id] : 0);
        open++;
    }
    for (; open > 0; open--)
        append(text, "</cnode>");
}

static void append_rank(GString *text, const struct cube_layout *layout, uint32_t rank)
{
    append(text,
           "<locationgroup Id=\"%u\">\n<name>MPI Rank "
           "%u</name>\n<rank>%u</rank>\n<type>process</type>",
           rank, rank, rank);
    for (uint32_t column = layout->columns[rank]; column < layout->columns[rank + 1]; column++) {
        uint32_t thread = column - layout->columns[rank];
        g_autofree char *name =
            thread ? g_strdup_printf("Thread %u", thread) : g_strdup("Master thread");
        append(text,
               "<location "
               "Id=\"%u\">\n<name>%s</name>\n<rank>%u</rank>\n<type>thread</type>\n</location>",
               column, name, thread);
    }
    append(text, "</locationgroup>");
}

/* Ranks and columns must come in order, so a host comes again wherever another's ranks interrupt.
 */
static void append_system(GString *text, const struct cube_layout *layout)
{
    const struct run *run = layout->analysis->run;
    append(text, "<systemtreenode Id=\"0\">\n<name>machine</name>\n<class>machine</class>");
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < run->rank_count; rank++) {
        if (!rank || run_host_of(run, rank) != run_host_of(run, rank - 1)) {
            g_autofree char *name = g_strconcat("node ", run_host_name(run, rank), NULL);
            append(text, "<systemtreenode Id=\"%u\">", ++count);
            append_element(text, "name", name);
            append_element(text, "class", "node");
        }
        append_rank(text, layout, rank);
        if (rank + 1 == run->rank_count || run_host_of(run, rank + 1) != run_host_of(run, rank))
            append(text, "</systemtreenode>");
    }
    append(text, "</systemtreenode>\n<topologies>\n</topologies>");
}

GString *cube_anchor_text(const struct cube_layout *layout)
{
    const struct analysis *analysis = layout->analysis;
    const struct run *run = analysis->run;
    GString *text = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\n");
    append(text, "<cube version=\"4.4\">");
    append(text, "<attr key=\"" KEY_CREATOR "\" value=\"" CREATOR_PREFIX VERSION "\"/>");
    append(text, "<attr key=\"" KEY_VERSION "\" value=\"%d\"/>", CUBE_FORMAT_VERSION);
    append(text, "<attr key=\"CUBE_CT_AGGR\" value=\"SUM\"/>");
    g_autofree char *window = run_window_text(run);
    if (*window)
        append(text, "<attr key=\"" KEY_WINDOW "\" value=\"%s\"/>", window);
    append_attribute(text, KEY_CROWDED, lacks_cores(analysis));
    append_attribute(text, KEY_INCOMPLETE, !run->is_complete);
    append_attribute(text, KEY_LACKS_WAITS,
                     run_has_waits(run) && !analysis_has_whole_trace(analysis));
    append(text, "<doc>\n<mirrors>\n</mirrors>\n</doc>\n<metrics>");
    append_terms(text, analysis, TERM_NONE);
    for (uint32_t metric = METRIC_COUNT; metric < run->metrics->len; metric++) {
        open_metric(text, cube_id_of_counter(metric), run_metric(run, metric));
        append(text, "</metric>");
    }
    append(text, "</metrics>\n<program>");
    append_program(text, layout);
    append(text, "</program>\n<system>");
    append_system(text, layout);
    append(text, "</system>\n</cube>");
    return text;
}
