// Every trip waits for parity 0. On the second, the wait passes before the data is there or never ends, so either finding is right.
// finds: barrier-deadlock or missing-async-wait or shared-race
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

__global__ void sum_bad(const float* in, float* out) {
    __shared__ alignas(128) float tile[128];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) barrier_init(&full, 1);
    __syncthreads();
    float sum = 0;
    for (int step = 0; step < 4; ++step) {
        if (threadIdx.x == 0) {
            arrive_expecting(&full, sizeof(tile));
            bulk_load(tile, in + (blockIdx.x * 4 + step) * 128, sizeof(tile), &full);
        }
        wait_parity(&full, 0);
        sum += tile[threadIdx.x];
        __syncthreads();
    }
    out[blockIdx.x * 128 + threadIdx.x] = sum;
}
__global__ void sum_good(const float* in, float* out) {
    __shared__ alignas(128) float tile[128];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) barrier_init(&full, 1);
    __syncthreads();
    float sum = 0;
    for (int step = 0; step < 4; ++step) {
        if (threadIdx.x == 0) {
            arrive_expecting(&full, sizeof(tile));
            bulk_load(tile, in + (blockIdx.x * 4 + step) * 128, sizeof(tile), &full);
        }
        wait_parity(&full, step & 1);
        sum += tile[threadIdx.x];
        __syncthreads();
    }
    out[blockIdx.x * 128 + threadIdx.x] = sum;
}
void run(const float* in, float* out) {
    sum_bad<<<132, 128>>>(in, out);
    sum_good<<<132, 128>>>(in, out);
}
