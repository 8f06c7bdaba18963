// With WRONG: the last thread reads one element past the end.
#include "run.cuh"

__global__ void slope(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n - !WRONG) out[i] = in[i + 1] - in[i];
}

int main() {
    slope<<<4, 256>>>(allocate<float>(1000), allocate<float>(1000), 1000);
    return finish();
}
