// Out of bounds for every `n`: the kernel carves two arrays of doubles from dynamic shared memory, and one launch pays for floats.
__global__ void pair_up_bad(const double* in, double* out, int n) {
    extern __shared__ double pool[];
    double* second = pool + n;
    for (int i = threadIdx.x; i < n; i += blockDim.x) pool[i] = second[i] = in[i];  // expect: shared-out-of-bounds warning
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = pool[i] + second[n - 1 - i];  // expect: shared-out-of-bounds warning
}
__global__ void pair_up_good(const double* in, double* out, int n) {
    extern __shared__ double pool[];
    double* second = pool + n;
    for (int i = threadIdx.x; i < n; i += blockDim.x) pool[i] = second[i] = in[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = pool[i] + second[n - 1 - i];
}
void run_bad(const double* in, double* out, int n) {
    if (n > 1024) return;
    pair_up_bad<<<1, 128, 2 * n * sizeof(float)>>>(in, out, n);
}
void run_good(const double* in, double* out, int n) {
    if (n > 1024) return;
    pair_up_good<<<1, 128, 2 * n * sizeof(double)>>>(in, out, n);
}
