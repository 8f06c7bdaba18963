// A global race: a sum stands where a product was meant, so neighbouring blocks update nearly the same elements.
__global__ void twice_bad(float* data, int n) {
    for (int i = blockIdx.x + blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) data[i] *= 2;  // expect: global-race warning
}
__global__ void twice_good(float* data, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) data[i] *= 2;
}
void run(float* data, int n) {
    twice_bad<<<256, 256>>>(data, n);
    twice_good<<<256, 256>>>(data, n);
}
