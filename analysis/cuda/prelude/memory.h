// Loads and stores with hints, atomics, fences, address spaces and asynchronous copies.

#define LOAD(name) template <class T> T name(const T* address) { return *address; }
#define STORE(name) template <class T> void name(T* address, __pointee<T> value) { *address = value; }
template <class T> T __ldg(const T* address) { __gpulint_read_only_load(); return *address; }
LOAD(__ldca) LOAD(__ldcg) LOAD(__ldcs) LOAD(__ldlu) LOAD(__ldcv)
STORE(__stwb) STORE(__stcg) STORE(__stcs) STORE(__stwt)

#define ATOMIC(name, Op) \
    template <class T> __pointee<T> name(T* address, __pointee<T> value) { return __gpulint_atomic(Op, address, value); }
#define WIDE_FROM_HOPPER __attribute__((gpulint_requires(sizeof(T) == 16 ? 90 : 0)))
#define ATOMICS(scope) \
    ATOMIC(atomicAdd##scope, Add) ATOMIC(atomicSub##scope, Add) \
    ATOMIC(atomicInc##scope, Add) ATOMIC(atomicDec##scope, Add) \
    ATOMIC(atomicMin##scope, MinMax) ATOMIC(atomicMax##scope, MinMax) \
    ATOMIC(atomicAnd##scope, Bitwise) ATOMIC(atomicOr##scope, Bitwise) ATOMIC(atomicXor##scope, Bitwise) \
    template <class T> WIDE_FROM_HOPPER __pointee<T> atomicExch##scope(T* address, __pointee<T> value) { \
        return __gpulint_atomic(Exchange, address, value); \
    } \
    template <class T> WIDE_FROM_HOPPER __pointee<T> atomicCAS##scope(T* address, __pointee<T>, __pointee<T> value) { \
        return __gpulint_atomic(CompareAndSwap, address, value); \
    }
ATOMICS() ATOMICS(_block) ATOMICS(_system)
ATOMIC(unsafeAtomicAdd, Add) ATOMIC(safeAtomicAdd, Add)

// The compilers' own atomics. Their loads and stores order threads in a way that is not modelled.
#define FETCH(name, Op) template <class T, class... Order> \
    __pointee<T> name(T* address, __pointee<T> value, Order...) { return __gpulint_atomic(Op, address, value); }
#define BUILTINS(p, n) \
    FETCH(p##fetch_add, Add) FETCH(p##fetch_sub, Add) FETCH(p##fetch_min, MinMax) FETCH(p##fetch_max, MinMax) \
    FETCH(p##fetch_and, Bitwise) FETCH(p##fetch_or, Bitwise) FETCH(p##fetch_xor, Bitwise) FETCH(p##exchange##n, Exchange) \
    template <class T, class... Order> __pointee<T> p##load##n(const T* address, Order...) { \
        __gpulint_unmodelled(#p "load" #n); \
        return *(const volatile T*)address; \
    } \
    template <class T, class... Order> void p##store##n(T* address, __pointee<T> value, Order...) { \
        __gpulint_unmodelled(#p "store" #n); \
        *(volatile T*)address = value; \
    } \
    template <class... Order> void p##thread_fence(Order...) { __gpulint_sync(Fence); }
BUILTINS(__nv_atomic_, _n) BUILTINS(__atomic_, _n) BUILTINS(__hip_atomic_, )
#define ORDERS(p) enum { p##RELAXED, p##CONSUME, p##ACQUIRE, p##RELEASE, p##ACQ_REL, p##SEQ_CST };
ORDERS(__NV_ATOMIC_) ORDERS(__ATOMIC_)
enum { __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER, __NV_THREAD_SCOPE_DEVICE, __NV_THREAD_SCOPE_SYSTEM };
enum { __HIP_MEMORY_SCOPE_WAVEFRONT = 2, __HIP_MEMORY_SCOPE_WORKGROUP, __HIP_MEMORY_SCOPE_AGENT, __HIP_MEMORY_SCOPE_SYSTEM };

// A vector is added in one request, like a float of its size.
#define VECTOR_ATOMIC(T, Whole) T atomicAdd(T* address, T value) { \
        return __pack<T>(__gpulint_atomic(Add, (Whole*)address, __pack<Whole>(value))); \
    }
VECTOR_ATOMIC(__half2, float)
VECTOR_ATOMIC(__nv_bfloat162, float)
#define WIDE_ATOMIC(name, T) __attribute__((gpulint_requires(90))) T name(T* address, T value) { return __gpulint_atomic(Add, address, value); }
#define WIDE_ATOMICS(T) WIDE_ATOMIC(atomicAdd, T) WIDE_ATOMIC(atomicAdd_block, T) WIDE_ATOMIC(atomicAdd_system, T)
WIDE_ATOMICS(float2) WIDE_ATOMICS(float4)

void __threadfence() { __gpulint_sync(Fence); }
__attribute__((gpulint_requires(90), gpulint_feature(Clusters))) void __threadfence_cluster() { __gpulint_sync(Fence); }
void __threadfence_block() { __gpulint_sync(Fence); }
void __threadfence_system() { __gpulint_sync(Fence); }

// An address keeps its object through every conversion.
#define SPACE(name, Name) \
    size_t __cvta_generic_to_##name(const void* pointer) { return (size_t)pointer; } \
    void* __cvta_##name##_to_generic(size_t address) { return (void*)address; } \
    unsigned __is##Name(const void*);
SPACE(global, Global) SPACE(shared, Shared) SPACE(constant, Constant) SPACE(local, Local)
__attribute__((gpulint_requires(90))) unsigned __isCtaShared(const void*);
__attribute__((gpulint_requires(90))) unsigned __isClusterShared(const void*);
unsigned __nvvm_get_smem_pointer(void* pointer) { return (unsigned)(size_t)pointer; }

// These fall back to plain copies before sm_80, so they require nothing.
__attribute__((gpulint_feature(AsyncCopy)))
void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) { __gpulint_async_copy(to, from, bytes, bytes - zeros); }
void __pipeline_commit() { __gpulint_sync(AsyncCommit); }
void __pipeline_wait_prior(size_t pending) { __gpulint_sync(AsyncWait, pending); }
