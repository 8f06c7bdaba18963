#include "buffers.h"

constexpr int SIDE = 32;
#define X threadIdx.x
#define Y threadIdx.y

__global__ void flat(const float *in, float *out) {
    __shared__ float tile[SIDE * SIDE];  //~ unsafe
    tile[Y * SIDE + X] = in[Y * SIDE + X];  //~ unsafe
    __syncthreads();
    out[Y * SIDE + X] = tile[X * SIDE + Y];  //~ unsafe
}

__global__ void row_above(const float *in, float *out) {
    __shared__ float tile[SIDE * SIDE];
    int up = -SIDE;
    tile[X * SIDE + Y] = in[Y * SIDE + X];  //~ kept
    __syncthreads();
    if (Y > 0) out[Y * SIDE + X] = tile[Y * SIDE + X + up];
}

__global__ void next_element(const float *in, float *out) {
    __shared__ float tile[SIDE][SIDE];
    tile[X][Y] = in[Y * SIDE + X];  //~ kept
    __syncthreads();
    // The last thread of a row reads the first element of the next.
    if (Y < SIDE - 1) out[Y * SIDE + X] = tile[Y][X + 1];
}

__global__ void column_from_data(const float *in, float *out) {
    __shared__ float tile[SIDE * SIDE];
    tile[X * SIDE + Y] = in[Y * SIDE + X];  //~ kept
    __syncthreads();
    out[Y * SIDE + X] = tile[Y / 2 * SIDE + int(in[X] * 40)];
}

__global__ void other_build(const float *in, float *out) {
    __shared__ float tile[SIDE * SIDE];
    tile[X * SIDE + Y] = in[Y * SIDE + X];  //~ kept
    __syncthreads();
#ifdef OTHER
    out[Y * SIDE + X] = tile[Y / 2 * SIDE + X + 40];
#else
    out[Y * SIDE + X] = tile[Y * SIDE + X];
#endif
}

int main() {
    float *in = numbers<float>(1024), *out = zeros<float>(5 * 1024);
    dim3 block(SIDE, SIDE);
    flat<<<1, block>>>(in, out);
    row_above<<<1, block>>>(in, out + 1024);
    next_element<<<1, block>>>(in, out + 2048);
    column_from_data<<<1, block>>>(in, out + 3072);
    other_build<<<1, block>>>(in, out + 4096);
    print(out, 5 * 1024);
}
