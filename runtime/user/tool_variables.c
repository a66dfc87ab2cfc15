/*
 * NVTX and Kokkos load the tool that a variable names. Where the user has named none, getenv
 * answers them with the runtime. Setting the variables would not do: children would inherit them,
 * and Kokkos warns of one that is not right for its version, which is known only when it asks.
 */
#include "runtime/user/tool_variables.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/dynamic.h"
#include "runtime/core/interpose.h"
#include "runtime/core/objects.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/gpu/cuda.h"
#include "runtime/gpu/session.h"
#include "runtime/user/kokkos.h"

/* Only a Kokkos that can load a tool has this message. */
#define KOKKOS_LOADER_MARK "Unable to load KokkosP library"

struct text_search {
    uintptr_t address; /* within the object to search */
    const char *text;
    bool is_found;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
    struct text_search *search = data;
    const ElfW(Phdr) *first = object->dlpi_phdr;
    const ElfW(Phdr) *end = first + object->dlpi_phnum;
    bool is_meant = false;
    for (const ElfW(Phdr) *segment = first; segment < end; segment++)
        is_meant |= segment->p_type == PT_LOAD &&
                    search->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    /* Backwards, since constants follow the code, which then need not be read from the disk. */
    for (const ElfW(Phdr) *segment = end; is_meant && !search->is_found && segment-- > first;)
        search->is_found = segment->p_type == PT_LOAD &&
                           (segment->p_flags & (PF_R | PF_W)) == PF_R &&
                           memmem((const void *)(object->dlpi_addr + segment->p_vaddr),
                                  segment->p_filesz, search->text, strlen(search->text));
    return is_meant;
}

static bool object_has_text(uintptr_t address, const char *text)
{
    struct text_search search = {address, text};
    dl_iterate_phdr(search_object, &search);
    return search.is_found;
}

static const struct link_map *object_at(uintptr_t address)
{
    struct object object;
    return object_find(address, &object) ? object.map : NULL;
}

/*
 * Before 3.7 Kokkos has only the old variable, and stops if that differs from a tool that the
 * program names in its source. So it gets no answer, and the callbacks are set for it.
 */
static RARE bool kokkos_takes(bool is_old_variable, uintptr_t caller)
{
    const struct link_map *kokkos = SHELTERED(object_at, caller);
    if (!kokkos || REAL(getenv)(KOKKOS_VARIABLE) || REAL(getenv)(OLD_KOKKOS_VARIABLE) ||
        kokkos_has_callbacks(kokkos))
        return false;
    if (!is_old_variable)
        return SHELTERED(object_has_text, caller, KOKKOS_LOADER_MARK);
    if (!SHELTERED(object_has_text, caller, KOKKOS_VARIABLE))
        kokkos_set_callbacks(kokkos);
    return false;
}

/* Another library's ifunc resolver may ask before then, when libc has no environment either. */
static bool is_relocated(void)
{
    static const volatile void *const volatile self = &self;
    return self == &self;
}

EXPORT char *getenv(const char *name)
{
    if (UNLIKELY(!is_relocated()))
        return NULL;
    char *value = REAL(getenv)(name);
    if (value || LOAD(process.phase) == PHASE_ENDED)
        return value;
    bool is_old_variable = strcmp(name, OLD_KOKKOS_VARIABLE) == 0;
    bool is_answered = is_old_variable || strcmp(name, KOKKOS_VARIABLE) == 0
                           ? kokkos_takes(is_old_variable, (uintptr_t)__builtin_return_address(0))
                           : strcmp(name, NVTX_VARIABLE) == 0;
    is_answered |= strcmp(name, CUDA_VARIABLE) == 0 && gpu_is_wanted();
    return is_answered ? dynamic_self()->l_name : NULL;
}
