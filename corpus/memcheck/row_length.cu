// With WRONG: a helper takes the height for the length of a row.
#include "run.cuh"

struct Image { float *pixels; int width, height; };

__device__ void put(Image image, int x, int y, float value) {
    image.pixels[y * (WRONG ? image.height : image.width) + x] = value;
}

__global__ void paint(Image image) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x < image.width && y < image.height) put(image, x, y, 1);
}

int main() {
    paint<<<dim3(2, 2), dim3(16, 16)>>>({allocate<float>(20 * 22), 20, 22});
    return finish();
}
