/* Kokkos looks the exports up in the library that tool_variables.c names. */
#include "runtime/user/kokkos.h"

#include "runtime/core/dynamic.h"
#include "runtime/user/labels.h"
#include "runtime/user/named_ranges.h"

/* Their addresses are the series of annotation_push. */
static char kernels, regions;

/* Kokkos would else wait for the device around each kernel, and change what is measured. */
EXPORT void kokkosp_request_tool_settings(uint32_t count, bool *requires_global_fencing)
{
    if (count)
        *requires_global_fencing = false;
}

static void begin_kernel(const char *label, uint32_t device, uint64_t *id)
{
    *id = 0;
    annotation_push((uintptr_t)&kernels, (struct annotation){label, .flags = REGION_KERNEL}, HERE);
}

static void end_kernel(uint64_t id)
{
    annotation_pop((uintptr_t)&kernels, HERE);
}

#define KERNEL(kind)                                                                             \
    EXPORT __typeof__(begin_kernel) kokkosp_begin_##kind __attribute__((alias("begin_kernel"))); \
    EXPORT __typeof__(end_kernel) kokkosp_end_##kind __attribute__((alias("end_kernel")))

KERNEL(parallel_for);
KERNEL(parallel_reduce);
KERNEL(parallel_scan);

EXPORT void kokkosp_push_profile_region(const char *name)
{
    annotation_push((uintptr_t)&regions, (struct annotation){name}, HERE);
}

EXPORT void kokkosp_pop_profile_region(void)
{
    annotation_pop((uintptr_t)&regions, HERE);
}

EXPORT void kokkosp_create_profile_section(const char *name, uint32_t *id)
{
    const struct label *label = label_keep(name);
    *id = label ? label->number : 0;
}

EXPORT void kokkosp_start_profile_section(uint32_t id)
{
    const struct label *label = label_numbered(id);
    if (label)
        named_range_begin(NULL, (struct annotation){label->text}, HERE);
}

EXPORT void kokkosp_stop_profile_section(uint32_t id)
{
    const struct label *label = label_numbered(id);
    if (label)
        named_range_end(0, label->text, HERE);
}

bool kokkos_has_callbacks(const struct link_map *object)
{
    bool (*ask)(void) = dynamic_symbol(object, "_ZN6Kokkos5Tools20profileLibraryLoadedEv");
    return ask && ask();
}

#define SETTER(length, event, parameters) \
    "_ZN6Kokkos5Tools12Experimental" #length "set_" #event "_callbackEPFv" #parameters "E"

void kokkos_set_callbacks(const struct link_map *object)
{
    static const struct {
        const char *setter;
        void *callback;
    } events[] = {
        {SETTER(31, begin_parallel_for, PKcjPm), begin_kernel},
        {SETTER(34, begin_parallel_reduce, PKcjPm), begin_kernel},
        {SETTER(32, begin_parallel_scan, PKcjPm), begin_kernel},
        {SETTER(29, end_parallel_for, m), end_kernel},
        {SETTER(32, end_parallel_reduce, m), end_kernel},
        {SETTER(30, end_parallel_scan, m), end_kernel},
        {SETTER(24, push_region, PKc), kokkosp_push_profile_region},
        {SETTER(23, pop_region, v), kokkosp_pop_profile_region},
        {SETTER(35, create_profile_section, PKcPj), kokkosp_create_profile_section},
        {SETTER(34, start_profile_section, j), kokkosp_start_profile_section},
        {SETTER(33, stop_profile_section, j), kokkosp_stop_profile_section},
        {SETTER(34, request_tool_settings, jP25Kokkos_Tools_ToolSettings),
         kokkosp_request_tool_settings},
    };
    for (size_t index = 0; index < LENGTH(events); index++) {
        void (*set)(void *callback) = dynamic_symbol(object, events[index].setter);
        if (set)
            set(events[index].callback);
    }
}
