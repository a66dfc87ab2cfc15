/*
 * What a vendor's part gives to the recording of GPUs, and what it reports to it. Nothing else in
 * this folder knows a vendor, apart from the files that are named after one.
 */
#pragma once

#include "runtime/format/gpu_records.h"
#include "runtime/sampling/unwind.h"

enum gpu_role {
    GPU_ROLE_PLAIN, /* its time is all that is recorded */
    GPU_ROLE_LAUNCH,
    GPU_ROLE_ORDER, /* it records an event, or makes a stream or the host wait */
    GPU_ROLE_QUERY,
    GPU_ROLE_ALLOCATE,
    GPU_ROLE_FREE,
    GPU_ROLE_BEGIN_CAPTURE,
    GPU_ROLE_END_CAPTURE,
};

/* A function of the vendor's API. It lives as long as the process. */
struct gpu_function {
    char name[48];
    uint8_t role;
    bool marks_event;      /* it records its event, and does not wait for it */
    bool may_be_linked_in; /* its code may lie in the program's own file */
    struct region *region; /* is filled in at its first call */
};

/* What a call has done. Handles that it does not take are 0. */
struct gpu_outcome {
    bool has_succeeded;
    bool has_stream_number;
    uint32_t stream_number; /* these two as in its work */
    uint32_t context;
    uintptr_t stream; /* not 0 for a default stream either */
    uintptr_t event;
    uintptr_t address;
    uint64_t bytes;
    uintptr_t owner; /* with which the allocation goes */
};

/* A kernel or a copy that has ended. */
struct gpu_work {
    enum gpu_work_kind kind;
    uint32_t device;
    uint32_t context;
    uint32_t stream_number;
    uint32_t launch;
    const char *name;  /* of a kernel */
    uint64_t start_ns; /* these two on CLOCK_MONOTONIC_RAW */
    uint64_t end_ns;
    uint64_t bytes;
};

struct gpu_vendor {
    const char *name;

    /* Starts the reports. Unless it returns GPU_RECORDED, it has called gpu_note_problem. */
    enum gpu_state (*attach)(void);

    /* These three are called on one thread, the runtime's own. */
    void (*drain)(bool is_last);
    void (*detach)(void);
    void (*describe)(uint32_t device, struct gpu_device *identity);

    /* In the shelter. */
    uint32_t (*count_node_gpus)(void);

    /* In the shelter: how many innermost frames are the vendor's, while it reports a call. */
    size_t (*count_own_frames)(const struct gpu_function *function,
                               const struct stack_frame *frames, size_t count);
};

/* The process has begun to use this vendor's GPUs. It is in session.c, like the next two. */
void gpu_announce(const struct gpu_vendor *vendor);

/* Tells the user, and the experiment. Returns the state. */
enum gpu_state gpu_note_problem(enum gpu_state state, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void gpu_note_dropped(uint64_t count);

/*
 * On the calling thread, for nested calls too. `launch` is also that of the call's work. The
 * outcome is needed only if the call is the one that is open. These are in calls.c.
 */
void gpu_call_begin(struct gpu_function *function, uint32_t launch, uintptr_t position);
bool gpu_call_is_open(const struct gpu_function *function, uint32_t launch);
void gpu_call_end(const struct gpu_outcome *outcome, uintptr_t position);

/* On any thread, and in any order. It is in work.c. */
void gpu_work_add(const struct gpu_work *all, size_t count);

/* All that this owner has allocated is gone. It is in allocations.c. */
void gpu_owner_end(uintptr_t owner);
