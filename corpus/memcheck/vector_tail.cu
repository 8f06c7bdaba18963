// With WRONG: the test covers the first float of the last vector alone.
#include "run.cuh"

__global__ void zero(float *data, int n) {
    int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (i + (WRONG ? 0 : 3) < n) *reinterpret_cast<float4 *>(data + i) = make_float4(0, 0, 0, 0);
}

int main() {
    zero<<<2, 128>>>(allocate<float>(1002), 1002);
    return finish();
}
