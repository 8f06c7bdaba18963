// An overflow: one product is widened before it is taken, and the other, in the same sum, wraps in a large enough image.
#include <cstdint>
struct Shape { int pixels, channels, image, per_block; };
__global__ void clear_bad(float* data, Shape s) {
    int begin = blockIdx.x * s.per_block, end = min(begin + s.per_block, s.pixels);
    for (int pixel = begin; pixel < end; ++pixel) {
        int64_t at = (int64_t)blockIdx.y * s.image + pixel * s.channels + threadIdx.x;  // expect: index-overflow warning
        data[at] = 0;
    }
}
__global__ void clear_good(float* data, Shape s) {
    int begin = blockIdx.x * s.per_block, end = min(begin + s.per_block, s.pixels);
    for (int pixel = begin; pixel < end; ++pixel) {
        int64_t at = (int64_t)blockIdx.y * s.image + (int64_t)pixel * s.channels + threadIdx.x;
        data[at] = 0;
    }
}
void run(float* data, Shape s, int images) {
    dim3 grid((s.pixels + s.per_block - 1) / s.per_block, images);
    clear_bad<<<grid, 128>>>(data, s);
    clear_good<<<grid, 128>>>(data, s);
}
