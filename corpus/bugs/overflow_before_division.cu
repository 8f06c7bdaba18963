// A narrow index: the quotient fits in 32 bits, but the product that is divided need not.
// flags: --select all
__global__ void share_bad(float* data, int jobs) {
    int begin = blockIdx.x * jobs / gridDim.x;  // expect: narrow-index hint
    data[begin + threadIdx.x] = 0;
}
__global__ void share_good(float* data, int jobs) {
    int begin = (long long)blockIdx.x * jobs / gridDim.x;
    data[begin + threadIdx.x] = 0;
}
void run(float* data, int jobs, int blocks) {
    share_bad<<<blocks, 128>>>(data, jobs);
    share_good<<<blocks, 128>>>(data, jobs);
}
