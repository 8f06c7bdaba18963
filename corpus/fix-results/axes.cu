#include "buffers.h"

// The block is square in this build alone.
#ifdef OTHER
constexpr int HEIGHT = 4;
#else
constexpr int HEIGHT = 32;
#endif

__global__ void turned(float *out, int pitch) {
    out[threadIdx.x * pitch + threadIdx.y] = 1 + threadIdx.x;  //~ unsafe
}

__global__ void launched_in_a_macro(float *out, int pitch) {
    out[threadIdx.x * pitch + threadIdx.y] = 2;  //~ kept
}
#if defined(OTHER)
#define EXTRA(out) launched_in_a_macro<<<1, dim3(64, 2)>>>(out, 64)
#else
#define EXTRA(out)
#endif

__device__ int lane() { return threadIdx.x; }

__global__ void index_in_a_helper(float *out, int pitch) {
    float value = 3;
#ifdef OTHER
    value += lane();
#endif
    out[threadIdx.x * pitch + threadIdx.y] = value;  //~ kept
}

int main() {
    float *out = zeros<float>(3 * 4096);
    turned<<<1, dim3(32, HEIGHT)>>>(out, 64);  //~ unsafe
    launched_in_a_macro<<<1, dim3(32, 16)>>>(out + 4096, 64);
    EXTRA(out + 4096);
    index_in_a_helper<<<1, dim3(32, 16)>>>(out + 8192, 64);
    print(out, 3 * 4096);
}
