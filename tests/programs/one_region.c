/* Nearly all the time is in the body of one parallel region. */
#include <mpi.h>
#include <unistd.h>

__attribute__((noinline)) static void kernel(void)
{
#pragma omp parallel num_threads(1)
    usleep(400000);
    usleep(1);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    kernel();
    MPI_Finalize();
}
