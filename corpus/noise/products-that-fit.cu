// quiet: index-overflow
__global__ void narrow(int count, float* data) { if (threadIdx.x < count) data[threadIdx.x] = 0; }

__global__ void wide(size_t count, int width, int scale, float* data) {
    size_t at = blockIdx.x * size_t{256} + threadIdx.x;
    if (at < count) data[at] = at % (width * scale);
}

void run(float* data, int batch, int height, int width) {
    size_t plane = height * width;
    wide<<<plane / 256 + 1, 256>>>(plane, width, batch, data);
    size_t rows = batch * batch * height;
    narrow<<<1024, 256>>>(rows, data);
    size_t volume = width * batch * height;  // expect: index-overflow
    wide<<<volume / 256 + 1, 256>>>(volume, width, batch, data);
}
