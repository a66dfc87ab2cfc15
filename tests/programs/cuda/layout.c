/* Compiles only if all that the runtime declares of CUPTI is as in NVIDIA's headers. */
#ifdef REAL_HEADERS
#include <cupti.h>

#include "runtime/gpu/cupti_abi.h"

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours)
#define SAME_MEMBER(ours, member, theirs, their_member)                  \
    SAME(offsetof(struct ours, member), offsetof(theirs, their_member)); \
    SAME(sizeof(((struct ours *)0)->member), sizeof(((theirs *)0)->their_member))
#define SAME_WORK(ours, theirs)                          \
    SAME_MEMBER(ours, kind, theirs, kind);               \
    SAME_MEMBER(ours, span.start, theirs, start);        \
    SAME_MEMBER(ours, span.end, theirs, end);            \
    SAME_MEMBER(ours, place.device, theirs, deviceId);   \
    SAME_MEMBER(ours, place.context, theirs, contextId); \
    SAME_MEMBER(ours, place.stream, theirs, streamId);   \
    _Static_assert(sizeof(theirs) <= CUPTI_MOST_RECORD_BYTES, #theirs)
#define SAME_KERNEL(theirs)                                        \
    SAME_WORK(cupti_kernel, theirs);                               \
    SAME_MEMBER(cupti_kernel, correlation, theirs, correlationId); \
    SAME_MEMBER(cupti_kernel, name, theirs, name)
#define SAME_TRANSFER(theirs, our_correlation)         \
    SAME_WORK(cupti_transfer, theirs);                 \
    SAME_MEMBER(cupti_transfer, bytes, theirs, bytes); \
    SAME_MEMBER(cupti_transfer, our_correlation, theirs, correlationId)
#define SAME_COPY(theirs)                                     \
    SAME_TRANSFER(theirs, correlation);                       \
    SAME_MEMBER(cupti_transfer, copy_kind, theirs, copyKind); \
    SAME_MEMBER(cupti_transfer, runtime_correlation, theirs, runtimeCorrelationId)

SAME(CUPTI_OK, CUPTI_SUCCESS);
SAME(CUPTI_AT_END, CUPTI_ERROR_MAX_LIMIT_REACHED);
SAME(CUPTI_HELD, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
SAME(CUPTI_DRIVER, CUPTI_CB_DOMAIN_DRIVER_API);
SAME(CUPTI_RUNTIME, CUPTI_CB_DOMAIN_RUNTIME_API);
SAME(CUPTI_RESOURCE, CUPTI_CB_DOMAIN_RESOURCE);
SAME(CUPTI_STATE, CUPTI_CB_DOMAIN_STATE);
SAME(CUPTI_CONTEXT_ENDS, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
SAME(CUPTI_GIVES_UP, CUPTI_CBID_STATE_FATAL_ERROR);
SAME(CUPTI_AT_ENTRY, CUPTI_API_ENTER);
SAME(CUPTI_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
SAME(CUPTI_COPY, CUPTI_ACTIVITY_KIND_MEMCPY);
SAME(CUPTI_SET, CUPTI_ACTIVITY_KIND_MEMSET);
SAME(CUPTI_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
SAME(CUPTI_PEER_COPY, CUPTI_ACTIVITY_KIND_MEMCPY2);
SAME(CUPTI_HOST_TO_DEVICE, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD);
SAME(CUPTI_DEVICE_TO_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH);
SAME(CUPTI_HOST_TO_ARRAY, CUPTI_ACTIVITY_MEMCPY_KIND_HTOA);
SAME(CUPTI_ARRAY_TO_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH);
SAME(CUPTI_HOST_TO_HOST, CUPTI_ACTIVITY_MEMCPY_KIND_HTOH);
SAME(CUDA_LEGACY_STREAM, CU_STREAM_LEGACY);
SAME(CUDA_THREADS_STREAM, CU_STREAM_PER_THREAD);

SAME_MEMBER(cupti_call, site, CUpti_CallbackData, callbackSite);
SAME_MEMBER(cupti_call, arguments, CUpti_CallbackData, functionParams);
SAME_MEMBER(cupti_call, result, CUpti_CallbackData, functionReturnValue);
SAME_MEMBER(cupti_call, context, CUpti_CallbackData, context);
SAME_MEMBER(cupti_call, context_number, CUpti_CallbackData, contextUid);
SAME_MEMBER(cupti_call, correlation, CUpti_CallbackData, correlationId);
SAME_MEMBER(cupti_resource, context, CUpti_ResourceData, context);

/* Those of CUDA 12, and of 13. */
SAME_KERNEL(CUpti_ActivityKernel9);
SAME_KERNEL(CUpti_ActivityKernel10);
SAME_COPY(CUpti_ActivityMemcpy5);
SAME_COPY(CUpti_ActivityMemcpy6);
SAME_TRANSFER(CUpti_ActivityMemset4, correlation);
SAME_TRANSFER(CUpti_ActivityMemcpyPtoP4, peer_correlation);
SAME_MEMBER(cupti_transfer, copy_kind, CUpti_ActivityMemcpyPtoP4, copyKind);

#define X(function, what, member, place)                                    \
    SAME((place) * sizeof(uintptr_t), offsetof(function##_params, member)); \
    SAME(sizeof(uintptr_t), sizeof(((function##_params *)0)->member));
CUDA_ARGUMENTS(X)
#undef X

#define X(name, parameters) SAME(sizeof(&name), sizeof(void *));
CUPTI_FUNCTIONS(X)
CUDA_DRIVER_FUNCTIONS(X)
#undef X
#endif
