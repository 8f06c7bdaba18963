// With WRONG: there is room for one result fewer than there are blocks.
#include "run.cuh"

__global__ void count(int *results) {
    if (threadIdx.x == 0) atomicAdd(&results[blockIdx.x], 1);
}

int main() {
    count<<<(1000 + 255) / 256, 256>>>(allocate<int>(1000 / 256 + !WRONG));
    return finish();
}
