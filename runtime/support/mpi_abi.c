#include "runtime/support/mpi_abi.h"

static const struct mpi_abi open_mpi = {
    .family = MPI_FAMILY_OPEN_MPI,
    .handle_mask = UINTPTR_MAX,
    .status_bytes = 24,
    .in_place = 1,
    .any_source = -1,
    .proc_null = -2,
    .root = -4,
    .class_mask = -1,
    .truncated = 15,
    .in_status = 18,
    .pending = 19,
    .unsupported = 52,
    .thread_funneled = 1,
    .thread_multiple = 3,
    .combiner_named = 0,
    .cartesian = 1,
    .graph = 2,
    .exclusive_lock = 1,
};

/* MPICH puts details above the class, and marks the program's own codes with the high bit here. */
enum { MPICH_CLASS_MASK = 0x4000007f };

static const struct mpi_abi mpich = {.family = MPI_FAMILY_MPICH,
                                     .handle_mask = UINT32_MAX,
                                     .status_bytes = 20,
                                     .source_index = 2,
                                     .status_ignore = 1,
                                     .in_place = UINTPTR_MAX,
                                     .any_source = -2,
                                     .proc_null = -1,
                                     .root = -3,
                                     .class_mask = MPICH_CLASS_MASK,
                                     .truncated = 14,
                                     .in_status = 17,
                                     .pending = 18,
                                     .unsupported = 44,
                                     .thread_funneled = 1,
                                     .thread_multiple = 3,
                                     .combiner_named = 1,
                                     .cartesian = 2,
                                     .graph = 1,
                                     .exclusive_lock = 234,
#define X(name, object, value, standard_value) .name = (value),
                                     MPI_HANDLES(X)
#undef X
};

static const struct mpi_abi standard = {.family = MPI_FAMILY_STANDARD,
                                        .handle_mask = UINTPTR_MAX,
                                        .status_bytes = 32,
                                        .in_place = 1,
                                        .any_source = -1,
                                        .proc_null = -3,
                                        .root = -4,
                                        .class_mask = MPICH_CLASS_MASK,
                                        .truncated = 15,
                                        .in_status = 19,
                                        .pending = 18,
                                        .unsupported = 55,
                                        .thread_funneled = 1024,
                                        .thread_multiple = 4096,
                                        .combiner_named = 101,
                                        .cartesian = 211,
                                        .graph = 212,
                                        .exclusive_lock = 301,
#define X(name, object, mpich_value, value) .name = (value),
                                        MPI_HANDLES(X)
#undef X
};

static bool is_standard(void *get_version)
{
    int major = -1;
    int minor = -1;
    if (get_version)
        ((int (*)(int *, int *))get_version)(&major, &minor);
    return major == 1;
}

bool mpi_abi_find(struct mpi_abi *abi, void *(*own)(const char *), void *(*visible)(const char *))
{
    /* MPICH's mpi.h defines MPI_DUP_FN as this function, so all of its family export it. */
    if (own("MPIR_Dup_fn")) {
        *abi = mpich;
    } else if (is_standard(own("PMPI_Abi_get_version"))) {
        *abi = standard;
    } else if (own("ompi_mpi_comm_world")) {
        *abi = open_mpi;
#define X(name, object, ...) abi->name = (mpi_handle)visible(object);
        MPI_HANDLES(X)
#undef X
    } else {
        return false;
    }
    return true;
}
