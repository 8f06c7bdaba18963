// No warning: each lane reads its entry once, before a long loop, so as to avoid divergent constant reads in it.
// quiet: divergent-constant-access
__constant__ float levels[16];
__global__ void decode(const unsigned char* in, float* out, int n) {
    float mine = threadIdx.x % 32 < 16 ? levels[threadIdx.x % 32] : 0, s = 0;
    for (int i = 0; i < n; ++i) s += __shfl_sync(~0u, mine, in[i * 128 + threadIdx.x] & 15);
    out[blockIdx.x * 128 + threadIdx.x] = s;
}
void run(unsigned char* a, float* b) { decode<<<1024, 128>>>(a, b, 4096); }
