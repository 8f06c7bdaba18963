// Out of bounds: `count` is 64 in every block but the last, so the guard does not keep the wider stride inside the array.
__global__ void stage_bad(const float* points, float* out, int n, int layout) {
    __shared__ float staged[64 * 3];
    int count = min(n - (int)blockIdx.x * 64, 64);
    if (layout == 1 && threadIdx.x < count) staged[threadIdx.x * 5] = points[blockIdx.x * 64 + threadIdx.x];  // expect: shared-out-of-bounds warning
    __syncthreads();
    if (threadIdx.x < count) out[blockIdx.x * 64 + threadIdx.x] = staged[0];
}
__global__ void stage_good(const float* points, float* out, int n, int layout) {
    __shared__ float staged[64 * 3];
    int count = min(n - (int)blockIdx.x * 64, 64);
    if (layout == 1 && threadIdx.x < count) staged[threadIdx.x * 3] = points[blockIdx.x * 64 + threadIdx.x];
    __syncthreads();
    if (threadIdx.x < count) out[blockIdx.x * 64 + threadIdx.x] = staged[0];
}
void run(const float* points, float* out, int n, int layout) {
    stage_bad<<<(n + 63) / 64, 64>>>(points, out, n, layout);
    stage_good<<<(n + 63) / 64, 64>>>(points, out, n, layout);
}
