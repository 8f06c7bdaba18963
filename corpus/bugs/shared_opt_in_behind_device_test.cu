// An invalid launch: both arms ask for 64 KB with no opt-in, and the test of the number of multiprocessors has no bearing on that.
__global__ void wide_bad(float* data) {
    extern __shared__ float pool[];
    pool[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = pool[127 - threadIdx.x];
}
__global__ void wide_good(float* data) {
    extern __shared__ float pool[];
    pool[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = pool[127 - threadIdx.x];
}
void run_bad(float* data, int jobs) {
    int units;
    cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0);
    if (jobs > units) wide_bad<<<units, 128, 65536>>>(data);  // expect: invalid-launch warning
    else wide_bad<<<jobs, 128, 65536>>>(data);  // expect: invalid-launch warning
}
void run_good(float* data, int jobs) {
    int units;
    cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0);
    cudaFuncSetAttribute(wide_good, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
    if (jobs > units) wide_good<<<units, 128, 65536>>>(data);
    else wide_good<<<jobs, 128, 65536>>>(data);
}
