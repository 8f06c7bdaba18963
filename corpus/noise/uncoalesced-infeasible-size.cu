// No warning: blocks one thread wide are launched only when `width` is at most 1, so their access is contiguous.
// quiet: uncoalesced-access
template <int LANES>
__global__ void rows(float* out, const float* in, int width) {
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (threadIdx.x < width) out[row * width + threadIdx.x] = in[row * width + threadIdx.x] * 2;
}
int bits_for(int v) { int b = 0; while ((1 << b) < v) ++b; return b; }
void run(float* out, float* in, int width, int blocks) {
    switch (bits_for(width)) {
        case 0: rows<1><<<blocks, dim3(1, 128)>>>(out, in, width); break;
        case 5: rows<32><<<blocks, dim3(32, 4)>>>(out, in, width); break;
    }
}
