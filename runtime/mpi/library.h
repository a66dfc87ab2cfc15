/*
 * The MPI library behind the wrappers. The runtime is not linked to it: functions and predefined
 * handles are looked up when they are first needed, so that programs without MPI stay without.
 */
#pragma once

#define OMPI_WANT_MPI_INTERFACE_WARNING 0
#include <mpi.h>

#include "mpi_functions.h"
#include "runtime/core/lock.h"
#include "runtime/core/table.h"
#include "runtime/system/sys.h"

enum mpi_function {
#define X(name, role, is_kept, is_internal) FUNCTION_##name,
    MPI_FUNCTIONS(X)
#undef X
        FUNCTION_COUNT
};

struct mpi_description {
    const char *profiling_name; /* "PMPI_..."; the plain name starts at its second letter */
    uint8_t role;
    bool is_kept;
    bool is_internal;
};

struct mpi {
    bool is_threaded;
    MPI_Comm world;
    MPI_Comm self;
    MPI_Comm comm_null;
    MPI_Request request_null;
    MPI_Op no_op;
    uint32_t world_size;
    struct lock lock;
    void *real[FUNCTION_COUNT];
    void *layers[FUNCTION_COUNT];
};

extern struct mpi mpi;
extern const struct mpi_description mpi_descriptions[FUNCTION_COUNT];

void *mpi_resolve(enum mpi_function function);

static inline void *mpi_real(enum mpi_function function)
{
    void *real = LOAD(mpi.real[function]);
    return LIKELY(real) ? real : mpi_resolve(function);
}

#define REAL_MPI(name) ((__typeof__(&PMPI_##name))mpi_real(FUNCTION_##name))

/* Another library's own MPI_ function, which must still run; it will call our PMPI_ one. */
static inline void *mpi_layer(enum mpi_function function)
{
    mpi_real(function);
    return mpi.layers[function];
}

/* In the shelter: finds the handles. Returns false, after a notice, for an MPI that is not ours. */
bool mpi_is_supported(void);

/* Says so if the program's MPI calls will pass the runtime by. */
void mpi_check_reachable(void);

/*
 * Guards the tables of handles, but only in a program that may call MPI from two threads at once.
 */
static inline void mpi_lock(void)
{
    if (UNLIKELY(mpi.is_threaded))
        lock_take(&mpi.lock);
}

static inline void mpi_unlock(void)
{
    if (UNLIKELY(mpi.is_threaded))
        lock_release(&mpi.lock);
}

/* Before a call that frees the handle: afterwards another thread may have been given the same. */
static inline void *mpi_take_handle(struct table *by_handle, uintptr_t handle)
{
    mpi_lock();
    void *object = table_get(by_handle, handle);
    table_remove(by_handle, handle);
    mpi_unlock();
    return object;
}

/* A predefined type is never freed, so its size can be remembered. */
extern THREAD_LOCAL struct named_type {
    MPI_Datatype handle;
    uint64_t bytes;
} last_named_type;

uint64_t mpi_type_bytes(MPI_Datatype type);

/* The type is not looked at when the count is zero. */
static inline uint64_t mpi_bytes(int count, MPI_Datatype type)
{
    if (count <= 0)
        return 0;
    return (LIKELY(type == last_named_type.handle) ? last_named_type.bytes : mpi_type_bytes(type)) *
           count;
}

/* Open MPI keeps these in the status itself, so they are right even if the type was freed. */
static inline uint64_t mpi_status_bytes(const MPI_Status *status)
{
    return status->_ucount;
}

static inline bool mpi_status_is_cancelled(const MPI_Status *status)
{
    return status->_cancelled;
}
