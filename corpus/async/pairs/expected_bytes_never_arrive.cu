// A deadlock: the barrier is told to expect 4096 bytes, and the one copy delivers 1024.
// finds: barrier-deadlock, as an error
#include <cstdint>
__device__ inline uint32_t shared_address(const void* p) { return (uint32_t)__cvta_generic_to_shared(p); }
__device__ inline void barrier_init(uint64_t* bar, int count) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(bar)), "r"(count) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}
__device__ inline void arrive_expecting(uint64_t* bar, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(bar)), "r"(bytes) : "memory");
}
__device__ inline void wait_parity(uint64_t* bar, int parity) {
    asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra AGAIN; }"
                 ::"r"(shared_address(bar)), "r"(parity) : "memory");
}
__device__ inline void bulk_load(void* to, const void* from, int bytes, uint64_t* bar) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(bar)) : "memory");
}

__global__ void fetch_bad(const float* in, float* out) {
    __shared__ alignas(128) float tile[1024];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) barrier_init(&full, 1);
    __syncthreads();
    if (threadIdx.x == 0) {
        arrive_expecting(&full, sizeof(tile));
        bulk_load(tile, in + blockIdx.x * 1024, 1024, &full);
    }
    wait_parity(&full, 0);
    out[blockIdx.x * 128 + threadIdx.x] = tile[threadIdx.x];
}
__global__ void fetch_good(const float* in, float* out) {
    __shared__ alignas(128) float tile[1024];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) barrier_init(&full, 1);
    __syncthreads();
    if (threadIdx.x == 0) {
        arrive_expecting(&full, sizeof(tile));
        bulk_load(tile, in + blockIdx.x * 1024, sizeof(tile), &full);
    }
    wait_parity(&full, 0);
    out[blockIdx.x * 128 + threadIdx.x] = tile[threadIdx.x];
}
void run(const float* in, float* out) {
    fetch_bad<<<132, 128>>>(in, out);
    fetch_good<<<132, 128>>>(in, out);
}
