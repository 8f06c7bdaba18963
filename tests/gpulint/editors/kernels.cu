// Two kernels with a flaw each, which the tests open in real editors.

__global__ void transpose(float *out, const float *in, int n) {
    __shared__ float tile[32][32];
    int x = blockIdx.x * 32, y = blockIdx.y * 32;
    tile[threadIdx.y][threadIdx.x] = in[(y + threadIdx.y) * n + x + threadIdx.x];
    __syncthreads();
    float value = tile[threadIdx.x][threadIdx.y];
    out[(x + threadIdx.y) * n + y + threadIdx.x] = value;
}

// Its 96 sums do not fit in the 64 registers that the launch bounds leave.
__global__ void __launch_bounds__(1024) moments(float *out, const float *in, int steps) {
    float sums[96] = {};
    for (int step = 0; step < steps; ++step) {
        float x = in[step * 1024 + threadIdx.x], power = 1.0f;
#pragma unroll
        for (int k = 0; k < 96; ++k) sums[k] += power *= x;
    }
#pragma unroll
    for (int k = 0; k < 96; ++k) out[k * 1024 + threadIdx.x] = sums[k];
}

void run(float *out, const float *in) {
    transpose<<<dim3(128, 128), dim3(32, 32)>>>(out, in, 4096);
    moments<<<1024, 1024>>>(out, in, 64);
}
