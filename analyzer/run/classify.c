#include "analyzer/run/classify.h"

#include "mpi_functions.h"

static const struct region classes[REGION_KIND_COUNT] = {
    [REGION_MPI] = {.type = TYPE_MPI},
    [REGION_OMP_PARALLEL] = {.type = TYPE_OMP, .traits = TRAIT_PARALLEL},
    [REGION_OMP_BARRIER] = {.type = TYPE_OMP, .traits = TRAIT_TEAM_BARRIER},
    [REGION_OMP_IMPLICIT_BARRIER] = {.type = TYPE_OMP, .traits = TRAIT_TEAM_BARRIER},
    [REGION_OMP_CRITICAL] = {.type = TYPE_OMP},
    [REGION_OMP_TASK] = {.type = TYPE_OMP},
    [REGION_OMP_TASKWAIT] = {.type = TYPE_OMP, .traits = TRAIT_TASK_WAIT},
    [REGION_OMP_LOCK] = {.type = TYPE_OMP},
    [REGION_OMP_LOOP] = {.type = TYPE_OMP, .traits = TRAIT_WORKSHARE},
    [REGION_OMP_SECTIONS] = {.type = TYPE_OMP, .traits = TRAIT_WORKSHARE},
    [REGION_IO] = {.type = TYPE_IO},
    [REGION_CALLER] = {.traits = TRAIT_CALLER},
    [REGION_CALL_SITE] = {.traits = TRAIT_CALLER},
    [REGION_GPU_CALL] = {.type = TYPE_GPU},
    [REGION_GPU_KERNEL] = {.traits = TRAIT_ON_GPU},
    [REGION_FLUSH] = {.type = TYPE_TOOL},
};

struct region classify_record(const struct region_record *record)
{
    struct region model = classes[record->kind];
    model.traits |= (record->flags & REGION_THROTTLED ? TRAIT_THROTTLED : 0) |
                    (record->flags & REGION_INLINED ? TRAIT_INLINED : 0) |
                    (record->flags & REGION_LIBRARY ? TRAIT_LIBRARY : 0) |
                    (record->flags & (REGION_PHASE | REGION_DYNAMIC) ? TRAIT_STEP : 0) |
                    (record->flags & REGION_RANGE ? TRAIT_RANGE : 0) |
                    (record->flags & REGION_PLUMBING ? TRAIT_PLUMBING : 0);
    return model;
}

static enum region_kind openmp_kind(OTF2_RegionRole role)
{
    switch (role) {
    case OTF2_REGION_ROLE_PARALLEL:
        return REGION_OMP_PARALLEL;
    case OTF2_REGION_ROLE_BARRIER:
        return REGION_OMP_BARRIER;
    case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
        return REGION_OMP_IMPLICIT_BARRIER;
    case OTF2_REGION_ROLE_TASK_WAIT:
        return REGION_OMP_TASKWAIT;
    case OTF2_REGION_ROLE_LOOP:
        return REGION_OMP_LOOP;
    case OTF2_REGION_ROLE_SECTIONS:
        return REGION_OMP_SECTIONS;
    default:
        return REGION_OMP_TASK; /* the other constructs have no traits either */
    }
}

struct region classify_otf2(OTF2_Paradigm paradigm, OTF2_RegionRole role, OTF2_RegionFlag flags)
{
    if (paradigm == OTF2_PARADIGM_USER &&
        flags & (OTF2_REGION_FLAG_PHASE | OTF2_REGION_FLAG_DYNAMIC))
        return (struct region){.traits = TRAIT_STEP};
    bool is_io = role == OTF2_REGION_ROLE_FILE_IO || role == OTF2_REGION_ROLE_FILE_IO_METADATA;
    switch (paradigm) {
    case OTF2_PARADIGM_MPI:
        return classes[REGION_MPI];
    case OTF2_PARADIGM_OPENMP:
        return classes[openmp_kind(role)];
    case OTF2_PARADIGM_MEASUREMENT_SYSTEM:
        return classes[REGION_FLUSH];
    case OTF2_PARADIGM_SAMPLING:
        return classes[REGION_CALLER];
    default:
        return classes[is_io ? REGION_IO : REGION_FUNCTION];
    }
}

static bool is_collective(OTF2_RegionRole role)
{
    return role == OTF2_REGION_ROLE_BARRIER || role == OTF2_REGION_ROLE_COLL_ONE2ALL ||
           role == OTF2_REGION_ROLE_COLL_ALL2ONE || role == OTF2_REGION_ROLE_COLL_ALL2ALL ||
           role == OTF2_REGION_ROLE_COLL_OTHER;
}

/* The table that the runtime's wrappers are made of. */
static const struct listed_function {
    const char *name;
    OTF2_RegionRole role;
    unsigned flags;
} listed_functions[] = {
#define X(name, role, flags) {"MPI_" #name, OTF2_REGION_ROLE_##role, flags},
    MPI_FUNCTIONS(X)
#undef X
};

/* In any letter case, by the name's first characters. May be NULL. */
static const struct listed_function *find_listed(const char *name, size_t length)
{
    if (g_ascii_strncasecmp(name, "MPI_", strlen("MPI_")) != 0)
        return NULL;
    for (size_t index = 0; index < G_N_ELEMENTS(listed_functions); index++)
        if (g_ascii_strncasecmp(name, listed_functions[index].name, length) == 0 &&
            !listed_functions[index].name[length])
            return &listed_functions[index];
    return NULL;
}

OTF2_RegionRole classify_mpi_role(const char *name)
{
    const struct listed_function *function = find_listed(name, strlen(name));
    return function ? function->role : OTF2_REGION_ROLE_FUNCTION;
}

static unsigned listed_traits(const char *name)
{
    const struct listed_function *function = find_listed(name, strlen(name));
    if (!function)
        return 0;
    return (function->flags & MPI_FLAG_KEPT ? TRAIT_KEPT : 0) |
           (function->flags & MPI_FLAG_BLIND ? TRAIT_BLIND : 0) |
           (is_collective(function->role) ? TRAIT_COLLECTIVE : 0);
}

void classify_unmarked(struct region *model, struct habits habits)
{
    static const char *const file_calls[] = {
        "open",  "open64", "openat", "creat",   "close", "read",   "pread",     "readv", "preadv",
        "write", "pwrite", "writev", "pwritev", "lseek", "fsync",  "fdatasync", "dup",   "dup2",
        "fopen", "fclose", "fread",  "fwrite",  "fseek", "fflush", NULL};
    /* Score-P 1 has this for all that lies between MPI_Init and MPI_Finalize. */
    if (model->type == TYPE_MPI && g_str_equal(model->name, "PARALLEL"))
        model->type = TYPE_USER;
    if (model->type != TYPE_USER)
        return;
    /* Such as "MPI_Send() " and Fortran's "mpi_send_". */
    size_t length = strcspn(model->name, "( ");
    while (length && model->name[length - 1] == '_')
        length--;
    const struct listed_function *call = habits.hides_mpi ? find_listed(model->name, length) : NULL;
    if (call)
        *model = (struct region){
            .type = TYPE_MPI, .name = (char *)call->name, .linkage = model->linkage, .file = "MPI"};
    else if (habits.hides_io && g_strv_contains(file_calls, model->name))
        model->type = TYPE_IO;
    else if (habits.has_samples && model->traits & TRAIT_CALLER)
        model->traits |= TRAIT_ESTIMATED;
}

unsigned classify_name(enum region_type type, const char *name)
{
    static const struct {
        const char *pattern;
        unsigned traits;
    } rules[] = {
        {"MPI_Init", TRAIT_INIT},
        {"MPI_Init_thread", TRAIT_INIT},
        {"MPI_Finalize", TRAIT_FINALIZE},
        {"MPI_Session_init", TRAIT_INIT | TRAIT_SESSION},
        {"MPI_Session_finalize", TRAIT_FINALIZE | TRAIT_SESSION},
        {"MPI_Test*", TRAIT_POLL},
        {"MPI_I*probe", TRAIT_POLL},
        {"MPI_Send", TRAIT_SEND_WAITS},
        {"MPI_Ssend", TRAIT_SEND_WAITS},
        {"MPI_Send_c", TRAIT_SEND_WAITS},
        {"MPI_Ssend_c", TRAIT_SEND_WAITS},
        {"MPI_Ssend*", TRAIT_SYNCHRONOUS},
        {"MPI_Issend*", TRAIT_SYNCHRONOUS},
        {"MPI_Wait*", TRAIT_SEND_WAITS | TRAIT_COMPLETES},
        {"MPI_Start*", TRAIT_RESTARTS},
        {"MPI_Recv", TRAIT_RECEIVES},
        {"MPI_Recv_c", TRAIT_RECEIVES},
        {"MPI_Sendrecv*", TRAIT_RECEIVES},
        {"MPI_Probe", TRAIT_RECEIVES},
        {"MPI_Mprobe", TRAIT_RECEIVES},
        {"MPI_*eighbor_*", TRAIT_NEIGHBOURHOOD},
        {"MPI_*any", TRAIT_NEEDS_ANY},
        {"MPI_*some", TRAIT_NEEDS_ANY},
    };
    if (type == TYPE_GPU)
        return strstr(name, "Query") ? TRAIT_POLL : 0;
    if (type != TYPE_MPI)
        return g_str_has_prefix(name, ".omp")                   ? TRAIT_OUTLINED
               : type == TYPE_USER && g_str_equal(name, "step") ? TRAIT_STEP
                                                                : 0;
    unsigned traits = listed_traits(name);
    for (size_t index = 0; index < G_N_ELEMENTS(rules); index++)
        if (g_pattern_match_simple(rules[index].pattern, name))
            traits |= rules[index].traits;
    return traits;
}

enum wait_role classify_role(enum region_type type, const char *name)
{
    static const struct {
        const char *name;
        enum wait_role role;
    } functions[] = {
#define X(name, role) {"MPI_" #name, ROLE_##role},
        MPI_WAIT_ROLES(X)
#undef X
    };
    if (type == TYPE_OMP)
        return g_pattern_match_simple("omp_*_lock", name) ? ROLE_LOCK : ROLE_NONE;
    for (size_t index = 0; type == TYPE_MPI && index < G_N_ELEMENTS(functions); index++)
        if (g_str_equal(name, functions[index].name))
            return functions[index].role;
    return ROLE_NONE;
}
