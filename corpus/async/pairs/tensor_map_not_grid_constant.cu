// An error: the address of a map that is passed by value is that of a local copy, unless the parameter is `__grid_constant__`.
// finds: invalid-tensor-map, as an error
#include <cuda.h>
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
__device__ inline void tensor_load(void* to, const CUtensorMap* map, int x, int y, uint64_t* bar) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
                 ::"r"(shared_address(to)), "l"(map), "r"(x), "r"(y), "r"(shared_address(bar)) : "memory");
}

__global__ void fetch_bad(const CUtensorMap map, float* out) {
    __shared__ alignas(128) float tile[32 * 32];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) barrier_init(&full, 1);
    __syncthreads();
    if (threadIdx.x == 0) {
        arrive_expecting(&full, sizeof(tile));
        tensor_load(tile, &map, 0, blockIdx.x * 32, &full);
    }
    wait_parity(&full, 0);
    out[blockIdx.x * 128 + threadIdx.x] = tile[threadIdx.x];
}
__global__ void fetch_good(const __grid_constant__ CUtensorMap map, float* out) {
    __shared__ alignas(128) float tile[32 * 32];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) barrier_init(&full, 1);
    __syncthreads();
    if (threadIdx.x == 0) {
        arrive_expecting(&full, sizeof(tile));
        tensor_load(tile, &map, 0, blockIdx.x * 32, &full);
    }
    wait_parity(&full, 0);
    out[blockIdx.x * 128 + threadIdx.x] = tile[threadIdx.x];
}
void run(float* in, float* out) {
    CUtensorMap map;
    cuuint64_t size[2] = {1024, 8192}, stride[1] = {1024 * sizeof(float)};
    cuuint32_t box[2] = {32, 32}, step[2] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, in, size, stride, box, step, CU_TENSOR_MAP_INTERLEAVE_NONE,
                           CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    fetch_bad<<<132, 128>>>(map, out);
    fetch_good<<<132, 128>>>(map, out);
}
