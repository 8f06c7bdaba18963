// A race: CUB asks for a barrier before its temporary storage is used again.
#include <cub/block/block_reduce.cuh>
using Reduce = cub::BlockReduce<float, 256>;
__global__ void total_bad(const float* in, float* out, int pieces) {
    __shared__ Reduce::TempStorage scratch;
    float total = 0;
    for (int p = 0; p < pieces; ++p)
        total += Reduce(scratch).Sum(in[p * 256 + threadIdx.x]);  // expect: shared-race warning
    if (threadIdx.x == 0) *out = total;
}
__global__ void total_good(const float* in, float* out, int pieces) {
    __shared__ Reduce::TempStorage scratch;
    float total = 0;
    for (int p = 0; p < pieces; ++p) {
        total += Reduce(scratch).Sum(in[p * 256 + threadIdx.x]);
        __syncthreads();
    }
    if (threadIdx.x == 0) *out = total;
}
void run(const float* in, float* out, int pieces) {
    total_bad<<<1, 256>>>(in, out, pieces);
    total_good<<<1, 256>>>(in, out, pieces);
}
