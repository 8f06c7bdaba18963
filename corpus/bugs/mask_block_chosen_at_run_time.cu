// The mask leaves out lanes 16 to 31, which make the call in every block size that the host picks but the smallest.
__global__ void peak_bad(const float* in, float* out) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    float v = in[id];
    for (int d = 8; d > 0; d /= 2) v = fmaxf(v, __shfl_xor_sync(0xffffu, v, d));  // expect: warp-mask-mismatch warning
    if (id % 16 == 0) out[id / 16] = v;
}
__global__ void peak_good(const float* in, float* out) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned team = 0xffffu << (threadIdx.x & 16);
    float v = in[id];
    for (int d = 8; d > 0; d /= 2) v = fmaxf(v, __shfl_xor_sync(team, v, d));
    if (id % 16 == 0) out[id / 16] = v;
}
void run(const float* in, float* out, int teams) {
    int each = 1;
    if (teams % 8 == 0) each = 8;
    else if (teams % 2 == 0) each = 2;
    peak_bad<<<teams / each, each * 16>>>(in, out);
    peak_good<<<teams / each, each * 16>>>(in, out);
}
