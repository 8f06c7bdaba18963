// A deadlock: the barrier counts 256 arrivals, and the block has 128 threads that arrive once each.
// finds: barrier-deadlock, as an error
#include <cstdint>
__device__ inline uint32_t shared_address(const void* p) { return (uint32_t)__cvta_generic_to_shared(p); }
__device__ inline void barrier_init(uint64_t* bar, int count) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(bar)), "r"(count) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}
__device__ inline void arrive(uint64_t* bar) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(bar)) : "memory");
}
__device__ inline void wait_parity(uint64_t* bar, int parity) {
    asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra AGAIN; }"
                 ::"r"(shared_address(bar)), "r"(parity) : "memory");
}

__global__ void swap_bad(const float* in, float* out) {
    __shared__ float tile[128];
    __shared__ uint64_t ready;
    if (threadIdx.x == 0) barrier_init(&ready, 256);
    __syncthreads();
    tile[threadIdx.x] = in[blockIdx.x * 128 + threadIdx.x];
    arrive(&ready);
    wait_parity(&ready, 0);
    out[blockIdx.x * 128 + threadIdx.x] = tile[threadIdx.x ^ 64];
}
__global__ void swap_good(const float* in, float* out) {
    __shared__ float tile[128];
    __shared__ uint64_t ready;
    if (threadIdx.x == 0) barrier_init(&ready, 128);
    __syncthreads();
    tile[threadIdx.x] = in[blockIdx.x * 128 + threadIdx.x];
    arrive(&ready);
    wait_parity(&ready, 0);
    out[blockIdx.x * 128 + threadIdx.x] = tile[threadIdx.x ^ 64];
}
void run(const float* in, float* out) {
    swap_bad<<<132, 128>>>(in, out);
    swap_good<<<132, 128>>>(in, out);
}
