// With WRONG: nothing stops the spare threads of the last block.
#include "run.cuh"

__global__ void clear(int *data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (!WRONG && i >= n) return;
    data[i] = 0;
}

int main() {
    clear<<<(5000 + 255) / 256, 256>>>(allocate<int>(5000), 5000);
    return finish();
}
