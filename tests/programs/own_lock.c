/* A plug-in whose lock is as large as its own OpenMP library needs, and no larger. */
#include <omp.h>

int use_lock(void)
{
    struct {
        omp_nest_lock_t lock;
        volatile int neighbour;
    } data = {.neighbour = 42};
    omp_init_nest_lock(&data.lock);
    omp_set_nest_lock(&data.lock);
    omp_unset_nest_lock(&data.lock);
    omp_destroy_nest_lock(&data.lock);
    return data.neighbour;
}
