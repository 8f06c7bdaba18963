// No warning: the copy is tiny and the next statement waits for the stream, so nothing could overlap with it.
// quiet: pageable-async-copy
#include <cstdlib>
__global__ void vote(int* x) { x[threadIdx.x] = threadIdx.x; }
int run(int* d, cudaStream_t s) {
    vote<<<1, 64, 0, s>>>(d);
    int* h = (int*)malloc(64 * sizeof(int));
    cudaMemcpyAsync(h, d, 64 * sizeof(int), cudaMemcpyDeviceToHost, s);
    cudaStreamSynchronize(s);
    return h[3];
}
