// At least a hint: the vectors follow one float for each warp, and the host picks any number of warps from 1 to 32.
__global__ void hold_bad(const float4* in, float4* out) {
    extern __shared__ __align__(16) float pool[];
    float4* held = reinterpret_cast<float4*>(pool + blockDim.y);
    int id = threadIdx.y * 32 + threadIdx.x;
    held[id] = in[id];  // expect: misaligned-vector hint
    __syncthreads();
    out[id] = held[id ^ 1];  // expect: misaligned-vector hint
}
__global__ void hold_good(const float4* in, float4* out) {
    extern __shared__ __align__(16) float pool[];
    float4* held = reinterpret_cast<float4*>(pool + (blockDim.y + 3) / 4 * 4);
    int id = threadIdx.y * 32 + threadIdx.x;
    held[id] = in[id];
    __syncthreads();
    out[id] = held[id ^ 1];
}
void run(const float4* in, float4* out, int vectors) {
    int warps = min(32, (vectors + 31) / 32);
    hold_bad<<<1, dim3(32, warps), 128 + warps * 512>>>(in, out);
    hold_good<<<1, dim3(32, warps), 128 + warps * 512>>>(in, out);
}
