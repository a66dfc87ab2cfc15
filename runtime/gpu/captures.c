#include "runtime/gpu/captures.h"

#include "runtime/core/lock.h"
#include "runtime/core/shelter.h"

static struct lock lock;
static struct table origins; /* by a captured stream or event: the stream on which that began */

static void end_capture(const void *origin)
{
    /* A removal may move a later entry into the slot. */
    for (size_t index = 0; origins.slots && index < origins.capacity; index++)
        while (origins.slots[index].value == origin)
            table_remove(&origins, origins.slots[index].key);
}

static bool follow_order(const struct gpu_function *function, const struct gpu_outcome *outcome)
{
    void *origin = table_get(&origins, outcome->stream);
    if (!outcome->event)
        return origin != NULL;
    if (function->marks_event && origin)
        table_set(&origins, outcome->event, origin);
    else if (function->marks_event && table_get(&origins, outcome->event))
        table_remove(&origins, outcome->event);
    else if (!origin && (origin = table_get(&origins, outcome->event)))
        table_set(&origins, outcome->stream, origin);
    return origin != NULL;
}

static bool follow(const struct gpu_function *function, const struct gpu_outcome *outcome)
{
    bool is_captured = true;
    lock_take(&lock);
    /* One that was spoilt ends with an error. */
    if (function->role == GPU_ROLE_END_CAPTURE)
        end_capture((void *)outcome->stream);
    else if (!outcome->has_succeeded)
        is_captured = false;
    else if (function->role == GPU_ROLE_BEGIN_CAPTURE)
        table_set(&origins, outcome->stream, (void *)outcome->stream);
    else
        is_captured = follow_order(function, outcome);
    lock_release(&lock);
    return is_captured;
}

bool gpu_captures_follow(const struct gpu_function *function, const struct gpu_outcome *outcome)
{
    return outcome->stream && (function->role == GPU_ROLE_BEGIN_CAPTURE || LOAD(origins.count)) &&
           SHELTERED(follow, function, outcome);
}
