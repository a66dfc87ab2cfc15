/*
 * The binary interfaces of MPI libraries, as data. The runtime and the analyzer are compiled once,
 * with no mpi.h, and learn at run time which of these they face. It needs libc alone.
 *
 * All arguments of MPI's functions are integers or pointers, so each is passed as one word.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A pointer, or an int with zeros above it. MPI can store either into one that is 0. */
typedef uintptr_t mpi_handle;
typedef int (*mpi_callee)(uintptr_t, ...);

enum mpi_family { MPI_FAMILY_OPEN_MPI, MPI_FAMILY_MPICH, MPI_FAMILY_STANDARD };

/* X(name here, Open MPI's object, MPICH's value, the standard's value) */
#define MPI_HANDLES(X)                                      \
    X(world, "ompi_mpi_comm_world", 0x44000000, 0x101)      \
    X(self, "ompi_mpi_comm_self", 0x44000001, 0x102)        \
    X(comm_null, "ompi_mpi_comm_null", 0x04000000, 0x100)   \
    X(request_null, "ompi_request_null", 0x2c000000, 0x180) \
    X(no_op, "ompi_mpi_op_no_op", 0x5800000e, 0x3d)         \
    X(sum, "ompi_mpi_op_sum", 0x58000003, 0x21)             \
    X(byte_type, "ompi_mpi_byte", 0x4c00010d, 0x247)        \
    X(uint64_type, "ompi_mpi_uint64_t", 0x4c00083e, 0x259)

enum { MPI_SUCCEEDED = 0, MOST_STATUS_BYTES = 32 };

struct mpi_abi {
    enum mpi_family family;
    mpi_handle handle_mask; /* but a file's handle is always a pointer */
    uint32_t status_bytes;
    uint32_t source_index; /* among a status's ints; the tag and the error follow */
    uintptr_t status_ignore;
    uintptr_t in_place;
    int any_source, proc_null, root;
    int class_mask; /* gives an error code's class */
    int truncated, in_status, pending, unsupported;
    int thread_funneled, thread_multiple;
    int combiner_named, cartesian, graph;
    int exclusive_lock;
#define X(name, ...) mpi_handle name;
    MPI_HANDLES(X)
#undef X
};

/* No profiling tool defines this, so whatever does is the MPI library. */
#define MPI_LIBRARY_MARK "PMPI_Get_version"

/*
 * Returns false for an interface that is not known. `own` looks a name up in the library alone, and
 * `visible` as the program would, which may hold its own copy of an object.
 */
bool mpi_abi_find(struct mpi_abi *abi, void *(*own)(const char *), void *(*visible)(const char *));
