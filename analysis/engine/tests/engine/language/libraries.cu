#include <cub/cub.cuh>
#include <cuda/std/bit>
#include <cuda/std/complex>
#include <cuda/std/optional>
#include <cuda_fp16.h>
#include <curand_kernel.h>
#include <nv/target>
#include <thrust/complex.h>
#include <torch/extension.h>

// Operators are looked up here before anything names `__half2`.
struct Own { int n; };
__device__ Own operator+(Own a, Own b) { return {a.n + b.n}; }
__global__ void own_operator(Own* p) { p[0] = p[1] + p[2]; }

__global__ void halves(__half2* p, __half* h) {
    p[0] = p[1] + p[2];
    h[0] = __shfl_down_sync(~0u, h[1].operator __half(), 1);
    __half_raw raw = h[2];
    h[3] = __hgeu(h[0], raw) ? __half(raw) : hexp(h[4]);
}

constexpr double T = 298;
__global__ void named_like_a_parameter(double* p) { p[0] = exp(p[1] / T); }

__global__ void complex_numbers(thrust::complex<float>* p, cuda::std::complex<double>* q) {
    p[0] += p[1] * p[2] * 2.0f;
    q[0] = conj(q[1]) / q[2].real();
}

__global__ void bytes(char* to, const char* from, int count) {
    memcpy(to, from, count);
    memset(to, 1, count);
    cuda::std::optional<int> shift = cuda::std::countr_zero(8u);
    NV_IF_TARGET(NV_PROVIDES_SM_80, (to[0] = *shift;));
}

extern "C" __device__ float __nv_logf(float);
__global__ void libdevice(float* p) {
    p[0] = __nv_logf(p[1]) + __nv_fast_expf(p[2]) + __nv_pow(2, 3);
}

__global__ void wide_integers(__int128_t* p, unsigned long* q) {
    p[0] = p[1];
    __uint128_t product = (unsigned __int128)q[0] * q[1];
    product += 1;
    if (product > q[2] && p[2]) q[3] = product >> 64;
    q[4] = (unsigned long)(3 * -p[3] % p[4]);
}

__global__ void primitives(float* p) {
    __shared__ cub::BlockReduce<float, 256, cub::BLOCK_REDUCE_WARP_REDUCTIONS>::TempStorage storage;
    float values[4] = {p[0], p[1], p[2], p[3]};
    p[4] = cub::BlockReduce<float, 256>(storage).Sum<4>(values);
    p[5] = cub::ShuffleIndex<32>(p[6], cub::Log2<32>::VALUE, cub::WarpMask<32>(0));
}

template <class T> __global__ void extension(T* p, at::PhiloxCudaState random) {
    auto [seed, offset] = at::cuda::philox::unpack(random);
    curandStatePhilox4_32_10_t state;
    curand_init(seed, threadIdx.x, offset, &state);
    gpuAtomicAdd(p, WARP_SHFL_XOR(p[1], 1) + curand_uniform(&state) + at::numeric_limits<T>::max());
}

void run(torch::Tensor t, at::PhiloxCudaState random) {
    AT_DISPATCH_V2(t.scalar_type(), "run", AT_WRAP([&] {
        extension<<<1, at::cuda::warp_size()>>>(t.data_ptr<scalar_t>(), random);
    }), AT_EXPAND(AT_FLOATING_TYPES), at::kHalf);
}
