# CUDA source in a string that `load_inline` compiles is checked, and the race stands on its line of this file.
from torch.utils.cpp_extension import load_inline

DECLARATIONS = "void mirror(torch::Tensor x);"

KERNELS = r"""
__global__ void mirror_bad(float* x) {
    __shared__ float staged[256];
    int i = blockIdx.x * 256 + threadIdx.x;
    staged[threadIdx.x] = x[i];
    x[i] = staged[255 - threadIdx.x];  // expect: shared-race warning
}
__global__ void mirror_good(float* x) {
    __shared__ float staged[256];
    int i = blockIdx.x * 256 + threadIdx.x;
    staged[threadIdx.x] = x[i];
    __syncthreads();
    x[i] = staged[255 - threadIdx.x];
}
void mirror(torch::Tensor x) {
    mirror_bad<<<x.size(0), 256>>>(x.data_ptr<float>());
    mirror_good<<<x.size(0), 256>>>(x.data_ptr<float>());
}
"""

module = load_inline("mirror", cpp_sources=DECLARATIONS, cuda_sources=KERNELS, functions=["mirror"])
