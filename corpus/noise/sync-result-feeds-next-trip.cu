// No warning: the host picks the next trip's input from the result that it copies.
// quiet: sync-in-loop
__global__ void score(float* s, int last) { s[blockIdx.x * blockDim.x + threadIdx.x] += last; }
int choose(const float* s);
void run(float* d, float* h, int steps) {
    int last = 0;
    for (int t = 0; t < steps; ++t) {
        score<<<1024, 256>>>(d, last);
        cudaMemcpy(h, d, 4096, cudaMemcpyDeviceToHost);
        last = choose(h);
    }
}
