/* A region is a function, or another stretch of code with a name. */
#pragma once

#include "runtime/support/loops.h"

/* TYPE_GPU is a host's call for a GPU. Kernels and copies are the user's. */
enum region_type { TYPE_USER, TYPE_MPI, TYPE_OMP, TYPE_IO, TYPE_TOOL, TYPE_GPU };

enum region_trait {
    TRAIT_INIT = 1 << 0,
    TRAIT_FINALIZE = 1 << 1,
    TRAIT_POLL = 1 << 2,
    TRAIT_SEND_WAITS = 1 << 3, /* a send that it completes can have a late receiver */
    TRAIT_NEIGHBOURHOOD = 1 << 4,
    TRAIT_PARALLEL = 1 << 5,
    TRAIT_TEAM_BARRIER = 1 << 6,
    TRAIT_CALLER = 1 << 7,    /* found by unwinding: its visits are not known */
    TRAIT_THROTTLED = 1 << 8, /* on any rank; it is folded into its callers on all */
    TRAIT_INLINED = 1 << 9,
    TRAIT_OUTLINED = 1 << 10, /* the body that Clang makes of an OpenMP construct */
    TRAIT_COLLECTIVE = 1 << 11,
    TRAIT_NEEDS_ANY = 1 << 12, /* it returns once any of its requests is complete */
    TRAIT_KEPT = 1 << 13,      /* an MPI call that no filter excludes */
    TRAIT_BLIND = 1 << 14,     /* it can wait for other ranks, and has no events to show for whom */
    TRAIT_SESSION = 1 << 15,   /* a start or an end of MPI in which not all ranks need meet */
    TRAIT_COMPLETES = 1 << 16, /* it waits for requests */
    TRAIT_RESTARTS = 1 << 17,  /* it starts persistent requests */
    TRAIT_SYNCHRONOUS = 1 << 18, /* its send cannot end before the receive is posted */
    TRAIT_TASK_WAIT = 1 << 19,   /* the trace does not show for which tasks */
    TRAIT_LIBRARY = 1 << 20,     /* installed code, whose time belongs to the line that calls it */
    TRAIT_ESTIMATED = 1 << 21,   /* its time is a share of what lay between calls, by the samples */
    TRAIT_UNNAMED = 1 << 22,     /* it holds time for which no function is known */
    TRAIT_STEP = 1 << 23,        /* the program marks its steps by it */
    TRAIT_RANGE = 1 << 24,       /* it may be left and entered again at once, within one visit */
    TRAIT_PLUMBING = 1 << 25,    /* a function of Kokkos or NVTX, whose time is its caller's */
    TRAIT_WORKSHARE = 1 << 26,   /* a thread's share of an OpenMP loop, or of sections */
    TRAIT_RECEIVES = 1 << 27,    /* it blocks until a message has come */
    TRAIT_ON_GPU = 1 << 28,      /* a kernel, a copy, or the region under which those stand */
    TRAIT_COPY = 1 << 29,
    TRAITS_TEAM_WORK = TRAIT_PARALLEL | TRAIT_WORKSHARE,
    TRAITS_TEAM_WAIT = TRAIT_TEAM_BARRIER | TRAIT_TASK_WAIT,
    TRAITS_STARTUP = TRAIT_INIT | TRAIT_FINALIZE,
    TRAITS_FOLDED = TRAIT_THROTTLED | TRAIT_OUTLINED | TRAIT_PLUMBING,
};

/* A call's part in the waits for creations, files, windows and locks. */
enum wait_role {
    ROLE_NONE,
    ROLE_CREATE,       /* makes a communicator with all of its parent's members, or frees one */
    ROLE_CREATE_AMONG, /* makes one with the new members */
    ROLE_WINDOW,       /* makes or frees one */
    ROLE_FILE,
    ROLE_FENCE,
    ROLE_POST, /* these four in the order in which one can wait for another */
    ROLE_START,
    ROLE_COMPLETE,
    ROLE_WAIT,
    ROLE_LOCK, /* takes or releases one, of a window or of OpenMP */
    ROLE_FLUSH,
};

/* What a host's call does to a GPU. */
enum gpu_role {
    GPU_ROLE_NONE,
    GPU_LAUNCHES,
    GPU_STARTS_COPY,
    GPU_COPIES, /* and waits for that */
    GPU_RECORDS,
    GPU_HOLDS_STREAM, /* until an event */
    GPU_SYNCHRONISES,
};

/* What people read for a region. The strings are from label_keep, and NULL until the run is read.
 */
struct label {
    const char *name;
    const char *place;
    const char *base;  /* what the name would be without namesakes */
    const char *owner; /* of an OpenMP construct: its function's name, if that is known */
};

/* A copy that lasts as long as the process; NULL for NULL. For one thread at a time. */
const char *label_keep(const char *text);

struct region {
    uint32_t id;
    enum region_type type;
    unsigned traits;
    uint32_t line;
    char *name;
    char *linkage;
    char *file;
    enum wait_role role;
    uint8_t mpi_role; /* OTF2's, for an MPI function */
    uint8_t gpu_role;
    struct label label;
};

/* As in the runtime, no filter takes these out. */
static inline bool region_is_kept(const struct region *region)
{
    return region->type == TYPE_MPI
               ? region->traits & TRAIT_KEPT
               : region->type != TYPE_USER || region->traits & (TRAIT_CALLER | TRAIT_ON_GPU);
}

/* Whether its time is the program's own work. */
static inline bool region_is_work(const struct region *region)
{
    return region->type != TYPE_MPI && region->type != TYPE_TOOL && region->type != TYPE_GPU &&
           !(region->traits & TRAITS_TEAM_WAIT);
}

/* Many libraries serve a window only while its rank is in MPI, which no event shows. */
static inline bool region_may_wait_for_target(const struct region *region)
{
    return region->type == TYPE_MPI && (region->role == ROLE_LOCK || region->role == ROLE_FLUSH);
}

/* What a thread's time goes to. */
enum activity_share { SHARE_COMPUTE, SHARE_MPI, SHARE_WAITING, SHARE_IO, SHARE_TOOL, SHARE_COUNT };

/* For the part of its time that is no waiting. */
enum activity_share region_activity(const struct region *region);

/* The shortest name that no other function of the run has: see names/naming.h. */
char *region_short_name(const struct region *region);

/* "solve (solver.c:18)". */
char *place_text(const struct region *region);

/* The same two from the full name alone, which loses only a C++ parameter list. */
char *region_qualified_name(const struct region *region);
char *qualified_place_text(const struct region *region);
