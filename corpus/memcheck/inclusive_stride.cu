// With WRONG: a grid-stride loop takes in its bound, in a block that is neither the first nor the last.
#include "run.cuh"

__global__ void number(int *data, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n + WRONG; i += gridDim.x * blockDim.x)
        data[i] = i;
}

int main() {
    number<<<8, 128>>>(allocate<int>(1000000), 1000000);
    return finish();
}
