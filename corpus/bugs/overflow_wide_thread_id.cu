// An overflow: the index and the count are 64-bit, so the grid may pass 2^32 threads, but the product wraps first.
#include <cstdint>
__global__ void zero_bad(char* data, uint64_t n) {
    uint64_t i = blockIdx.x * blockDim.x + threadIdx.x;  // expect: index-overflow warning
    if (i < n) data[i] = 0;
}
__global__ void zero_good(char* data, uint64_t n) {
    uint64_t i = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] = 0;
}
void run(char* data, uint64_t n) {
    zero_bad<<<(n + 255) / 256, 256>>>(data, n);
    zero_good<<<(n + 255) / 256, 256>>>(data, n);
}
