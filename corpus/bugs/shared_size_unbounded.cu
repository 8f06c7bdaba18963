// An unbounded launch: dynamic shared memory grows with an argument, and past 12,288 columns it fails without an opt-in.
// flags: --select all
__global__ void mirror_bad(float* rows, int cols) {
    extern __shared__ float line[];
    float* row = rows + (size_t)blockIdx.x * cols;
    for (int i = threadIdx.x; i < cols; i += blockDim.x) line[i] = row[i];
    __syncthreads();
    for (int i = threadIdx.x; i < cols; i += blockDim.x) row[i] = line[cols - 1 - i];
}
__global__ void mirror_good(float* rows, int cols) {
    extern __shared__ float line[];
    float* row = rows + (size_t)blockIdx.x * cols;
    for (int i = threadIdx.x; i < cols; i += blockDim.x) line[i] = row[i];
    __syncthreads();
    for (int i = threadIdx.x; i < cols; i += blockDim.x) row[i] = line[cols - 1 - i];
}
void run_bad(float* rows, int count, int cols) {
    mirror_bad<<<count, 256, cols * sizeof(float)>>>(rows, cols);  // expect: unbounded-grid hint
}
cudaError_t run_good(float* rows, int count, int cols) {
    cudaError_t status = cudaFuncSetAttribute(mirror_good, cudaFuncAttributeMaxDynamicSharedMemorySize, cols * sizeof(float));
    if (status == cudaSuccess) mirror_good<<<count, 256, cols * sizeof(float)>>>(rows, cols);
    return status;
}
