#include "analyzer/match/gpu_queues.h"

void gpu_queues_init(struct gpu_queues *queues, const struct matching_job *job, uint32_t rank)
{
    *queues =
        (struct gpu_queues){job, rank, LIST_OF(gpu_call), LIST_OF(gpu_work), LIST_OF(gpu_queue)};
    struct merge merge;
    for (merge_init(&merge, job->draft->gpu_items, rank, READ_LAST_TIME); merge.record;
         merge_advance(&merge)) {
        const struct gpu_item *record = (const void *)merge.record;
        if (record->head.group == GPU_CALLS_GROUP)
            g_array_append_vals(queues->calls, &(struct gpu_call){*record}, 1);
        else
            g_array_append_vals(queues->works, &(struct gpu_work){*record}, 1);
    }
    merge_deinit(&merge);
    const struct trace *trace = job->run->trace;
    unsigned index = 0;
    queues->first_location = trace_first_stream(trace, rank);
    for (uint32_t location = queues->first_location;
         queues->works->len && location < trace->first_locations[rank + 1]; location++) {
        struct gpu_work *works = (struct gpu_work *)queues->works->data;
        const struct stream *stream =
            run_stream(job->run, rank, trace_location(trace, location)->thread);
        struct gpu_queue queue = {stream ? stream->family : NO_ID, works + index};
        while (index < queues->works->len && works[index].record.stream == location)
            index++;
        queue.end = works + index;
        g_array_append_val(queues->queues, queue);
    }
}

void gpu_queues_deinit(struct gpu_queues *queues)
{
    g_array_unref(queues->calls);
    g_array_unref(queues->works);
    g_array_unref(queues->queues);
}

struct gpu_work *gpu_queue_from(const struct gpu_queue *queue, int64_t time)
{
    struct gpu_work *low = queue->first;
    for (struct gpu_work *high = queue->end; low < high;) {
        struct gpu_work *middle = low + (high - low) / 2;
        if (middle->launched < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
