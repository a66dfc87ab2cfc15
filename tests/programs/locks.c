/* On two threads. Thread 0 waits 300 ms, since thread 1 dawdles while it holds a lock. */
#include <omp.h>

#include "scenario.h"

static omp_lock_t plain;
static omp_nest_lock_t nestable;
static int is_held;

KEEP static void dawdle(void)
{
    __atomic_store_n(&is_held, 1, __ATOMIC_SEQ_CST);
    nap(omp_get_thread_num() == 1 ? 300 : 0);
}

static void critical(void)
{
#pragma omp critical
    dawdle();
}

static void named(void)
{
#pragma omp critical(outer)
#pragma omp critical(inner)
    dawdle();
}

static void lock(void)
{
    omp_set_lock(&plain);
    dawdle();
    omp_unset_lock(&plain);
}

static void tested(void)
{
    while (!omp_test_lock(&plain))
        ;
    dawdle();
    omp_unset_lock(&plain);
}

static void nested(void)
{
    omp_set_nest_lock(&nestable);
    EXPECT(omp_test_nest_lock(&nestable) == 2);
    omp_unset_nest_lock(&nestable);
    dawdle();
    omp_unset_nest_lock(&nestable);
}

static void many(void)
{
    static int sum;
    dawdle();
    for (int round = 0; round < 2000; round++) {
        omp_set_lock(&plain);
        omp_unset_lock(&plain);
#pragma omp critical
        sum++;
    }
}

int main(int argc, char **argv)
{
    omp_init_lock(&plain);
    omp_init_nest_lock(&nestable);
#pragma omp parallel num_threads(2)
    {
        while (omp_get_thread_num() == 0 && !__atomic_load_n(&is_held, __ATOMIC_SEQ_CST))
            nap(1);
        RUN_ONE_OF(SCENARIO(critical), SCENARIO(named), SCENARIO(lock), SCENARIO(tested),
                   SCENARIO(nested), SCENARIO(many));
    }
    omp_destroy_lock(&plain);
    omp_destroy_nest_lock(&nestable);
    return 0;
}
