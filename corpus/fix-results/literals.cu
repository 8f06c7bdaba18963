#include "buffers.h"

#define TINY 1e-300
#define HUGE_SCALE 1e305

__global__ void scale(const float *in, float *out) {
    float x = in[threadIdx.x];
    out[threadIdx.x] = x * 0.3 + 0.7;  //~ unsafe
    out[32 + threadIdx.x] = x * TINY * HUGE_SCALE;
    // Each fits a float, but the product between them does not.
    out[64 + threadIdx.x] = x * 1.1e30 * 1.1e30 * 1.1e-35;  //~ kept
    out[96 + threadIdx.x] = (x + 1.0e9) - 1.0e9;  //~ kept
    // As a float this literal is 1.
    out[128 + threadIdx.x] = x - x * 0.999999999;  //~ kept
}

int main() {
    float *out = zeros<float>(160);
    scale<<<1, 32>>>(numbers<float>(32), out);
    print(out, 160);
}
