// A missing proxy fence: ordinary stores reach a bulk copy only through `fence.proxy.async`, and a barrier does not stand in for it.
// finds: missing-proxy-fence
__device__ void send(float* to, float* tile) {
    unsigned from = __cvta_generic_to_shared(tile);
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;" ::"l"(to), "r"(from) : "memory");
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}
__global__ void flush_bad(float* out) {
    __shared__ __align__(128) float tile[128];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) send(out, tile);
}
__global__ void flush_good(float* out) {
    __shared__ __align__(128) float tile[128];
    tile[threadIdx.x] = threadIdx.x;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (threadIdx.x == 0) send(out, tile);
}
void run(float* out) {
    flush_bad<<<1, 128>>>(out);
    flush_good<<<1, 128>>>(out);
}
