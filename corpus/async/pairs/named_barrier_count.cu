// A deadlock: 64 threads wait at a named barrier for 128, while the other 64 wait for them at `__syncthreads`.
// finds: barrier-deadlock, as an error
__global__ void pair_bad(const float* in, float* out) {
    __shared__ float first[64], second[64];
    if (threadIdx.x < 64) {
        first[threadIdx.x] = in[blockIdx.x * 64 + threadIdx.x];
        asm volatile("bar.sync 1, 128;" ::: "memory");
        second[threadIdx.x] = first[threadIdx.x] + first[threadIdx.x ^ 32];
    }
    __syncthreads();
    out[blockIdx.x * 128 + threadIdx.x] = second[threadIdx.x / 2];
}
__global__ void pair_good(const float* in, float* out) {
    __shared__ float first[64], second[64];
    if (threadIdx.x < 64) {
        first[threadIdx.x] = in[blockIdx.x * 64 + threadIdx.x];
        asm volatile("bar.sync 1, 64;" ::: "memory");
        second[threadIdx.x] = first[threadIdx.x] + first[threadIdx.x ^ 32];
    }
    __syncthreads();
    out[blockIdx.x * 128 + threadIdx.x] = second[threadIdx.x / 2];
}
void run(const float* in, float* out) {
    pair_bad<<<132, 128>>>(in, out);
    pair_good<<<132, 128>>>(in, out);
}
