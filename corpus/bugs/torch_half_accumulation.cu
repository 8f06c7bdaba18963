// A warning: the dispatch makes `scalar_t` a half, and a loop of unknown length sums into it.
#include <torch/extension.h>
#include <ATen/AccumulateType.h>
#include <ATen/cuda/CUDAContext.h>
template <typename scalar_t> __global__ void squares_bad(const scalar_t* in, float* out, int hidden) {
    using sum_t = scalar_t;
    sum_t sum = 0;
    for (int i = threadIdx.x; i < hidden; i += blockDim.x) {
        sum_t v = in[(size_t)blockIdx.x * hidden + i];
        sum += v * v;  // expect: half-accumulation warning
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
template <typename scalar_t> __global__ void squares_good(const scalar_t* in, float* out, int hidden) {
    using sum_t = at::acc_type<scalar_t, true>;
    sum_t sum = 0;
    for (int i = threadIdx.x; i < hidden; i += blockDim.x) {
        sum_t v = in[(size_t)blockIdx.x * hidden + i];
        sum += v * v;
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
void squares(torch::Tensor x, torch::Tensor out) {
    auto stream = at::cuda::getCurrentCUDAStream();
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "squares", [&] {
        squares_bad<scalar_t><<<x.size(0), 256, 0, stream>>>(x.data_ptr<scalar_t>(), out.data_ptr<float>(), x.size(1));
        squares_good<scalar_t><<<x.size(0), 256, 0, stream>>>(x.data_ptr<scalar_t>(), out.data_ptr<float>(), x.size(1));
    });
}
