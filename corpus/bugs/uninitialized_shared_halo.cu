// An uninitialised read: nothing writes the last element of the tile, and the last thread's result uses it.
__global__ void smooth_bad(const float* in, float* out) {
    __shared__ float tile[257];
    int i = blockIdx.x * 256 + threadIdx.x;
    tile[threadIdx.x] = in[i];
    __syncthreads();
    out[i] = tile[threadIdx.x] + tile[threadIdx.x + 1];  // expect: uninitialized-read warning
}
__global__ void smooth_good(const float* in, float* out) {
    __shared__ float tile[257];
    int i = blockIdx.x * 256 + threadIdx.x;
    tile[threadIdx.x] = in[i];
    if (threadIdx.x == 0) tile[256] = 0;
    __syncthreads();
    out[i] = tile[threadIdx.x] + tile[threadIdx.x + 1];
}
void run(const float* in, float* out) {
    smooth_bad<<<1024, 256>>>(in, out);
    smooth_good<<<1024, 256>>>(in, out);
}
