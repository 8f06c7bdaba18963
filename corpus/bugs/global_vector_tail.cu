// Out of bounds: the test covers the first float of each vector, and the other three can pass `n`.
__global__ void scale_bad(float* x, float s, int n) {
    int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n) {
        float4 v = *reinterpret_cast<float4*>(x + i);  // expect: global-out-of-bounds warning
        *reinterpret_cast<float4*>(x + i) = make_float4(v.x * s, v.y * s, v.z * s, v.w * s);
    }
}
__global__ void scale_good(float* x, float s, int n) {
    int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (i + 3 < n) {
        float4 v = *reinterpret_cast<float4*>(x + i);
        *reinterpret_cast<float4*>(x + i) = make_float4(v.x * s, v.y * s, v.z * s, v.w * s);
    } else {
        for (; i < n; ++i) x[i] *= s;
    }
}
void run(float* x, float s, int n) {
    scale_bad<<<(n + 1023) / 1024, 256>>>(x, s, n);
    scale_good<<<(n + 1023) / 1024, 256>>>(x, s, n);
}
