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
