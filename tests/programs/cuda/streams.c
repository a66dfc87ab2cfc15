/*
 * Planted GPU times, per step: advect takes 30 ms on rank 1 and 10 ms elsewhere; smooth takes 5 ms
 * on a second stream, after an event; a graph runs finish twice, for 1 ms each; 8 MB go each way.
 * Usage: streams [STEPS [DEVICES]]. The ranks take the devices in turn; by default each has its
 * own.
 */
#include <mpi.h>

#include "../scenario.h"
#include "runtime.h"

enum { BYTES = 8 << 20 };

static cudaStream_t first, second;
static cudaEvent_t advected;
static cudaGraphExec_t graph;
static void *host, *device;

KEEP void launch_step(int rank)
{
    cudaMemcpyAsync(device, host, BYTES, cudaMemcpyHostToDevice, first);
    LAUNCH("_Z6advectl", first, rank == 1 ? 30000000 : 10000000);
    cudaEventRecord(advected, first);
    cudaStreamWaitEvent(second, advected, 0);
    LAUNCH("_Z6smoothl", second, 5000000);
    EXPECT(cudaGraphLaunch(graph, second) == cudaSuccess);
}

KEEP void collect_step(void)
{
    double sum = 1;
    cudaStreamSynchronize(second);
    cudaMemcpy(host, device, BYTES, cudaMemcpyDeviceToHost);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank;
    cudaGraph_t captured;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 5;
    cudaSetDevice(argc > 2 ? rank % (int)strtol(argv[2], NULL, 10) : rank);
    cudaMallocHost(&host, BYTES);
    cudaMalloc(&device, BYTES);
    cudaMemset(device, 0, BYTES);
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&advected);
    cudaStreamBeginCapture(second, cudaStreamCaptureModeGlobal);
    LAUNCH("_Z6finishILi1EEvv", second, 1000000);
    LAUNCH("_Z6finishILi1EEvv", second, 1000000);
    cudaStreamEndCapture(second, &captured);
    cudaGraphInstantiate(&graph, captured, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    for (long step = 0; step < steps; step++) {
        launch_step(rank);
        collect_step();
    }
    cudaDeviceSynchronize();
    cudaFree(device);
    MPI_Finalize();
    return 0;
}
