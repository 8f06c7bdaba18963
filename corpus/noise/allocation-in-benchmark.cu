// No warning: the sweep needs a buffer of another size on each trip, and allocates it outside the timed part.
// quiet: allocation-in-loop
__global__ void work(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
float measure(int n) {
    float *d, ms; cudaEvent_t a, b;
    cudaMalloc(&d, n * sizeof(float));
    cudaEventCreate(&a); cudaEventCreate(&b);
    cudaEventRecord(a); work<<<n / 256, 256>>>(d); cudaEventRecord(b);
    cudaEventSynchronize(b); cudaEventElapsedTime(&ms, a, b);
    cudaFree(d);
    return ms;
}
int main() { float t = 0; for (int j = 1; j <= 64; ++j) t += measure(j << 20); return t > 0; }
