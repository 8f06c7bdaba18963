// A warning, not a hint: the tensor is checked to be contiguous, so threads that run down its rows are a whole row apart.
// quiet: uncoalesced-access
#include <torch/extension.h>
__global__ void clear_bad(torch::PackedTensorAccessor32<float, 2> x) {
    x[threadIdx.x][blockIdx.x] = 0;  // expect: uncoalesced-access warning
}
__global__ void clear_good(torch::PackedTensorAccessor32<float, 2> x) {
    x[blockIdx.x][threadIdx.x] = 0;
}
void clear(torch::Tensor wide, torch::Tensor tall) {
    TORCH_CHECK(wide.is_contiguous() && tall.is_contiguous());
    clear_bad<<<wide.size(1), 256>>>(wide.packed_accessor32<float, 2>());
    clear_good<<<tall.size(0), 256>>>(tall.packed_accessor32<float, 2>());
}
