// The build passes -DWITH_CARD: either the kernel is analysed with it, or the output names that flag as what is missing.
#ifdef WITH_CARD
#define SPAN 512
#endif
__global__ void mirror_span(float* x) {
    __shared__ float s[SPAN];
    s[threadIdx.x] = x[blockIdx.x * SPAN + threadIdx.x];
    __syncthreads();
    x[blockIdx.x * SPAN + threadIdx.x] = s[SPAN - 1 - threadIdx.x];
}
void run(float* x) { mirror_span<<<1024, SPAN>>>(x); }
