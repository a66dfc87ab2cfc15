/* OpenMP's less usual shapes. No MPI is used. */
#include <omp.h>

#include "scenario.h"

static volatile int sink;

KEEP static void work(long milliseconds)
{
    nap(milliseconds);
    sink++;
}

static void nested(void)
{
    omp_set_max_active_levels(2);
    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(2)
        {
#pragma omp parallel num_threads(2)
            work(omp_get_thread_num() ? 60 : 0);
        }
    }
}

static void sizes(void)
{
    for (int round = 0; round < 6; round++) {
#pragma omp parallel num_threads(2 + round % 3) if (round != 5)
        work(omp_get_thread_num() == 1 ? 40 : 0);
    }
}

static void tasks(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        for (int count = 0; count < 8; count++) {
#pragma omp task
            work(30);
        }
    }
}

static void loops(void)
{
    long sum = 0;
#pragma omp parallel for num_threads(3) schedule(dynamic, 7)
    for (int index = 0; index < 100; index++) {
#pragma omp critical
        sum += index;
    }
#pragma omp parallel num_threads(3)
    {
#pragma omp for reduction(+ : sum)
        for (int index = 0; index < 100; index++)
            sum += index;
#pragma omp single
#pragma omp taskloop shared(sum)
        for (int index = 0; index < 10; index++) {
#pragma omp atomic
            sum++;
        }
    }
    printf("%ld\n", sum);
}

static void worksharing(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic) nowait
        for (int index = 0; index < 4; index++)
            work(1);
        work(0);
#pragma omp for schedule(guided) ordered
        for (unsigned long long index = 0; index < 5ull + number; index++)
            work(1);
#pragma omp for
        for (int index = 0; index < 6; index++)
            work(1);
#pragma omp sections
        {
            work(1);
#pragma omp section
            work(1);
        }
    }
#pragma omp parallel for num_threads(2) schedule(runtime)
    for (int index = 0; index < 7; index++)
        work(1);
}

int main(int argc, char **argv)
{
    RUN_ONE_OF(SCENARIO(nested), SCENARIO(sizes), SCENARIO(tasks), SCENARIO(loops),
               SCENARIO(worksharing));
    return 0;
}
