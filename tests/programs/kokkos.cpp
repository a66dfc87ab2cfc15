/* Kokkos's kernels, regions and sections. Rank 1 has three times the work in one kernel. */
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>
#include <mpi.h>

#include "scenario.h"

struct Unlabelled {
    void operator()(int) const
    {
    }
};

/* Has hooks, as all of Kokkos has when it is built with the program. */
namespace Kokkos::Tools
{
KEEP void begin_step()
{
    pushRegion("step");
}
} // namespace Kokkos::Tools

static bool initialize_with_tool(const char *tool)
{
    if (!tool)
        return false;
#if KOKKOS_VERSION < 30700
    Kokkos::InitArguments settings;
    settings.tool_lib = tool;
#else
    Kokkos::InitializationSettings settings;
    settings.set_tools_libs(tool);
#endif
    Kokkos::initialize(settings);
    return true;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (!initialize_with_tool(getenv("TOOL_IN_SOURCE")))
        Kokkos::initialize(argc, argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long sum = 0;
    {
        Kokkos::Profiling::ProfilingSection section("section");
        section.start();
        Kokkos::parallel_for(1, Unlabelled());
        section.stop();
    }
    for (int step = 0; step < 10; step++) {
        Kokkos::Tools::begin_step();
        Kokkos::parallel_for("push particles", 2, [=](int) { nap(rank ? 15 : 5); });
        Kokkos::parallel_reduce(
            "energy", 100, [](int index, long &part) { part += index; }, sum);
        Kokkos::parallel_scan("offsets", 100, [](int index, long &part, bool) { part += index; });
        MPI_Barrier(MPI_COMM_WORLD);
        Kokkos::Profiling::popRegion();
    }
    if (rank == 0)
        printf("%ld\n", sum);
    Kokkos::finalize();
    MPI_Finalize();
}
