// A race between warps, with both of the block sizes that the host picks from: a shuffle orders nothing across warps.
__global__ void spread_bad(const float* in, float* out) {
    __shared__ float part[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    float v = in[blockIdx.x * blockDim.x + threadIdx.x];
    if (warp == 0) part[lane] = 0;
    __syncthreads();
    if (lane == 0) part[warp] = v;
    __syncthreads();
    float first = part[lane];
    first += __shfl_xor_sync(0xffffffffu, first, 1);
    if (warp == 0) part[lane] = 1;  // expect: shared-race warning
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = first * part[lane];
}
__global__ void spread_good(const float* in, float* out) {
    __shared__ float part[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    float v = in[blockIdx.x * blockDim.x + threadIdx.x];
    if (warp == 0) part[lane] = 0;
    __syncthreads();
    if (lane == 0) part[warp] = v;
    __syncthreads();
    float first = part[lane];
    first += __shfl_xor_sync(0xffffffffu, first, 1);
    __syncthreads();
    if (warp == 0) part[lane] = 1;
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = first * part[lane];
}
void run(const float* in, float* out, int rows, int width) {
    int threads = width <= 64 ? 64 : 128;
    spread_bad<<<rows, threads>>>(in, out);
    spread_good<<<rows, threads>>>(in, out);
}
