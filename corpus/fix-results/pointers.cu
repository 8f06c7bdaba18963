#include "buffers.h"

__global__ void ramp(float *gain, float *out, int rows) {  //~ unsafe
    for (int row = 0; row < rows; ++row) out[row * 32 + threadIdx.x] = gain[threadIdx.x] * row;
}

__global__ void in_place(float *gain, float *out, int rows) {
    for (int row = 0; row < rows; ++row) out[row * 32 + threadIdx.x] = gain[threadIdx.x] * 3;  //~ kept
}

int main() {
    float *gain = numbers<float>(256), *out = zeros<float>(256);
    ramp<<<1, 32>>>(gain, out, 8);
    in_place<<<1, 32>>>(gain, gain, 8);
    print(out, 256);
    print(gain, 256);
}
