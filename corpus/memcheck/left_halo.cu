// With WRONG: the first thread reads one element before the start.
#include "run.cuh"

__global__ void blur(const float *in, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i] + in[WRONG ? i - 1 : max(i - 1, 0)];
}

int main() {
    blur<<<8, 128>>>(allocate<float>(1024), allocate<float>(1024));
    return finish();
}
