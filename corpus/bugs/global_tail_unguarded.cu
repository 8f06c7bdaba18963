// Out of bounds: the grid is rounded up, and nothing stops the spare threads of the last blocks.
__global__ void halve_bad(float* image, int width, int height) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    image[(size_t)y * width + x] *= 0.5f;  // expect: global-out-of-bounds warning
}
__global__ void halve_good(float* image, int width, int height) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x >= width || y >= height) return;
    image[(size_t)y * width + x] *= 0.5f;
}
void run(float* image, int width, int height) {
    dim3 grid((width + 31) / 32, (height + 7) / 8);
    halve_bad<<<grid, dim3(32, 8)>>>(image, width, height);
    halve_good<<<grid, dim3(32, 8)>>>(image, width, height);
}
