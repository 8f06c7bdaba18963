// A warning: `.item()` makes the host wait on every trip, for a result that no trip needs.
#include <torch/extension.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
__global__ void negate(const float* in, float* out, int64_t n) {
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = -in[i];
}
float repeat_bad(torch::Tensor x, torch::Tensor y) {
    auto stream = at::cuda::getCurrentCUDAStream();
    float total = 0;
    for (int step = 0; step < 1000; ++step) {  // here
        negate<<<256, 256, 0, stream>>>(x.data_ptr<float>() + step * 65536, y.data_ptr<float>(), 65536);
        total += y[0].item<float>();  // expect: sync-in-loop warning
    }
    return total;
}
float repeat_good(torch::Tensor x, torch::Tensor y) {
    auto stream = at::cuda::getCurrentCUDAStream();
    auto total = torch::zeros({}, x.options());
    for (int step = 0; step < 1000; ++step) {
        negate<<<256, 256, 0, stream>>>(x.data_ptr<float>() + step * 65536, y.data_ptr<float>(), 65536);
        total += y[0];
    }
    return total.item<float>();
}
