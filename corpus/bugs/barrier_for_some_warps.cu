// A divergent barrier: even warps take one barrier more than odd warps, in a loop that tests an argument for equality.
template <bool MENDED> __device__ void combine(float* cell, float* out, int item) {
    cell[threadIdx.y * 32 + threadIdx.x] = out[item * 128 + threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    if (threadIdx.y % 2 == 0) {
        float other = cell[(threadIdx.y + 1) * 32 + threadIdx.x];
        __syncthreads();  // expect: divergent-barrier warning
        cell[threadIdx.y * 32 + threadIdx.x] += other;
    } else if (MENDED) {
        __syncthreads();
    }
    __syncthreads();
    if (threadIdx.y % 2 == 0) out[item * 128 + threadIdx.y * 32 + threadIdx.x] = cell[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
}
__global__ void combine_bad(float* out, int items, int mode) {
    __shared__ float cell[128];
    int item = blockIdx.x * items / gridDim.x, end = (blockIdx.x + 1) * items / gridDim.x;
    while (item < end && mode == 3) combine<false>(cell, out, item++);
}
__global__ void combine_good(float* out, int items, int mode) {
    __shared__ float cell[128];
    int item = blockIdx.x * items / gridDim.x, end = (blockIdx.x + 1) * items / gridDim.x;
    while (item < end && mode == 3) combine<true>(cell, out, item++);
}
void run(float* out, int items, int mode) {
    combine_bad<<<108, dim3(32, 4)>>>(out, items, mode);
    combine_good<<<108, dim3(32, 4)>>>(out, items, mode);
}
