#include "runtime/mpi/origins.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "runtime/core/modules.h"
#include "runtime/core/shelter.h"

enum origin { ORIGIN_UNKNOWN, ORIGIN_PROGRAM, ORIGIN_LIBRARY, ORIGIN_COMPONENT };

THREAD_LOCAL uintptr_t plain_caller;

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

static enum origin judge_binding(uintptr_t caller, const char *name)
{
    Dl_info binding;
    return dladdr((void *)caller, &binding) && binding.dli_sname &&
                   strcasestr(binding.dli_sname, name)
               ? ORIGIN_PROGRAM
               : ORIGIN_LIBRARY;
}

static enum origin judge_module(uintptr_t caller, const char *unused)
{
    static const struct {
        const char *prefix;
        enum origin origin;
    } modules[] = {{"libmpi.so", ORIGIN_LIBRARY},
                   {SONAME, ORIGIN_LIBRARY}, /* where a call that libmpi ends in returns to */
                   {"mca_", ORIGIN_COMPONENT},
                   {"libmca_", ORIGIN_COMPONENT}};
    const struct module *module = module_find(caller).module;
    const char *name = module ? file_name(module->record->path) : "";
    for (size_t index = 0; index < LENGTH(modules); index++)
        if (strncmp(name, modules[index].prefix, strlen(modules[index].prefix)) == 0)
            return modules[index].origin;
    return ORIGIN_PROGRAM;
}

/* The thread's table remembers each judge's answers. */
static enum origin ask(struct thread *thread, enum origin (*judge)(uintptr_t, const char *),
                       uintptr_t caller, const char *name)
{
    const struct node_record *qualifier = (const void *)judge;
    enum origin origin = paths_find(&thread->paths, qualifier, caller)->number;
    if (origin == ORIGIN_UNKNOWN) {
        origin = SHELTERED(*judge, caller, name);
        paths_add(&thread->paths, (struct path){caller, qualifier, .number = origin});
    }
    return origin;
}

RARE bool fortran_calls_for_itself(struct thread *thread, enum mpi_function function,
                                   uintptr_t caller)
{
    return UNLIKELY(caller - bindings_start < bindings_size) &&
           ask(thread, judge_binding, caller,
               mpi_descriptions[function].profiling_name + strlen("PMPI_")) != ORIGIN_PROGRAM;
}

/* A callback that ends in its call seems to be libmpi, but for the name that it used. */
RARE bool mpi_calls_for_itself(struct thread *thread, uintptr_t caller)
{
    enum origin origin = ask(thread, judge_module, caller, NULL);
    bool is_plain = EXCHANGE(plain_caller, 0) == caller;
    return origin == ORIGIN_COMPONENT || (origin == ORIGIN_LIBRARY && !is_plain);
}
