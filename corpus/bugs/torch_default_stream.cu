// A warning: an operator must launch on PyTorch's current stream, or it is not ordered with the work around it.
#include <torch/extension.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
__global__ void negate(const float* in, float* out, int64_t n) {
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = -in[i];
}
torch::Tensor negate_bad(torch::Tensor x) {
    TORCH_CHECK(x.is_cuda() && x.is_contiguous());
    const c10::cuda::CUDAGuard guard(x.device());
    auto y = torch::empty(x.sizes(), x.options());
    int64_t n = x.numel();
    negate<<<(n + 255) / 256, 256>>>(x.data_ptr<float>(), y.data_ptr<float>(), n);  // expect: default-stream-launch warning
    return y;
}
torch::Tensor negate_good(torch::Tensor x) {
    TORCH_CHECK(x.is_cuda() && x.is_contiguous());
    const c10::cuda::CUDAGuard guard(x.device());
    auto y = torch::empty(x.sizes(), x.options());
    int64_t n = x.numel();
    negate<<<(n + 255) / 256, 256, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>(), y.data_ptr<float>(), n);
    return y;
}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
    m.def("negate_bad", &negate_bad);
    m.def("negate_good", &negate_good);
}
