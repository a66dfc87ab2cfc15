/* A host's calls for a GPU: what each refers to, and the memory that they allocate. */
#pragma once

#include "analyzer/read/reader.h"

/* These three are for the call on top. A call may have attributes at both ends. */
void gpu_calls_enter(struct reader *reader);
void gpu_calls_take(struct reader *reader, const OTF2_AttributeList *attributes);
void gpu_calls_leave(struct reader *reader);

void gpu_calls_end_rank(struct reader *reader);

/* Of any unsigned type; NO_REFERENCE if it is not there. */
uint64_t gpu_attribute(const struct trace *trace, const OTF2_AttributeList *attributes, int which);

static inline bool frame_is_gpu_call(const struct frame *frame)
{
    return frame->region && frame->region->type == TYPE_GPU;
}
