// The macros of the toolkit, the compiler, HIP and PyTorch that are more than constants.

#define assert(...) __gpulint_assert((__VA_ARGS__))
#define cudaLaunchCooperativeKernel cudaLaunchKernel
#define hipLaunchKernel cudaLaunchKernel
#define hipLaunchCooperativeKernel cudaLaunchKernel
#define hipGraphAddKernelNode cudaGraphAddKernelNode
#define hipExtLaunchKernelGGL(kernel, grid, block, bytes, stream, start, stop, flags, ...) \
    __gpulint_launch(1, false, kernel, grid, block, bytes, stream, ##__VA_ARGS__)
#define hipLaunchKernelGGL(...) __gpulint_launch(1, false, __VA_ARGS__)
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define hipStreamPerThread cudaStreamPerThread

#define __builtin_expect(value, expected) (value)
#define __builtin_assume(condition) ((void)0)
#define __builtin_assume_aligned(pointer, ...) ((void*)(pointer))
#define __builtin_constant_p(value) 0
#define __builtin_unreachable() __gpulint_exit()
#define __builtin_trap() __gpulint_exit()
#define __builtin_inff() INFINITY
#define __builtin_huge_valf() INFINITY
#define __builtin_memcpy memcpy
#define __builtin_memset memset
#define __builtin_offsetof offsetof

#define CUB_PTX_WARP_THREADS __warp_size
#define CUB_WARP_THREADS(arch) __warp_size
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

// As a condition, `a && b` has no join on the way that goes on, where the sizes that `b` reads would be forgotten.
#define TORCH_CHECK(condition, ...) ((condition) ? (void)0 : __gpulint_exit())
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_INDEX TORCH_CHECK
#define TORCH_CHECK_NOT_IMPLEMENTED TORCH_CHECK
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define STD_TORCH_CHECK TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define CUDA_KERNEL_ASSERT(condition, ...) __gpulint_assert(condition)
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK((a) == (b))
#define TORCH_CHECK_NE(a, b) TORCH_CHECK((a) != (b))
#define TORCH_CHECK_LT(a, b) TORCH_CHECK((a) < (b))
#define TORCH_CHECK_LE(a, b) TORCH_CHECK((a) <= (b))
#define TORCH_CHECK_GT(a, b) TORCH_CHECK((a) > (b))
#define TORCH_CHECK_GE(a, b) TORCH_CHECK((a) >= (b))
#define TORCH_WARN(...) ((void)0)
#define TORCH_WARN_ONCE TORCH_WARN
#define AT_ERROR(...) __gpulint_exit()
#define C10_CUDA_CHECK(call) __gpulint_assert((call) == cudaSuccess)
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define THCudaCheck C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
#define C10_HOST_DEVICE __host__ __device__
#define GPU_LAMBDA __host__ __device__
#define C10_HOST __host__
#define C10_RESTRICT __restrict__
#define C10_ALWAYS_INLINE inline
#define C10_UNUSED
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_DEVICE __device__
#define C10_LAUNCH_BOUNDS_1 __launch_bounds__
#define C10_LAUNCH_BOUNDS_2 __launch_bounds__
#ifdef __AMDGCN_WAVEFRONT_SIZE
#define C10_WARP_SIZE __AMDGCN_WAVEFRONT_SIZE
#else
#define C10_WARP_SIZE 32
#endif
#define CUDA_KERNEL_LOOP(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)

#define AT_DISPATCH_SWITCH(tag, name, ...) [&] { switch ((c10::ScalarType)(tag)) { __VA_ARGS__ } }()
#define AT_DISPATCH_CASE(tag, ...) case tag: { using scalar_t = __scalar_of<tag>; __VA_ARGS__(); break; }
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) \
    AT_DISPATCH_CASE(c10::kFloat, __VA_ARGS__) AT_DISPATCH_CASE(c10::ScalarType::Double, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...) \
    AT_DISPATCH_CASE(c10::ScalarType::Int, __VA_ARGS__) AT_DISPATCH_CASE(c10::ScalarType::Long, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...) AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES(tag, name, ...) AT_DISPATCH_SWITCH(tag, name, AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__))
#define AT_DISPATCH_INTEGRAL_TYPES(tag, name, ...) AT_DISPATCH_SWITCH(tag, name, AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__))
#define AT_DISPATCH_ALL_TYPES(tag, name, ...) AT_DISPATCH_SWITCH(tag, name, AT_DISPATCH_CASE_ALL_TYPES(__VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES_AND(extra, tag, name, ...) \
    AT_DISPATCH_SWITCH(tag, name, AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(extra, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES_AND2(extra, more, tag, name, ...) AT_DISPATCH_SWITCH(tag, name, \
    AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(extra, __VA_ARGS__) AT_DISPATCH_CASE(more, __VA_ARGS__))
#define AT_DISPATCH_ALL_TYPES_AND(extra, tag, name, ...) \
    AT_DISPATCH_SWITCH(tag, name, AT_DISPATCH_CASE_ALL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(extra, __VA_ARGS__))
#define AT_DISPATCH_ALL_TYPES_AND2(extra, more, tag, name, ...) AT_DISPATCH_SWITCH(tag, name, \
    AT_DISPATCH_CASE_ALL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(extra, __VA_ARGS__) AT_DISPATCH_CASE(more, __VA_ARGS__))
#define AT_WRAP(...) __VA_ARGS__
#define AT_EXPAND(...) __VA_ARGS__
#define AT_FLOATING_TYPES c10::kFloat, c10::kDouble
#define AT_INTEGRAL_TYPES c10::kInt, c10::kLong
#define AT_ALL_TYPES AT_FLOATING_TYPES, AT_INTEGRAL_TYPES
#define AT_DISPATCH_V2(tag, name, body, ...) \
    __dispatch<__VA_ARGS__>(tag, [&](auto zero) { using scalar_t = decltype(zero); body(); })
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) AT_DISPATCH_FLOATING_TYPES_AND(c10::kHalf, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(tag, name, ...) \
    AT_DISPATCH_SWITCH(tag, name, AT_DISPATCH_CASE(c10::kHalf, __VA_ARGS__) AT_DISPATCH_CASE(c10::kBFloat16, __VA_ARGS__))
#define AT_DISPATCH_INDEX_TYPES(tag, name, ...) AT_DISPATCH_SWITCH(tag, name, \
    case c10::ScalarType::Int: { using index_t = int; __VA_ARGS__(); break; } \
    case c10::ScalarType::Long: { using index_t = int64_t; __VA_ARGS__(); break; })

// The instances for complex numbers, and for a third extra type, are left out.
#define AT_DISPATCH_ALL_TYPES_AND3(extra, more, third, ...) AT_DISPATCH_ALL_TYPES_AND2(extra, more, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(extra, more, third, ...) AT_DISPATCH_FLOATING_TYPES_AND2(extra, more, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX AT_DISPATCH_ALL_TYPES
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND AT_DISPATCH_ALL_TYPES_AND
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2 AT_DISPATCH_ALL_TYPES_AND2
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3 AT_DISPATCH_ALL_TYPES_AND3
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES AT_DISPATCH_FLOATING_TYPES
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1 AT_DISPATCH_FLOATING_TYPES_AND
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2 AT_DISPATCH_FLOATING_TYPES_AND2
