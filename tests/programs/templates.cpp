/* Long names that differ in one place. Rank 1 has more to do in Stencil<double, 3>. */
#include <map>
#include <mpi.h>
#include <string>
#include <unistd.h>
#include <vector>

#define KEPT __attribute__((noinline))

namespace physics::solvers
{

template <class Value, int Rank> struct Stencil {
    KEPT void apply(int microseconds)
    {
        usleep(microseconds);
    }
};

template <class Key, class Value> struct Cache {
    KEPT void rebuild_index()
    {
        usleep(2000);
    }
    KEPT void evict_oldest()
    {
        usleep(4000);
    }
};

template <class Value> KEPT Value reduce_all(Value value)
{
    usleep(1000);
    MPI_Barrier(MPI_COMM_WORLD);
    return value;
}

} // namespace physics::solvers

using namespace physics::solvers;

KEPT void step(int rank)
{
    Stencil<double, 3>().apply(rank == 1 ? 60000 : 10000);
    Cache<std::map<std::string, std::vector<std::string>>,
          std::vector<std::map<std::string, double>>>
        cache;
    cache.rebuild_index();
    cache.evict_oldest();
    reduce_all<double>(1);
    reduce_all<int>(1);
    auto rest = [](int microseconds) KEPT { usleep(microseconds); };
    rest(3000);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Stencil<float, 2>().apply(10000);
    for (int count = 0; count < 4; count++)
        step(rank);
    MPI_Finalize();
}
