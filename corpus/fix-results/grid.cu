#include "buffers.h"

__global__ void guarded(float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] += 1;
}

__global__ void unguarded(float *out) { out[blockIdx.x * blockDim.x + threadIdx.x] += 2; }

// Rounding up would take the second kernel past the end.
void both(float *out, int n) {
    int blocks = n / 64;  //~ kept
    guarded<<<blocks, 64>>>(out, n);
    unguarded<<<blocks, 64>>>(out);
}

void alone(float *out, int n) { guarded<<<n / 64, 64>>>(out, n); }  //~ unsafe

int main(int count, char **) {
    float *out = zeros<float>(256);
    both(out, 100 * count);
    alone(out, 127 + count);
    print(out, 256);
}
