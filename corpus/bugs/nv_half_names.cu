// `nv_half` is a name that cuda_fp16.h gives to `half`, so the strided store is found as it is with `half`.
#include <cuda_fp16.h>
__global__ void column_bad(const nv_half* in, nv_half* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i * 64] = in[i];  // expect: uncoalesced-access warning
}
__global__ void column_good(const nv_half* in, nv_half* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i];
}
void run(const nv_half* in, nv_half* out) {
    column_bad<<<16384, 256>>>(in, out);
    column_good<<<16384, 256>>>(in, out);
}
