// No warning: the asynchronous copy is from device to device, and the host's vector takes the other arm.
// quiet: pageable-async-copy
#include <vector>
int owner_of(const void* p);  // -1 for host memory
__global__ void touch(float* x) { x[threadIdx.x] += 1; }
void put(float* to, const float* from, size_t n, cudaStream_t s) {
    if (owner_of(from) == -1) cudaMemcpy(to, from, n * 4, cudaMemcpyHostToDevice);
    else cudaMemcpyAsync(to, from, n * 4, cudaMemcpyDeviceToDevice, s);
}
void run(float* d, size_t n, cudaStream_t s) {
    std::vector<float> h(n);
    put(d, h.data(), n, s);
    touch<<<1024, 256, 0, s>>>(d);
}
