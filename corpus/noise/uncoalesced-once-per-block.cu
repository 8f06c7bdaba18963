// No warning: 8 lanes store 8 results once, after a long loop that takes all the time.
// quiet: uncoalesced-access
__global__ void totals(const float* in, float* out, int n) {
    float s = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) s += in[blockIdx.x * n + i];
    s += __shfl_down_sync(~0u, s, 1, 4); s += __shfl_down_sync(~0u, s, 2, 4);
    if (threadIdx.x % 4 == 0) out[blockIdx.x * 64 + threadIdx.x * 2] = s;
}
void run(float* a, float* b) { totals<<<1024, 32>>>(a, b, 1 << 16); }
