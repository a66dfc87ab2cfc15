// Each kind of function that nvcc and CUDA's headers put between a program and the API.
__global__ void plain(long ns) {}
static __global__ void hidden(long ns) {}
namespace space {
template <int N> __global__ void fixed() {}
}

__attribute__((noinline)) int step()
{
    float *cells;
    cudaMalloc(&cells, 8);
    plain<<<1, 1>>>(1000);
    hidden<<<1, 1>>>(1000);
    space::fixed<1><<<1, 1>>>();
    return cudaDeviceSynchronize() != cudaSuccess;
}

int main()
{
    return 2 * step();
}
