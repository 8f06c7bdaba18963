// What the front end itself relies on: the basic types, a little of the C library, and every way to launch a kernel.

typedef unsigned long size_t;
typedef long ptrdiff_t, ssize_t, intptr_t, int64_t, intmax_t;
typedef unsigned long uintptr_t, uint64_t, uintmax_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef unsigned short ushort;
typedef unsigned int uint, u_int, u_int32_t;
typedef unsigned long ulong, u_int64_t;
typedef unsigned char u_char, u_int8_t;
typedef __half half, __nv_half, nv_half;
typedef __nv_bfloat16 nv_bfloat16;

#ifdef __HIP_PLATFORM_AMD__
typedef unsigned long long __lane_mask;
constexpr int __warp_size = __AMDGCN_WAVEFRONT_SIZE;
#else
typedef unsigned __lane_mask;
constexpr int __warp_size = 32;
#endif

// A value of this type is converted to what a pointer points to, and takes no part in deduction.
template <class T> struct __unqualified { typedef T type; };
template <class T> struct __unqualified<volatile T> { typedef T type; };
template <class T> using __pointee = typename __unqualified<T>::type;

// Values that are not followed: made from the arguments, or also from other state or other threads.
template <class To, class... From> To __pack(From...);
template <class T, class... A> __attribute__((gpulint_opaque)) T __fetch(A...);
template <class T> __attribute__((gpulint_opaque)) T __exchanged(T);
// These give every scalar of a value an unknown content, and read every scalar of it.
template <class T> __attribute__((gpulint_opaque)) void __overwrite(T&);
template <class T> __attribute__((gpulint_opaque)) void __consume(const T&);

struct uint3 { unsigned x, y, z; };
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return uint3{x, y, z}; }
};

// A type with the attribute `ext_vector_type` or `vector_size`.
template <class T, int N> struct alignas(sizeof(T) * N) __gpulint_vector {
  T elements[N];
  T& operator[](int i) { return elements[i]; }
  const T& operator[](int i) const { return elements[i]; }
};

template <class Class, class Member> struct __member_pointer { long __offset; };

namespace std {
template <class T> struct __unreferenced { using type = T; };
template <class T> struct __unreferenced<T&> { using type = T; };
template <class T> struct __unreferenced<T&&> { using type = T; };
template <class T> typename __unreferenced<T>::type&& move(T&& value) { return value; }
template <class T> T&& forward(typename __unreferenced<T>::type& value) { return value; }
template <class T> T&& declval();
template <class T> struct initializer_list {
  const T* first;
  size_t count;
  constexpr const T* begin() const { return first; }
  constexpr const T* end() const { return first + count; }
  constexpr size_t size() const { return count; }
};
}

void __syncthreads() { __gpulint_sync(Block); }

template <class To, class From> void* memcpy(To* to, const From* from, size_t bytes) {
  __gpulint_copy(to, from, bytes);
  return to;
}
template <class To> void* memset(To* to, int byte, size_t bytes) {
  byte == 0 ? __gpulint_zero(to, bytes) : __gpulint_copy(to, __gpulint_unknown<const char*>(), bytes);
  return to;
}

// What the device does for a size that is not constant.
void __memcpy_bytewise(void* to, const void* from, size_t bytes) {
  for (size_t at = 0; at < bytes; ++at) ((char*)to)[at] = ((const char*)from)[at];
}
void __memset_bytewise(void* to, int byte, size_t bytes) {
  for (size_t at = 0; at < bytes; ++at) ((char*)to)[at] = byte;
}

__attribute__((noreturn)) void abort();
__attribute__((noreturn)) void __assert_fail(const char*, const char*, unsigned, const char*);
__attribute__((noreturn)) void __assertfail(const char*, const char*, unsigned, const char*, unsigned long);
__attribute__((noreturn)) void exit(int);

// A pack of references, so that nothing is promoted to `double` or written through.
template <class... A> __attribute__((gpulint_opaque)) int printf(const char*, const A&...);
__attribute__((gpulint_opaque)) void* malloc(size_t);
__attribute__((gpulint_opaque)) void* calloc(size_t, size_t);
__attribute__((gpulint_opaque)) void free(const void*);
int rand();
int atoi(const char*);
long atol(const char*);
double atof(const char*);

enum cudaError { cudaSuccess = 0 };
typedef cudaError cudaError_t;
struct CUstream_st;
typedef CUstream_st* cudaStream_t;

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
};

dim3 __cluster_of(const cudaLaunchConfig_t* config) {
  dim3 cluster;
  for (unsigned at = 0; at < config->numAttrs; ++at) {
    const cudaLaunchAttribute& each = config->attrs[at];
    if (each.id == cudaLaunchAttributeClusterDimension)
      cluster = dim3(each.val.clusterDim.x, each.val.clusterDim.y, each.val.clusterDim.z);
  }
  return cluster;
}

bool __is_dependent(const cudaLaunchConfig_t* config) {
  for (unsigned at = 0; at < config->numAttrs; ++at) {
    const cudaLaunchAttribute& each = config->attrs[at];
    if (each.id == cudaLaunchAttributeProgrammaticStreamSerialization) return each.val.programmaticStreamSerializationAllowed;
  }
  return false;
}

template <class Kernel>
cudaError_t cudaLaunchKernel(Kernel kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0,
                             cudaStream_t stream = 0) {
  __gpulint_launch_packed(1, false, kernel, grid, block, shared_bytes, stream, arguments);
  return cudaSuccess;
}

template <class Kernel, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, Kernel kernel, Arguments&&... arguments) {
  __gpulint_launch(__cluster_of(config), __is_dependent(config), kernel, config->gridDim, config->blockDim, config->dynamicSmemBytes,
                   config->stream, arguments...);
  return cudaSuccess;
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  __gpulint_launch_packed(__cluster_of(config), __is_dependent(config), kernel, config->gridDim, config->blockDim, config->dynamicSmemBytes,
                          config->stream, arguments);
  return cudaSuccess;
}

struct cudaKernelNodeParams {
  void* func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
};
typedef cudaKernelNodeParams hipKernelNodeParams;
cudaError_t cudaGraphAddKernelNode(void*, const void*, const void*, size_t, const cudaKernelNodeParams* node) {
  __gpulint_launch_packed(1, false, node->func, node->gridDim, node->blockDim, node->sharedMemBytes, (cudaStream_t)2, node->kernelParams);
  return cudaSuccess;
}
