// With WRONG: the allocation is of floats, and the kernel stores doubles.
#include "run.cuh"

__global__ void widen(double *data) {
    data[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

int main() {
    double *data;
    cudaMalloc(&data, 64 * (WRONG ? sizeof(float) : sizeof(double)));
    widen<<<2, 32>>>(data);
    return finish();
}
