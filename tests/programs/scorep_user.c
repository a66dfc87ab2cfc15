/* Score-P's user macros, as C and as C++. They are written with and without a semicolon. */
/* clang-format off */
#include <mpi.h>
#include <setjmp.h>

#include "scenario.h"
#include <scorep/SCOREP_User.h>

SCOREP_USER_GLOBAL_REGION_EXTERNAL(shared)
SCOREP_USER_GLOBAL_REGION_DEFINE(shared)
SCOREP_USER_METRIC_EXTERNAL(flops)
SCOREP_USER_METRIC_GLOBAL(flops)

KEEP static void work(long milliseconds)
{
    nap(milliseconds);
}

KEEP static void annotated(void)
{
    SCOREP_USER_FUNC_DEFINE()
    SCOREP_USER_FUNC_BEGIN()
    SCOREP_USER_PARAMETER_INT64("signed", -1)
    SCOREP_USER_PARAMETER_UINT64("unsigned", 1)
    SCOREP_USER_PARAMETER_STRING("text", "a")
    SCOREP_USER_FUNC_END()
}

static void all_macros(void)
{
    SCOREP_USER_REGION_DEFINE(first)
    SCOREP_USER_REGION_DEFINE(online);
    SCOREP_USER_REWIND_DEFINE(attempt)
    SCOREP_USER_METRIC_LOCAL(bytes)
    SCOREP_USER_METRIC_INIT(bytes, "bytes", "B", SCOREP_USER_METRIC_TYPE_UINT64,
                            SCOREP_USER_METRIC_CONTEXT_GLOBAL)
    SCOREP_USER_METRIC_UINT64(bytes, 1)
    SCOREP_USER_METRIC_INT64(flops, 1)
    SCOREP_USER_METRIC_DOUBLE(flops, 1.5)
    SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(grid, "grid", 2)
    SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 4, 0, "x")
    SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(grid)
    SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(grid, 2, 0, 0)
    SCOREP_USER_REGION_INIT(shared, "global", SCOREP_USER_REGION_TYPE_COMMON)
    for (int round = 0; round < 3; round++) {
        SCOREP_USER_REGION_BEGIN(first, round ? "renamed" : "first", SCOREP_USER_REGION_TYPE_LOOP);
        SCOREP_USER_REGION_ENTER(shared)
        annotated();
        SCOREP_USER_REGION_END(shared)
        SCOREP_USER_REGION_END(first);
    }
    SCOREP_USER_OA_PHASE_BEGIN(online, "online", SCOREP_USER_REGION_TYPE_COMMON)
    SCOREP_USER_REWIND_POINT(attempt, "attempt")
    SCOREP_USER_REWIND_CHECK(attempt, 1)
    SCOREP_USER_OA_PHASE_END(online)
    printf("%d", SCOREP_RECORDING_IS_ON());
    SCOREP_RECORDING_OFF()
    printf("%d\n", SCOREP_RECORDING_IS_ON());
    work(1);
    SCOREP_RECORDING_ON()
#ifdef __cplusplus
    try {
        SCOREP_USER_REGION("scoped", SCOREP_USER_REGION_TYPE_COMMON)
        throw 1;
    } catch (int) {
        work(1);
    }
#endif
}

KEEP static void timer_start(const char *name)
{
    SCOREP_USER_REGION_BY_NAME_BEGIN(name, SCOREP_USER_REGION_TYPE_COMMON);
    (void)name;
}

KEEP static void timer_stop(const char *name)
{
    SCOREP_USER_REGION_BY_NAME_END(name);
    (void)name;
}

static void crossed(void)
{
    timer_start("a");
    work(20);
    timer_start("b");
    work(20);
    timer_stop("a");
    work(20);
    timer_stop("b");
    timer_stop("unknown");
    work(1);
}

static jmp_buf target;

KEEP static void start_and_jump(void)
{
    timer_start("jumped");
    longjmp(target, 1);
}

static void unbalanced(void)
{
    if (!setjmp(target))
        start_and_jump();
    work(1);
    timer_stop("jumped");
    for (int count = 0; count < 20000; count++) {
        char name[16];
        snprintf(name, sizeof name, "%d", count);
        timer_start(count < 1000 ? "never ended" : name);
        if (count >= 1000)
            timer_stop(name);
    }
}

/* The outermost loop has 10 turns, and the program calls each of the inner one's 30 a step. */
static void phases(void)
{
    SCOREP_USER_REGION_DEFINE(cycle)
    MPI_Init(NULL, NULL);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int outer = 0; outer < 10; outer++) {
        SCOREP_USER_REGION_BY_NAME_BEGIN("outer", SCOREP_USER_REGION_TYPE_COMMON)
        for (int inner = 0; inner < 3; inner++) {
            SCOREP_USER_REGION_BEGIN(cycle, "cycle", (int)number)
            SCOREP_USER_REGION_BY_NAME_BEGIN("pressure", SCOREP_USER_REGION_TYPE_COMMON)
            nap(rank ? 8 : 2);
            SCOREP_USER_REGION_BY_NAME_END("pressure")
            MPI_Barrier(MPI_COMM_WORLD);
            SCOREP_USER_REGION_END(cycle)
        }
        SCOREP_USER_REGION_BY_NAME_END("outer")
    }
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    RUN_ONE_OF(SCENARIO(all_macros), SCENARIO(crossed), SCENARIO(unbalanced), SCENARIO(phases));
    return 0;
}
