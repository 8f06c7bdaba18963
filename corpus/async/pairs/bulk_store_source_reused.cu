// A missing wait: a bulk copy may still be reading the tile when the block overwrites it.
// finds: missing-async-wait
__device__ void send(float* to, float* tile) {
    unsigned from = __cvta_generic_to_shared(tile);
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;" ::"l"(to), "r"(from) : "memory");
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}
__global__ void flush_bad(float* out, float* rest) {
    __shared__ __align__(128) float tile[128];
    tile[threadIdx.x] = threadIdx.x;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (threadIdx.x == 0) send(out, tile);
    __syncthreads();
    tile[threadIdx.x] = 0;
    __syncthreads();
    rest[threadIdx.x] = tile[127 - threadIdx.x];
}
__global__ void flush_good(float* out, float* rest) {
    __shared__ __align__(128) float tile[128];
    tile[threadIdx.x] = threadIdx.x;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (threadIdx.x == 0) {
        send(out, tile);
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }
    __syncthreads();
    tile[threadIdx.x] = 0;
    __syncthreads();
    rest[threadIdx.x] = tile[127 - threadIdx.x];
}
void run(float* out, float* rest) {
    flush_bad<<<1, 128>>>(out, rest);
    flush_good<<<1, 128>>>(out, rest);
}
