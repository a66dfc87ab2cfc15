#include "analyzer/present/perfetto.h"

#include <stdlib.h>

#include "analyzer/present/json_values.h"

void perfetto_init(struct perfetto *perfetto, FILE *out)
{
    *perfetto = (struct perfetto){out, g_hash_table_new_full(NULL, NULL, NULL, free), 0};
}

/* Perfetto keeps the ids 0 for the kernel, so all are one more. */
static void begin_event(struct perfetto *perfetto, char phase, uint32_t rank, uint32_t thread)
{
    fprintf(perfetto->out, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,",
            perfetto->events++ ? "," : "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", phase,
            rank + 1, thread + 1);
}

static char *quoted(const char *text)
{
    json_auto_t *string = json_string(text);
    return json_dumps(string, JSON_ENCODE_ANY);
}

void perfetto_add_visit(const struct visit *visit, void *data)
{
    static const char *const categories[] = {
        [TYPE_USER] = "user", [TYPE_MPI] = "MPI",   [TYPE_OMP] = "OpenMP",
        [TYPE_IO] = "I/O",    [TYPE_TOOL] = "tool", [TYPE_GPU] = "GPU"};
    struct perfetto *perfetto = data;
    const struct region *region = visit->node->region;
    char *name = g_hash_table_lookup(perfetto->names, region);
    if (!name)
        g_hash_table_insert(perfetto->names, (void *)region, name = quoted(region->name));
    begin_event(perfetto, 'X', visit->rank, visit->thread);
    fprintf(perfetto->out, "\"ts\":%.3f,\"dur\":%.3f,\"cat\":\"%s\",\"name\":%s}",
            (double)visit->start / 1e3, (double)(visit->end - visit->start) / 1e3,
            node_is_gpu_work(visit->node) ? node_is_kernel(visit->node) ? "kernel" : "copy"
                                          : categories[region->type],
            name);
}

static void add_flow_end(struct perfetto *perfetto, char phase, const struct location *row,
                         int64_t ns, size_t id)
{
    begin_event(perfetto, phase, row->rank, row->thread);
    fprintf(perfetto->out,
            "\"ts\":%.3f,\"id\":%zu,\"cat\":\"message\",\"name\":\"message\",\"bp\":\"e\"}",
            (double)ns / 1e3, id);
}

void perfetto_finish(struct perfetto *perfetto, const struct excerpt *excerpt)
{
    g_hash_table_unref(perfetto->names);
    if (!excerpt)
        return;
    const struct location *rows = trace_location(excerpt->run->trace, 0);
    FOR_EACH_IN (const uint32_t, location, excerpt->locations) {
        const struct location *row = &rows[*location];
        begin_event(perfetto, 'M', row->rank, row->thread);
        fprintf(perfetto->out, "\"name\":\"process_name\",\"args\":{\"name\":\"rank %u\"}}",
                row->rank);
        begin_event(perfetto, 'M', row->rank, row->thread);
        const struct stream *stream = run_stream(excerpt->run, row->rank, row->thread);
        g_autofree char *thread = g_strdup_printf("thread %u", row->thread);
        g_autofree char *name = quoted(stream ? stream->name : thread);
        fprintf(perfetto->out, "\"name\":\"thread_name\",\"args\":{\"name\":%s}}", name);
    }
    /* A flow is tied to the calls that enclose its ends. */
    size_t id = 0;
    FOR_EACH_IN (const struct arrow, arrow, excerpt->arrows) {
        add_flow_end(perfetto, 's', &rows[arrow->sender], arrow->sent, ++id);
        add_flow_end(perfetto, 'f', &rows[arrow->receiver], MAX(arrow->received - 1, arrow->sent),
                     id);
    }
    fputs(perfetto->events ? "\n]}\n" : "{\"traceEvents\":[]}\n", perfetto->out);
}
