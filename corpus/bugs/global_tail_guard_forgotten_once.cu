// Out of bounds: one access tests `i < n`, which shows that `i` can pass `n`, and another with the same index does not.
__global__ void weigh_bad(const float* in, const float* weight, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float w = weight[i];  // expect: global-out-of-bounds warning
    if (i < n) out[i] = in[i] * w;
}
__global__ void weigh_good(const float* in, const float* weight, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float w = i < n ? weight[i] : 0.0f;
    if (i < n) out[i] = in[i] * w;
}
void run(const float* in, const float* weight, float* out, int n) {
    weigh_bad<<<(n + 255) / 256, 256>>>(in, weight, out, n);
    weigh_good<<<(n + 255) / 256, 256>>>(in, weight, out, n);
}
