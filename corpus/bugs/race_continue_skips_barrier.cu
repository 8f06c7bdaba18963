// A race: a `continue` that the whole block takes skips the barrier that protects the next trip's store.
__global__ void tiles_bad(const float* gate, float* out, int tiles) {
    __shared__ float open[128];
    float total = 0;
    for (int t = 0; t < tiles; ++t) {
        open[threadIdx.x] = gate[t * 128 + threadIdx.x];  // expect: shared-race warning
        __syncthreads();
        bool shut = true;
        for (int i = threadIdx.x % 32; i < 128; i += 32) shut = shut && open[i] == 0;
        if (__all_sync(0xffffffffu, shut)) continue;
        total += open[127 - threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = total;
}
__global__ void tiles_good(const float* gate, float* out, int tiles) {
    __shared__ float open[128];
    float total = 0;
    for (int t = 0; t < tiles; ++t) {
        open[threadIdx.x] = gate[t * 128 + threadIdx.x];
        __syncthreads();
        bool shut = true;
        for (int i = threadIdx.x % 32; i < 128; i += 32) shut = shut && open[i] == 0;
        if (!__all_sync(0xffffffffu, shut)) total += open[127 - threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = total;
}
void run(const float* gate, float* out, int tiles) {
    tiles_bad<<<1, 128>>>(gate, out, tiles);
    tiles_good<<<1, 128>>>(gate, out, tiles);
}
