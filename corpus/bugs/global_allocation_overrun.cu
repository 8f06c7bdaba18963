// An error: the host allocates 1000 floats, and thread 999 reads element 1000.
__global__ void slope_bad(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i + 1] - in[i];  // expect: global-out-of-bounds error
}
__global__ void slope_good(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i + 1 < n) out[i] = in[i + 1] - in[i];
}
int main() {
    const int n = 1000;
    float *in, *out;
    cudaMalloc(&in, n * sizeof(float));
    cudaMalloc(&out, n * sizeof(float));
    cudaMemset(in, 0, n * sizeof(float));
    slope_bad<<<(n + 255) / 256, 256>>>(in, out, n);
    slope_good<<<(n + 255) / 256, 256>>>(in, out, n);
    return cudaDeviceSynchronize();
}
