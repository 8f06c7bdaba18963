// The runtime API, once with CUDA's prefix and once with HIP's.
//
// An undeclared function is an external call too. These are here for their default arguments, their
// result types, and to say which pointers they only read.

#define ASK(field, attribute) int __##field[1]; cudaDeviceGetAttribute(__##field, cudaDevAttr##attribute, 0); field = __##field[0];
struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin;
    size_t sharedMemPerMultiprocessor, reservedSharedMemPerBlock;
    int major, minor, multiProcessorCount, regsPerBlock, regsPerMultiprocessor, l2CacheSize;
    static constexpr int warpSize = __warp_size, maxThreadsPerBlock = 1024;
    int maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
    int maxThreadsDim[3], maxGridSize[3];
    // The evaluator tells one property from another by the attribute that was asked for, which it finds by the
    // variable's name. Of the prelude's variables only arrays have one.
    void __ask_for_each() {
        ASK(major, ComputeCapabilityMajor) ASK(minor, ComputeCapabilityMinor)
        ASK(multiProcessorCount, MultiProcessorCount) ASK(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor)
        ASK(sharedMemPerBlock, MaxSharedMemoryPerBlock) ASK(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin)
    }
};
struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};
struct cudaExtent { size_t width, height, depth; };
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };
cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
cudaPitchedPtr make_cudaPitchedPtr(void* data, size_t pitch, size_t width, size_t height) { return {data, pitch, width, height}; }
typedef unsigned long long CUdeviceptr;
typedef cudaStream_t CUstream;

typedef cudaError_t hipError_t;
typedef cudaStream_t hipStream_t;
typedef cudaDeviceProp hipDeviceProp_t;
typedef cudaFuncAttributes hipFuncAttributes;
constexpr hipError_t hipSuccess = cudaSuccess;

#define RUNTIME(p) \
    typedef struct p##Event* p##Event_t; \
    typedef struct p##Graph* p##Graph_t; \
    typedef struct p##GraphExec* p##GraphExec_t; \
    enum p##MemcpyKind { \
        p##MemcpyHostToHost, p##MemcpyHostToDevice, p##MemcpyDeviceToHost, p##MemcpyDeviceToDevice, p##MemcpyDefault \
    }; \
    enum p##FuncAttribute { \
        p##FuncAttributeMaxDynamicSharedMemorySize = 8, p##FuncAttributePreferredSharedMemoryCarveout = 9, \
        p##FuncAttributeNonPortableClusterSizeAllowed = 14 \
    }; \
    enum p##StreamCaptureMode { p##StreamCaptureModeGlobal, p##StreamCaptureModeThreadLocal, p##StreamCaptureModeRelaxed }; \
    enum { p##StreamDefault, p##StreamNonBlocking }; \
    enum { p##EventDefault, p##EventBlockingSync, p##EventDisableTiming }; \
    cudaError_t p##GetLastError(); \
    cudaError_t p##PeekAtLastError(); \
    const char* p##GetErrorString(cudaError_t); \
    cudaError_t p##DeviceSynchronize(); \
    cudaError_t p##StreamSynchronize(cudaStream_t); \
    cudaError_t p##EventRecord(p##Event_t, cudaStream_t = 0); \
    cudaError_t p##GetDeviceProperties(cudaDeviceProp*, int, bool); \
    cudaError_t p##GetDeviceProperties(cudaDeviceProp* all, int device) { \
        cudaError_t status = p##GetDeviceProperties(all, device, true); \
        all->__ask_for_each(); \
        return status; \
    } \
    template <class T> cudaError_t p##Malloc(T**, size_t); \
    template <class T> cudaError_t p##MallocHost(T**, size_t, unsigned = 0); \
    template <class T> cudaError_t p##MallocManaged(T**, size_t, unsigned = 1); \
    cudaError_t p##Free(const void*); \
    cudaError_t p##FreeHost(const void*); \
    cudaError_t p##Memcpy(void*, const void*, size_t, p##MemcpyKind); \
    cudaError_t p##MemcpyAsync(void*, const void*, size_t, p##MemcpyKind, cudaStream_t = 0); \
    cudaError_t p##Memset(void*, int, size_t); \
    cudaError_t p##MemsetAsync(void*, int, size_t, cudaStream_t = 0); \
    cudaError_t p##Memset2DAsync(void*, size_t, int, size_t, size_t, cudaStream_t = 0); \
    cudaError_t p##Memcpy2DAsync(void*, size_t, const void*, size_t, size_t, size_t, p##MemcpyKind, cudaStream_t = 0); \
    template <class T> cudaError_t p##MemcpyToSymbolAsync(T&, const void*, size_t, size_t, p##MemcpyKind, cudaStream_t = 0); \
    template <class T> cudaError_t p##MemcpyFromSymbolAsync(void*, const T&, size_t, size_t, p##MemcpyKind, cudaStream_t = 0); \
    template <class T> cudaError_t p##MemcpyToSymbol(T&, const void*, size_t, size_t = 0, p##MemcpyKind = p##MemcpyHostToDevice); \
    template <class Kernel> cudaError_t p##FuncSetAttribute(Kernel, p##FuncAttribute, int);
RUNTIME(cuda)
RUNTIME(hip)

enum cudaLaunchAttributeID {
    cudaLaunchAttributeIgnore, cudaLaunchAttributeAccessPolicyWindow, cudaLaunchAttributeCooperative,
    cudaLaunchAttributeSynchronizationPolicy, cudaLaunchAttributeClusterDimension,
    cudaLaunchAttributeClusterSchedulingPolicyPreference, cudaLaunchAttributeProgrammaticStreamSerialization,
    cudaLaunchAttributeProgrammaticEvent, cudaLaunchAttributePriority, cudaLaunchAttributeMemSyncDomainMap,
    cudaLaunchAttributeMemSyncDomain, cudaLaunchAttributePreferredClusterDimension
};
union cudaLaunchAttributeValue {
    struct { unsigned x, y, z; } clusterDim, preferredClusterDim;
    int cooperative, syncPolicy, clusterSchedulingPolicyPreference, programmaticStreamSerializationAllowed;
    int priority, memSyncDomain;
    unsigned long long pad[8];
};
struct cudaLaunchAttribute { cudaLaunchAttributeID id; cudaLaunchAttributeValue val; };

// A driver's handle of a kernel is the kernel itself, and the two APIs number their attributes alike.
typedef struct CUfunc_st *CUfunction, *cudaFunction_t;
enum CUfunction_attribute {
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
    CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14
};
cudaError_t cudaGetFuncBySymbol(cudaFunction_t* handle, const void* kernel) { *handle = (cudaFunction_t)kernel; return cudaSuccess; }
int cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute which, int value) {
    return cudaFuncSetAttribute(kernel, (cudaFuncAttribute)which, value);
}

// Kernels may call these too.
typedef unsigned long long cudaGraphConditionalHandle;
void cudaGraphSetConditional(cudaGraphConditionalHandle, unsigned);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned);
cudaError_t cudaStreamDestroy(const CUstream_st*);

enum { cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1, cudaSharedmemCarveoutMaxShared = 100 };
enum { cudaHostAllocDefault, cudaHostAllocPortable, cudaHostAllocMapped, cudaHostAllocWriteCombined = 4 };
enum cudaDeviceAttr {
    cudaDevAttrMaxThreadsPerBlock = 1, cudaDevAttrMaxSharedMemoryPerBlock = 8, cudaDevAttrWarpSize = 10,
    cudaDevAttrMultiProcessorCount = 16, cudaDevAttrMaxThreadsPerMultiProcessor = 39,
    cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor = 76,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81, cudaDevAttrMaxSharedMemoryPerBlockOptin = 97
};
