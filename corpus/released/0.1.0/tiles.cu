#include "common.cuh"

__global__ void shift_tiles(float* out) {
    __shared__ float row[256];
    row[threadIdx.x] = threadIdx.x;
    scatter(out, row[(threadIdx.x + 64) % 256]);
}

void tiles(float* out) {
    shift_tiles<<<4096, 256>>>(out);
    flip<32><<<4096, dim3(WIDTH, WIDTH)>>>(out);
}
