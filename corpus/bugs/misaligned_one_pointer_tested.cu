// A hint: the first launcher tests the alignment of the source alone, and both pointers are then used as vectors.
#include <cstdint>
__global__ void move_floats(const float* from, float* to, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) to[i] = from[i];
}
__global__ void move_vectors_bad(const float* from, float* to, int vectors) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < vectors) reinterpret_cast<float4*>(to)[i] = reinterpret_cast<const float4*>(from)[i];  // here
}
void run_bad(const float* from, float* to, int n) {
    if (n % 4 == 0 && (uintptr_t)from % 16 == 0)  // here
        move_vectors_bad<<<(n / 4 + 255) / 256, 256>>>(from, to, n / 4);  // expect: misaligned-vector hint
    else
        move_floats<<<(n + 255) / 256, 256>>>(from, to, n);
}
__global__ void move_vectors_good(const float* from, float* to, int vectors) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < vectors) reinterpret_cast<float4*>(to)[i] = reinterpret_cast<const float4*>(from)[i];
}
void run_good(const float* from, float* to, int n) {
    if (n % 4 == 0 && (uintptr_t)from % 16 == 0 && (uintptr_t)to % 16 == 0)
        move_vectors_good<<<(n / 4 + 255) / 256, 256>>>(from, to, n / 4);
    else
        move_floats<<<(n + 255) / 256, 256>>>(from, to, n);
}
