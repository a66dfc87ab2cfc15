#include "runtime/mpi/fortran.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static uintptr_t bindings_start;
static uintptr_t bindings_size;

static int visit(struct dl_phdr_info *object, size_t size, void *unused)
{
    if (!strstr(object->dlpi_name, "libmpi_mpifh"))
        return 0;
    for (int index = 0; index < object->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            bindings_start = object->dlpi_addr + segment->p_vaddr;
            STORE(bindings_size, segment->p_memsz);
        }
    }
    return 1;
}

void fortran_find_bindings(void)
{
    if (!LOAD(bindings_size))
        dl_iterate_phdr(visit, NULL);
}

RARE bool fortran_calls_for_itself(struct thread *thread, enum mpi_function function,
                                   uintptr_t caller)
{
    if (LIKELY(caller - bindings_start >= bindings_size))
        return false;
    /* The thread's table remembers the answer, as a region that is off or not. */
    static struct region answers[2] = {{.is_off = false}, {.is_off = true}};
    const struct region *known = paths_find(&thread->paths, NULL, caller)->region;
    if (known)
        return known->is_off;
    Dl_info binding;
    const char *name = mpi_descriptions[function].profiling_name + strlen("PMPI_");
    bool is_own = !dladdr((void *)caller, &binding) || !binding.dli_sname ||
                  !strcasestr(binding.dli_sname, name);
    paths_add(&thread->paths, (struct path){.key = caller, .region = &answers[is_own]});
    return is_own;
}
