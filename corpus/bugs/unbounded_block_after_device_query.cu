// An unbounded block: asking which device is current checks nothing about the size.
// flags: --select all
__global__ void number(int* out) { out[threadIdx.y * blockDim.x + threadIdx.x] = 1; }
__global__ void number_tiled(int* out, int across, int down) {
    int x = blockIdx.x * 32 + threadIdx.x;
    for (int y = threadIdx.y; y < down; y += 8)
        if (x < across) out[(size_t)y * across + x] = 1;
}
void run_bad(int* out, int across, int down) {
    int device;
    cudaGetDevice(&device);
    number<<<1, dim3(across, down)>>>(out);  // expect: unbounded-grid hint
}
void run_good(int* out, int across, int down) {
    int device;
    cudaGetDevice(&device);
    number_tiled<<<(across + 31) / 32, dim3(32, 8)>>>(out, across, down);
}
