// With WRONG: the host passes a pointer into the middle, and the whole length.
#include "run.cuh"

__global__ void negate(float *data, int n) {
    if (threadIdx.x < n) data[threadIdx.x] = -1;
}

int main() {
    negate<<<1, 64>>>(allocate<float>(64) + 32, WRONG ? 64 : 32);
    return finish();
}
