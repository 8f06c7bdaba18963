//! Small sources with known findings, for tests that are about something else.

/// No findings.
pub const CLEAN: &str = "\
__global__ void fill(float *out) {
    out[blockIdx.x * 256 + threadIdx.x] = 1.0f;
}
void run_fill(float *out, int blocks) { fill<<<blocks, 256>>>(out); }
";

/// One `bank-conflict`, at `tile[threadIdx.x][threadIdx.y]` on line 6, columns 15 to 45.
pub const CONFLICT: &str = "\
__global__ void flip(const float *in, float *out) {
    __shared__ float tile[32][32];
    int at = blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x;
    tile[threadIdx.y][threadIdx.x] = in[at];
    __syncthreads();
    out[at] = tile[threadIdx.x][threadIdx.y];
}
void run_flip(const float *in, float *out, int tiles) { flip<<<tiles, dim3(32, 32)>>>(in, out); }
";

/// One `uncoalesced-access`, on line 3.
pub const STRIDED: &str = "\
__global__ void gather(const float *in, float *out) {
    int at = blockIdx.x * 256 + threadIdx.x;
    out[at] = in[at * 32];
}
void run_gather(const float *in, float *out, int blocks) { gather<<<blocks, 256>>>(in, out); }
";

/// With a compiler, one `register-spill`: 96 sums under bounds that allow 64 registers.
pub const SPILLING: &str = "\
__global__ void __launch_bounds__(1024, 1) moments(const float *samples, float *out, int steps) {
    float sums[96] = {};
    for (int step = 0; step < steps; ++step) {
        float sample = samples[step * 1024 + threadIdx.x], power = 1;
#pragma unroll
        for (int k = 0; k < 96; ++k) sums[k] += power *= sample;
    }
#pragma unroll
    for (int k = 0; k < 96; ++k) out[k * 1024 + threadIdx.x] = sums[k];
}
void run_moments(const float *samples, float *out, int steps) {
    moments<<<4096, 1024>>>(samples, out, steps);
}
";
