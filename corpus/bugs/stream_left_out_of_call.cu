// Two calls go to the default stream, between launches on a given one, because their stream argument is left to its default.
#include <cub/device/device_scan.cuh>
__global__ void bump(int* data) { data[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
void run_bad(int* data, int* sums, void* scratch, size_t bytes, cudaEvent_t ready, cudaStream_t stream) {
    bump<<<256, 256, 0, stream>>>(data);
    cub::DeviceScan::InclusiveSum(scratch, bytes, data, sums, 65536);  // expect: default-stream-launch warning
    bump<<<256, 256, 0, stream>>>(sums);
    cudaEventRecord(ready);  // expect: default-stream-launch warning
}
void run_good(int* data, int* sums, void* scratch, size_t bytes, cudaEvent_t ready, cudaStream_t stream) {
    bump<<<256, 256, 0, stream>>>(data);
    cub::DeviceScan::InclusiveSum(scratch, bytes, data, sums, 65536, stream);
    bump<<<256, 256, 0, stream>>>(sums);
    cudaEventRecord(ready, stream);
}
