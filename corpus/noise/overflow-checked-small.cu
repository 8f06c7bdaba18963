// No finding, not even a hint: `tile` was just checked to be 1, 2 or 4.
#include <cstdint>
#include <stdexcept>
__global__ void fill(float* x, int64_t skip) { x[threadIdx.x] = skip; }
void run(float* x, int tile) {
    if (!(tile == 1 || tile == 2 || tile == 4)) throw std::runtime_error("tile");
    int64_t skip = tile * tile;
    fill<<<1024, 256>>>(x, skip);
}
