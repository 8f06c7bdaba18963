// A race: the block fills every element, so a store at any index, known or not, can meet the fill.
__global__ void mark_bad(const int* where, int* out) {
    __shared__ int owner[1024];
    for (int i = threadIdx.x; i < 1024; i += 256) owner[i] = -1;
    owner[where[threadIdx.x]] = threadIdx.x;  // expect: shared-race warning
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += 256) out[i] = owner[i];
}
__global__ void mark_good(const int* where, int* out) {
    __shared__ int owner[1024];
    for (int i = threadIdx.x; i < 1024; i += 256) owner[i] = -1;
    __syncthreads();
    owner[where[threadIdx.x]] = threadIdx.x;
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += 256) out[i] = owner[i];
}
void run(const int* where, int* out) {
    mark_bad<<<1, 256>>>(where, out);
    mark_good<<<1, 256>>>(where, out);
}
