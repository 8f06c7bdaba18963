// An uninitialised read: 8 warps write 8 slots, and the first warp sums all 32.
__global__ void total_bad(const float* in, float* out) {
    __shared__ float part[32];
    float s = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (int d = 16; d; d >>= 1) s += __shfl_xor_sync(0xffffffff, s, d);
    if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = s;
    __syncthreads();
    if (threadIdx.x < 32) {
        s = part[threadIdx.x];  // expect: uninitialized-read warning
        for (int d = 16; d; d >>= 1) s += __shfl_xor_sync(0xffffffff, s, d);
        if (threadIdx.x == 0) out[blockIdx.x] = s;
    }
}
__global__ void total_good(const float* in, float* out) {
    __shared__ float part[32];
    float s = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (int d = 16; d; d >>= 1) s += __shfl_xor_sync(0xffffffff, s, d);
    if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = s;
    __syncthreads();
    if (threadIdx.x < 32) {
        s = threadIdx.x < blockDim.x / 32 ? part[threadIdx.x] : 0.0f;
        for (int d = 16; d; d >>= 1) s += __shfl_xor_sync(0xffffffff, s, d);
        if (threadIdx.x == 0) out[blockIdx.x] = s;
    }
}
void run(const float* in, float* out) {
    total_bad<<<1024, 256>>>(in, out);
    total_good<<<1024, 256>>>(in, out);
}
