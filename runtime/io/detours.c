#include "runtime/io/detours.h"

#include <string.h>

#include "runtime/core/dynamic.h"
#include "runtime/core/imports.h"
#include "runtime/system/sys.h"

struct plan {
    struct detour *detours;
    size_t count;
    size_t needed;
    int memory;
};

static const struct link_map *only_owner(const char *name)
{
    const struct link_map *owner = NULL;
    for (const struct link_map *object = dynamic_first(); object; object = object->l_next)
        if (dynamic_entry(object, name)) {
            if (owner)
                return NULL;
            owner = object;
        }
    return owner;
}

/* Any other slot may give the function's address to the program. This one may be read-only. */
static void redirect(const struct import *import, void *data)
{
    const struct plan *plan = data;
    for (size_t index = 0; import->is_for_calls && index < plan->count; index++) {
        const struct detour *detour = &plan->detours[index];
        if (detour->real && detour->wrapper && strcmp(import->name, detour->name) == 0)
            SYS(pwrite64, plan->memory, &detour->wrapper, sizeof detour->wrapper, import->slot);
    }
}

static int install_under_lock(struct dl_phdr_info *unused, size_t size, void *data)
{
    struct plan *plan = data;
    const struct link_map *library = only_owner(plan->detours[0].name);
    for (size_t index = 0; index < plan->count; index++) {
        struct detour *detour = &plan->detours[index];
        if (library && only_owner(detour->name) == library)
            STORE(detour->real, dynamic_symbol(library, detour->name));
        else if (index < plan->needed)
            return 1;
    }
    plan->memory = sys_open("/proc/self/mem", O_RDWR);
    for (const struct link_map *object = dynamic_first(); object; object = object->l_next)
        if (object != library && plan->memory >= 0 &&
            dynamic_needs(object, file_name(library->l_name)))
            imports_visit(object, redirect, plan);
    sys_close(plan->memory);
    return 1;
}

void detours_install(struct detour *detours, size_t count, size_t needed)
{
    dl_iterate_phdr(install_under_lock, &(struct plan){detours, count, needed});
}
