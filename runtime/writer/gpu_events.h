/* A rank's GPUs in its OTF2 events: the streams' own, and the attributes of the host's calls. */
#pragma once

#include <otf2/otf2.h>

#include "runtime/format/gpu_records.h"
#include "runtime/writer/archive.h"
#include "runtime/writer/chunks.h"
#include "runtime/writer/summary.h"

typedef struct gpu_trace GpuTrace;

/* Gives the totals their ticks. */
void gpu_close_profile(struct summary *summary);

/* Writes the streams' events, and adds a record for each location. Returns what the calls need. */
struct gpu_trace *gpu_trace_write(struct summary *summary, const struct chunks *chunks,
                                  OTF2_Archive *archive);
void gpu_trace_destroy(struct gpu_trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuTrace, gpu_trace_destroy)

/* For the Leave that follows a GPU_LAUNCH or GPU_CALL event. The list is the trace's. */
OTF2_AttributeList *gpu_trace_attributes(struct gpu_trace *trace, const struct event *event);

/* The location of the rank's RECORD_GPU_LOCATION with this index. */
static inline uint64_t gpu_location_id(const struct summary *summary, uint32_t index)
{
    return location_id(summary->process->rank, summary->records[RECORD_THREAD]->len + index);
}

/* The rank's own id of the window on which its copies stand. */
static inline uint32_t gpu_window_id(const struct summary *summary)
{
    return summary_id_limit(summary, RECORD_WINDOW);
}
