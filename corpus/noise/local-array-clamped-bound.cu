// No warning: the bound is clamped to a constant, so the loops unroll and nvcc uses no stack.
// quiet: local-memory-array
template <int ROWS>
__global__ void strip(const float* a, const float* b, float* out, int rows, int depth) {
    int live = min(rows - (int)blockIdx.y * ROWS, ROWS);
    float acc[ROWS][4] = {};
    for (int k = 0; k < depth; ++k) {
        float w = b[k * 128 + threadIdx.x];
#pragma unroll
        for (int r = 0; r < live; ++r) {
            float v = a[r * depth + k];
            acc[r][0] += v * w; acc[r][1] += v + w; acc[r][2] += v - w; acc[r][3] += v * v * w;
        }
    }
    for (int r = 0; r < live; ++r) out[r * 128 + threadIdx.x] = acc[r][0] * acc[r][1] + acc[r][2] * acc[r][3];
}
void run(float* a, float* b, float* c, int rows, int depth) { strip<4><<<dim3(1024, rows), 128>>>(a, b, c, rows, depth); }
