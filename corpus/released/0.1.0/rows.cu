#include "common.cuh"

__global__ void fill_rows(float* out) { scatter(out, 1.f); }

__global__ void unlaunched_columns(float* out) { out[threadIdx.x * 1024 + threadIdx.y] = 0.f; }

void rows(float* out) {
    fill_rows<<<4096, 256>>>(out);
    flip<33><<<4096, dim3(WIDTH, WIDTH)>>>(out);
}
