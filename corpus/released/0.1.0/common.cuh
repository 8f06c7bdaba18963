#pragma once

__device__ inline void scatter(float* out, float value) {
    out[(blockIdx.x * blockDim.x + threadIdx.x) * WIDTH] = value;
}

template <int PITCH> __global__ void flip(float* out) {
    __shared__ float tile[WIDTH][PITCH];
    tile[threadIdx.x][threadIdx.y] = threadIdx.x;
    __syncthreads();
    out[(blockIdx.x * WIDTH + threadIdx.y) * WIDTH + threadIdx.x] = tile[threadIdx.y][threadIdx.x];
}
