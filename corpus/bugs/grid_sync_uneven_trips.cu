// A divergent barrier: each block loops over its own segment, so blocks reach the grid's barrier a different number of times.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void sweep_bad(const int* edge, float* data) {
    for (int at = edge[blockIdx.x]; at < edge[blockIdx.x + 1]; ++at) {
        data[(size_t)at * 128 + threadIdx.x] += 1;
        cg::this_grid().sync();  // expect: divergent-barrier warning
    }
}
__global__ void sweep_good(const int* edge, float* data, int longest) {
    for (int step = 0; step < longest; ++step) {
        int at = edge[blockIdx.x] + step;
        if (at < edge[blockIdx.x + 1]) data[(size_t)at * 128 + threadIdx.x] += 1;
        cg::this_grid().sync();
    }
}
void run(const int* edge, float* data, int longest) {
    void* args[] = {&edge, &data, &longest};
    cudaLaunchCooperativeKernel((void*)sweep_bad, dim3(64), dim3(128), args, 0, 0);
    cudaLaunchCooperativeKernel((void*)sweep_good, dim3(64), dim3(128), args, 0, 0);
}
