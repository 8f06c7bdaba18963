// A global race: thread 0 says that its block is done while other warps of the block may not have stored yet.
__global__ void finish_bad(const float* in, float* partial, unsigned* done) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    partial[i] = in[i] * in[i];
    __threadfence();
    if (threadIdx.x == 0) atomicAdd(done, 1);  // expect: global-race warning
}
__global__ void finish_good(const float* in, float* partial, unsigned* done) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    partial[i] = in[i] * in[i];
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(done, 1);
}
void run(const float* in, float* partial, unsigned* done) {
    finish_bad<<<256, 256>>>(in, partial, done);
    finish_good<<<256, 256>>>(in, partial, done);
}
