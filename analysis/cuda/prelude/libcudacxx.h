// libcu++, and the parts of Thrust that kernels and launches use.

namespace cuda {

namespace std = ::std;
using ::std::memory_order;
using ::std::memory_order_relaxed;
using ::std::memory_order_acquire;
using ::std::memory_order_release;
using ::std::memory_order_acq_rel;
using ::std::memory_order_seq_cst;
enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread = 10 };
template <class A, class B> constexpr auto ceil_div(A a, B b) { return (a + b - 1) / b; }
template <class A, class B> constexpr auto round_up(A a, B b) { return ceil_div(a, b) * b; }

#define ORDERS(Class, T, name, result) \
    template <class... A> T name(const A&...) const { __gpulint_unmodelled("cuda::" #Class "::" #name); return result; }
template <size_t Align> struct aligned_size_t {
    size_t value;
    explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}
    constexpr operator size_t() const { return value; }
};
template <thread_scope Scope = thread_scope_system, class Completion = void> struct barrier {
    typedef unsigned long long arrival_token;
    arrival_token __state;
    ORDERS(barrier, arrival_token, arrive, 0) ORDERS(barrier, void, wait, ) ORDERS(barrier, void, wait_parity, )
    ORDERS(barrier, void, arrive_and_wait, ) ORDERS(barrier, void, arrive_and_drop, ) ORDERS(barrier, bool, try_wait_parity, true)
};
template <thread_scope Scope, class... A> __attribute__((gpulint_feature(MemoryBarrier))) void init(barrier<Scope>*, A...) {
    __gpulint_stub("cuda::init");
}

enum class pipeline_role { producer, consumer };
template <thread_scope Scope, uint8_t Stages> struct pipeline_shared_state { size_t __state[2 * Stages + 1]; };
template <thread_scope Scope> struct pipeline {
    ORDERS(pipeline, void, producer_acquire, ) ORDERS(pipeline, void, producer_commit, )
    ORDERS(pipeline, void, consumer_wait, ) ORDERS(pipeline, void, consumer_release, ) ORDERS(pipeline, bool, quit, true)
};
// One thread's pipeline orders no threads.
template <> struct pipeline<thread_scope_thread> {
    void producer_acquire() {}
    void producer_commit() { __gpulint_sync(AsyncCommit); }
    ORDERS(pipeline, void, consumer_wait, )
    void consumer_release() {}
    bool quit() { return true; }
};
pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <class Group, class... A> pipeline<thread_scope_block> make_pipeline(const Group&, const A&...) {
    __gpulint_unmodelled("cuda::make_pipeline");
    return {};
}
template <uint8_t Pending, class Pipeline> void pipeline_consumer_wait_prior(Pipeline&) { __gpulint_sync(AsyncWait, Pending); }
template <class... A> void pipeline_producer_commit(const A&...) { __gpulint_unmodelled("cuda::pipeline_producer_commit"); }
template <class Size> constexpr size_t __promised_alignment = 1;
template <size_t Align> constexpr size_t __promised_alignment<aligned_size_t<Align>> = Align;
// The threads take turns, with the widest piece that the types or the size promise.
template <size_t Align> __attribute__((gpulint_feature(AsyncCopy)))
void __copy_pieces(unsigned rank, unsigned threads, char* to, const char* from, size_t bytes) {
    constexpr size_t width = Align < 16 ? Align : 16;
    for (size_t at = rank * width; at < bytes; at += threads * width) {
        if constexpr (width >= 4) __gpulint_async_copy(to + at, from + at, width);
        else to[at] = from[at];
    }
}
template <class T> constexpr size_t __alignment = alignof(T);
template <> constexpr size_t __alignment<void> = 1;
template <class T, class Size> constexpr size_t __copy_alignment = __alignment<T> > __promised_alignment<Size> ? __alignment<T> : __promised_alignment<Size>;
template <class Group, class T, class U, class Size, class Sync>
void memcpy_async(const Group& group, T* to, const U* from, Size bytes, Sync&) {
    __copy_pieces<__copy_alignment<T, Size>>(group.thread_rank(), group.size(), (char*)to, (const char*)from, bytes);
    if constexpr (!std::is_same_v<Sync, pipeline<thread_scope_thread>>) __gpulint_unmodelled("cuda::memcpy_async");
}
template <class T, class U, class Size, class Sync>
void memcpy_async(T* to, const U* from, Size bytes, Sync&) {
    __copy_pieces<__copy_alignment<T, Size>>(0, 1, (char*)to, (const char*)from, bytes);
    if constexpr (!std::is_same_v<Sync, pipeline<thread_scope_thread>>) __gpulint_unmodelled("cuda::memcpy_async");
}

#define FETCH(name, Op) template <class... Order> T name(T value, Order...) const { return __gpulint_atomic(Op, __address(), value); }
#define ATOMIC_MEMBERS \
    FETCH(fetch_add, Add) FETCH(fetch_sub, Add) FETCH(fetch_min, MinMax) FETCH(fetch_max, MinMax) \
    FETCH(fetch_and, Bitwise) FETCH(fetch_or, Bitwise) FETCH(fetch_xor, Bitwise) FETCH(exchange, Exchange) \
    ORDERS(atomic, T, load, __gpulint_unknown<T>()) ORDERS(atomic, void, store, ) \
    template <class... Order> bool compare_exchange_strong(T& expected, T value, Order...) const { \
        T wanted = expected; \
        expected = __gpulint_atomic(CompareAndSwap, __address(), value); \
        return expected == wanted; \
    } \
    template <class... Order> bool compare_exchange_weak(T& expected, T value, Order...) const { \
        return compare_exchange_strong(expected, value); \
    } \
    T operator+=(T value) const { return fetch_add(value) + value; } \
    T operator-=(T value) const { return fetch_sub(value) - value; } \
    T operator++() const { return fetch_add(1) + 1; } \
    T operator++(int) const { return fetch_add(1); } \
    operator T() const { return load(); }
template <class T, thread_scope Scope = thread_scope_system> struct atomic {
    T __value;
    T* __address() const { return (T*)&__value; }
    ATOMIC_MEMBERS
};
template <class T, thread_scope Scope = thread_scope_system> struct atomic_ref {
    T* __pointer;
    explicit atomic_ref(T& value) : __pointer(&value) {}
    T* __address() const { return __pointer; }
    ATOMIC_MEMBERS
};
template <class... A> void atomic_thread_fence(A...) { __gpulint_sync(Fence); }

#define HOPPER(T, name, Kind, result) template <class... A> __attribute__((gpulint_requires(90), gpulint_feature(Kind))) \
    T name(const A&...) { __gpulint_unmodelled(#name); return result; }
#define BULK(name) HOPPER(void, name, BulkCopy, )
#define HOPPER_FENCE(name) template <class... A> __attribute__((gpulint_requires(90))) void name(const A&...) { __gpulint_sync(Fence); }
#define ARRIVES(name) HOPPER(unsigned long long, name, MemoryBarrier, 0)
namespace device {
template <class Barrier> uint64_t* barrier_native_handle(Barrier& barrier) { return (uint64_t*)&barrier; }
ARRIVES(barrier_arrive_tx) ARRIVES(barrier_expect_tx) BULK(memcpy_async_tx)
namespace experimental {
BULK(cp_async_bulk_global_to_shared) BULK(cp_async_bulk_shared_to_global) BULK(cp_async_bulk_commit_group)
BULK(cp_async_bulk_tensor_2d_global_to_shared) BULK(cp_async_bulk_tensor_2d_shared_to_global)
BULK(cp_async_bulk_tensor_3d_global_to_shared) HOPPER_FENCE(fence_proxy_async_shared_cta)
template <int Pending> __attribute__((gpulint_requires(90)))
void cp_async_bulk_wait_group_read() { __gpulint_unmodelled("cp_async_bulk_wait_group_read"); }
}
}
namespace ptx {
#define TAG(name) struct name##_t {}; constexpr name##_t name = {};
TAG(op_add) TAG(op_min) TAG(op_max) TAG(op_inc) TAG(op_dec) TAG(op_and_op) TAG(op_or_op) TAG(op_xor_op)
TAG(space_global) TAG(space_shared) TAG(space_cluster) TAG(scope_cta) TAG(scope_cluster) TAG(scope_gpu) TAG(scope_sys)
TAG(sem_relaxed) TAG(sem_acquire) TAG(sem_release) TAG(sem_acq_rel) TAG(sem_sc)
template <int Value> using n32_t = ::std::integral_constant<int, Value>;

#define FENCE(sem, scope) void fence(sem##_t, scope##_t) { __gpulint_sync(Fence); }
#define FENCES(sem) FENCE(sem, scope_cta) FENCE(sem, scope_gpu) FENCE(sem, scope_sys)
FENCES(sem_acq_rel) FENCES(sem_sc)
void fence_proxy_alias() { __gpulint_sync(Fence); }
HOPPER_FENCE(fence) HOPPER_FENCE(fence_sync_restrict) HOPPER_FENCE(fence_mbarrier_init) HOPPER_FENCE(fence_proxy_async)
HOPPER_FENCE(fence_proxy_async_generic_sync_restrict) HOPPER_FENCE(fence_proxy_tensormap_generic)

BULK(cp_async_bulk) BULK(cp_async_bulk_tensor) BULK(cp_reduce_async_bulk) BULK(cp_reduce_async_bulk_tensor)
BULK(cp_async_bulk_commit_group) BULK(cp_async_bulk_wait_group) BULK(cp_async_bulk_wait_group_read)
HOPPER(void, barrier_cluster_arrive, Clusters, ) HOPPER(void, barrier_cluster_wait, Clusters, )

#define AMPERE(T, name, result, ...) __attribute__((gpulint_requires(80), gpulint_feature(MemoryBarrier))) \
    T name(uint64_t*, ##__VA_ARGS__) { __gpulint_unmodelled(#name); return result; }
AMPERE(void, mbarrier_init, , uint32_t) AMPERE(uint64_t, mbarrier_arrive, 0) AMPERE(uint64_t, mbarrier_arrive_no_complete, 0, uint32_t)
AMPERE(bool, mbarrier_test_wait, true, uint64_t) AMPERE(bool, mbarrier_test_wait_parity, true, uint32_t)
ARRIVES(mbarrier_arrive) ARRIVES(mbarrier_arrive_expect_tx) HOPPER(void, mbarrier_expect_tx, MemoryBarrier, )
HOPPER(bool, mbarrier_try_wait, MemoryBarrier, true) HOPPER(bool, mbarrier_try_wait_parity, MemoryBarrier, true)
// The forms that name an order and a scope.
#define TESTS(name) template <class Sem, class Scope, class State> __attribute__((gpulint_requires(90), gpulint_feature(MemoryBarrier))) \
    bool name(Sem, Scope, uint64_t*, State) { __gpulint_unmodelled(#name); return true; }
TESTS(mbarrier_test_wait) TESTS(mbarrier_test_wait_parity)
}

#define EXTREME(name, function) struct name { template <class A, class B> auto operator()(A a, B b) const { return ::function(a, b); } };
template <class T = void> EXTREME(minimum, min)
template <class T = void> EXTREME(maximum, max)

}

namespace thrust {
using namespace std;
using cuda::maximum;
using cuda::minimum;
template <class T> struct device_ptr {
    T* __pointer;
    device_ptr(T* pointer = nullptr) : __pointer(pointer) {}
    T* get() const { return __pointer; }
    T& operator[](size_t index) const { return __pointer[index]; }
    device_ptr operator+(size_t count) const { return __pointer + count; }
};
template <class T> struct device_vector {
    void* __storage[3];
    template <class... A> device_vector(const A&...) {}
    device_ptr<T> data() const;
    size_t size() const;
    T& operator[](size_t index) const { return data()[index]; }
};
template <class T> T* raw_pointer_cast(device_ptr<T> pointer) { return pointer.get(); }
template <class T> T* raw_pointer_cast(T* pointer) { return pointer; }
}
