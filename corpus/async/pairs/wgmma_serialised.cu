// A warning that passes on what ptxas says: an accumulator is scaled while a `wgmma` on it is in flight.
// finds: serialized-wgmma
// compiled
#include <cstdint>
__device__ inline uint32_t shared_address(const void* p) { return (uint32_t)__cvta_generic_to_shared(p); }
__device__ inline uint64_t describe(const void* tile) {  // no swizzle; core matrices 128 bytes apart along K, 256 along M or N
    return (shared_address(tile) & 0x3ffff) >> 4 | 8ull << 16 | 16ull << 32;
}
__device__ inline void stage_operands(uint32_t* tile, const uint32_t* in) {  // 64 x 16 halves, then 8 x 16
    for (int i = threadIdx.x; i < 576; i += blockDim.x) tile[i] = in[i];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
}
__device__ __forceinline__ void mma(float (&d)[4], uint64_t a, uint64_t b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(a), "l"(b) : "memory");
}
__device__ __forceinline__ void mma_fence(float (&d)[4]) {
    asm volatile("wgmma.fence.sync.aligned;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) :: "memory");
}
__device__ __forceinline__ void mma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
__device__ __forceinline__ void mma_wait(float (&d)[4]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) :: "memory");
}

__global__ void product_bad(const uint32_t* in, const float* factor, float* out) {
    __shared__ alignas(128) uint32_t tile[576];
    stage_operands(tile, in);
    uint64_t a = describe(tile), b = describe(tile + 512);
    float d[4] = {};
    mma_fence(d);
    mma(d, a, b);
    d[0] *= *factor;
    mma(d, a, b);
    mma_commit();
    mma_wait(d);
    out[blockIdx.x * 128 + threadIdx.x] = d[0] + d[1] + d[2] + d[3];
}
__global__ void product_good(const uint32_t* in, const float* factor, float* out) {
    __shared__ alignas(128) uint32_t tile[576];
    stage_operands(tile, in);
    uint64_t a = describe(tile), b = describe(tile + 512);
    float d[4] = {};
    mma_fence(d);
    mma(d, a, b);
    mma(d, a, b);
    mma_commit();
    mma_wait(d);
    d[0] *= *factor;
    out[blockIdx.x * 128 + threadIdx.x] = d[0] + d[1] + d[2] + d[3];
}
void run(const uint32_t* in, const float* factor, float* out) {
    product_bad<<<132, 128>>>(in, factor, out);
    product_good<<<132, 128>>>(in, factor, out);
}
