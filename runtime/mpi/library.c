#include "runtime/mpi/library.h"

#include <dlfcn.h>
#include <otf2/OTF2_Definitions.h>
#include <string.h>

#include "runtime/core/interpose.h"
#include "runtime/core/modules.h"
#include "runtime/core/notice.h"
#include "runtime/core/process.h"

_Static_assert((int)FUNCTION_COUNT <= (int)MAX_MPI_FUNCTIONS, "the verdicts have no room");

struct mpi mpi;

const struct mpi_description mpi_descriptions[FUNCTION_COUNT] = {
#define X(name, role, is_kept, is_internal) \
    {"PMPI_" #name, OTF2_REGION_ROLE_##role, is_kept, is_internal},
    MPI_FUNCTIONS(X)
#undef X
};

static int no_such_function(void)
{
    return MPI_ERR_UNSUPPORTED_OPERATION;
}

RARE void *mpi_resolve(enum mpi_function function)
{
    const char *name = mpi_descriptions[function].profiling_name;
    void *real = interpose_next(name);
    void *layer = interpose_next(name + 1);
    mpi.layers[function] = layer == real ? NULL : layer;
    STORE(mpi.real[function], real ? real : (void *)no_such_function);
    return mpi.real[function];
}

THREAD_LOCAL struct named_type last_named_type;

RARE uint64_t mpi_type_bytes(MPI_Datatype type)
{
    MPI_Count size = 0;
    int unused, combiner;
    REAL_MPI(Type_size_x)(type, &size);
    REAL_MPI(Type_get_envelope)(type, &unused, &unused, &unused, &combiner);
    uint64_t bytes = size > 0 ? size : 0;
    if (combiner == MPI_COMBINER_NAMED) {
        STORE(last_named_type.handle, NULL);
        STORE(last_named_type.bytes, bytes);
        STORE(last_named_type.handle, type);
    }
    return bytes;
}

/* The program may hold its own copy of such an object, which is then the one that counts. */
static void find_handles(void)
{
    mpi.world = interpose_first("ompi_mpi_comm_world");
    mpi.self = interpose_first("ompi_mpi_comm_self");
    mpi.comm_null = interpose_first("ompi_mpi_comm_null");
    mpi.request_null = interpose_first("ompi_request_null");
    mpi.no_op = interpose_first("ompi_mpi_op_no_op");
    if (mpi.world)
        return;
    Dl_info library = {.dli_fname = "another MPI library"};
    dladdr(interpose_next("PMPI_Init"), &library);
    process_set_flag(PROCESS_MPI_BYPASSED);
    notice("mpi",
           "this program uses %s, but Waitline was built for Open MPI %d.%d; MPI calls are not "
           "recorded",
           file_name(library.dli_fname), OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION);
}

bool mpi_is_supported(void)
{
    static bool has_looked;
    if (!LOAD(has_looked))
        find_handles();
    STORE(has_looked, true);
    return mpi.world != NULL;
}

void mpi_check_reachable(void)
{
    /* Within this library the name means our own wrapper, wherever the library stands. */
    if (!module_loaded("libmpi.so") || interpose_first("PMPI_Init") == (void *)PMPI_Init)
        return;
    process_set_flag(PROCESS_MPI_BYPASSED);
    notice("mpi", "MPI was loaded ahead of Waitline, so MPI calls are not recorded. Link the "
                  "program itself with `waitline`, or start it with `waitline run`");
}
