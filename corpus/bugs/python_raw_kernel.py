# CUDA source in a string that `RawKernel` compiles is checked, and the wrong mask stands on its line of this file.
import cupy as cp

pair_bad = cp.RawKernel(r'''
extern "C" __global__ void pair_bad(float* x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = x[i];
    if (threadIdx.x % 32 < 16) v += __shfl_xor_sync(0xffffffff, v, 1);  // expect: warp-mask-mismatch warning
    x[i] = v;
}
''', "pair_bad")

pair_good = cp.RawKernel(r'''
extern "C" __global__ void pair_good(float* x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = x[i];
    if (threadIdx.x % 32 < 16) v += __shfl_xor_sync(0x0000ffff, v, 1);
    x[i] = v;
}
''', "pair_good")

x = cp.ones(1024 * 256, dtype=cp.float32)
pair_bad((1024,), (256,), (x,))
pair_good((1024,), (256,), (x,))
