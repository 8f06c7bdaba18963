// libcu++'s wrappers of single instructions: `cuda::ptx` and `cuda::device`.

#define AMPERE __attribute__((gpulint_requires(80)))
#define HOPPER __attribute__((gpulint_requires(90)))
#define BULK __attribute__((gpulint_requires(90), gpulint_feature(BulkCopy)))

namespace cuda {
namespace ptx {

#define TAG(name) struct name##_t {}; constexpr name##_t name = {};
TAG(op_add) TAG(op_min) TAG(op_max) TAG(op_inc) TAG(op_dec) TAG(op_and_op) TAG(op_or_op) TAG(op_xor_op)
TAG(space_global) TAG(space_shared) TAG(space_cluster) TAG(scope_cta) TAG(scope_cluster) TAG(scope_gpu) TAG(scope_sys)
TAG(sem_relaxed) TAG(sem_acquire) TAG(sem_release) TAG(sem_acq_rel) TAG(sem_sc)
template <int Value> using n32_t = ::std::integral_constant<int, Value>;

#define FENCE(sem, scope) void fence(sem##_t, scope##_t) { __gpulint_sync(Fence); }
#define FENCES(sem) FENCE(sem, scope_cta) FENCE(sem, scope_gpu) FENCE(sem, scope_sys)
#define HOPPER_FENCE(name) template <class... A> HOPPER void name(const A&...) { __gpulint_sync(Fence); }
FENCES(sem_acq_rel) FENCES(sem_sc)
void fence_proxy_alias() { __gpulint_sync(Fence); }
HOPPER_FENCE(fence) HOPPER_FENCE(fence_sync_restrict) HOPPER_FENCE(fence_mbarrier_init)
HOPPER_FENCE(fence_proxy_async_generic_sync_restrict) HOPPER_FENCE(fence_proxy_tensormap_generic)
template <class... Space> HOPPER void fence_proxy_async(Space...) { asm("fence.proxy.async;"); }
HOPPER void fence_proxy_async(space_global_t) { __gpulint_sync(Fence); }

#define CLUSTER_BARRIER(name) template <class... Sem> __attribute__((gpulint_requires(90), gpulint_feature(Clusters))) \
    void barrier_cluster_##name(Sem...) { asm("barrier.cluster." #name ";"); }
CLUSTER_BARRIER(arrive) CLUSTER_BARRIER(wait)
HOPPER bool elect_sync(uint32_t members) {
    unsigned is_elected;
    asm("{ .reg .pred p; elect.sync _|p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is_elected) : "r"(members));
    return is_elected;
}

// The longer forms name an order, a scope and a space.
#define ORDERED template <class Sem, class Scope, class Space> HOPPER
AMPERE void mbarrier_init(uint64_t* barrier, uint32_t count) { __mbarrier_init(barrier, count); }
AMPERE uint64_t mbarrier_arrive(uint64_t* barrier) { return __mbarrier_arrive(barrier); }
AMPERE uint64_t mbarrier_arrive_no_complete(uint64_t* barrier, uint32_t count) { return __mbarrier_arrive(barrier, count); }
HOPPER uint64_t mbarrier_arrive(uint64_t* barrier, uint32_t count) { return __mbarrier_arrive(barrier, count); }
ORDERED uint64_t mbarrier_arrive(Sem, Scope, Space, uint64_t* barrier, uint32_t count = 1) { return __mbarrier_arrive(barrier, count); }
ORDERED void mbarrier_expect_tx(Sem, Scope, Space, uint64_t* barrier, uint32_t bytes) { __mbarrier_expect_tx(barrier, bytes); }
ORDERED uint64_t mbarrier_arrive_expect_tx(Sem, Scope, Space, uint64_t* barrier, uint32_t bytes) {
    __mbarrier_expect_tx(barrier, bytes);
    return __mbarrier_arrive(barrier);
}
#define TEST(Target, name) \
    Target bool mbarrier_##name(uint64_t* barrier, uint64_t value, uint32_t = 0) { return __mbarrier_##name(barrier, value); } \
    template <class Sem, class Scope> HOPPER bool mbarrier_##name(Sem, Scope, uint64_t* barrier, uint64_t value, uint32_t = 0) { \
        return __mbarrier_##name(barrier, value); \
    }
TEST(AMPERE, test_wait) TEST(AMPERE, test_wait_parity) TEST(HOPPER, try_wait) TEST(HOPPER, try_wait_parity)
AMPERE void cp_async_mbarrier_arrive(uint64_t* barrier) { __pipeline_arrive_on(barrier); }
AMPERE void cp_async_mbarrier_arrive_noinc(uint64_t* barrier) { asm("cp.async.mbarrier.arrive.noinc.b64 [%0];" :: "l"(barrier)); }

#define LOAD "shared::cluster.global.mbarrier::complete_tx::bytes"
#define STORE "global.shared::cta.bulk_group"
template <class To> BULK void cp_async_bulk(To, space_global_t, void* to, const void* from, uint32_t bytes, uint64_t* barrier) {
    asm("cp.async.bulk." LOAD " [%0], [%1], %2, [%3];" :: "l"(to), "l"(from), "r"(bytes), "l"(barrier));
}
BULK void cp_async_bulk(space_cluster_t, space_global_t, void* to, const void* from, uint32_t bytes, uint64_t* barrier, uint16_t blocks) {
    asm("cp.async.bulk." LOAD ".multicast::cluster [%0], [%1], %2, [%3], %4;" :: "l"(to), "l"(from), "r"(bytes), "l"(barrier), "h"(blocks));
}
BULK void cp_async_bulk(space_cluster_t, space_shared_t, void* to, const void* from, uint32_t bytes, uint64_t* barrier) {
    asm("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" :: "l"(to), "l"(from), "r"(bytes), "l"(barrier));
}
BULK void cp_async_bulk(space_global_t, space_shared_t, void* to, const void* from, uint32_t bytes) {
    asm("cp.async.bulk." STORE " [%0], [%1], %2;" :: "l"(to), "l"(from), "r"(bytes));
}
template <class Op> BULK void cp_reduce_async_bulk(space_global_t, space_shared_t, Op, void* to, const void* from, uint32_t bytes) {
    cp_async_bulk(space_global, space_shared, to, from, bytes);
}
template <class Op> BULK void cp_reduce_async_bulk(space_cluster_t, space_shared_t, Op, void* to, const void* from, uint32_t bytes, uint64_t* barrier) {
    asm("cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.u32 [%0], [%1], %2, [%3];" :: "l"(to), "l"(from), "r"(bytes), "l"(barrier));
}
// Every rank is written as five, with zeros for the coordinates that it lacks.
#define BOX "[%0, {%1, %2, %3, %4, %5}]"
#define AT(axis) "r"(axis < Rank ? at[axis % Rank] : 0)
#define BOX_OPERANDS "l"(map), AT(0), AT(1), AT(2), AT(3), AT(4)
template <class To, size_t Rank> BULK
void cp_async_bulk_tensor(To, space_global_t, void* to, const void* map, const int32_t (&at)[Rank], uint64_t* barrier) {
    asm("cp.async.bulk.tensor.5d." LOAD " [%6], " BOX ", [%7];" :: BOX_OPERANDS, "l"(to), "l"(barrier));
}
template <size_t Rank> BULK
void cp_async_bulk_tensor(space_cluster_t, space_global_t, void* to, const void* map, const int32_t (&at)[Rank], uint64_t* barrier, uint16_t blocks) {
    asm("cp.async.bulk.tensor.5d." LOAD ".multicast::cluster [%6], " BOX ", [%7], %8;" :: BOX_OPERANDS, "l"(to), "l"(barrier), "h"(blocks));
}
template <size_t Rank> BULK void cp_async_bulk_tensor(space_global_t, space_shared_t, const void* map, const int32_t (&at)[Rank], const void* from) {
    asm("cp.async.bulk.tensor.5d." STORE " " BOX ", [%6];" :: BOX_OPERANDS, "l"(from));
}
template <class Op, size_t Rank> BULK
void cp_reduce_async_bulk_tensor(space_global_t, space_shared_t, Op, const void* map, const int32_t (&at)[Rank], const void* from) {
    cp_async_bulk_tensor(space_global, space_shared, map, at, from);
}
BULK void cp_async_bulk_commit_group() { asm("cp.async.bulk.commit_group;"); }
template <int Pending> BULK void cp_async_bulk_wait_group(n32_t<Pending>) { asm("cp.async.bulk.wait_group %0;" :: "n"(Pending)); }
template <int Pending> BULK void cp_async_bulk_wait_group_read(n32_t<Pending> pending) { cp_async_bulk_wait_group(pending); }

}

namespace device {

template <class Barrier> uint64_t* barrier_native_handle(Barrier& barrier) { return (uint64_t*)&barrier; }
template <class Barrier> HOPPER void barrier_expect_tx(Barrier& barrier, ptrdiff_t bytes) { __mbarrier_expect_tx(&barrier, bytes); }
template <class Barrier> HOPPER __mbarrier_token_t barrier_arrive_tx(Barrier& barrier, ptrdiff_t count, ptrdiff_t bytes) {
    __mbarrier_expect_tx(&barrier, bytes);
    return __mbarrier_arrive(&barrier, count);
}
template <class Size, class Barrier> BULK void memcpy_async_tx(void* to, const void* from, Size bytes, Barrier& barrier) {
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, to, from, size_t(bytes), (uint64_t*)&barrier);
}

namespace experimental {
template <class Barrier> BULK void cp_async_bulk_global_to_shared(void* to, const void* from, uint32_t bytes, Barrier& barrier) {
    memcpy_async_tx(to, from, bytes, barrier);
}
BULK void cp_async_bulk_shared_to_global(void* to, const void* from, uint32_t bytes) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, to, from, bytes);
}
#define LIST(...) __VA_ARGS__
#define TENSOR(rank, parameters, coordinates) \
    template <class Barrier> BULK void cp_async_bulk_tensor_##rank##_global_to_shared(void* to, const void* map, LIST parameters, Barrier& barrier) { \
        const int32_t at[] = {LIST coordinates}; \
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, to, map, at, (uint64_t*)&barrier); \
    } \
    BULK void cp_async_bulk_tensor_##rank##_shared_to_global(const void* map, LIST parameters, const void* from) { \
        const int32_t at[] = {LIST coordinates}; \
        ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, map, at, from); \
    }
TENSOR(1d, (int a), (a)) TENSOR(2d, (int a, int b), (a, b)) TENSOR(3d, (int a, int b, int c), (a, b, c))
TENSOR(4d, (int a, int b, int c, int d), (a, b, c, d)) TENSOR(5d, (int a, int b, int c, int d, int e), (a, b, c, d, e))
BULK void cp_async_bulk_commit_group() { ptx::cp_async_bulk_commit_group(); }
template <int Pending> HOPPER void cp_async_bulk_wait_group_read() { ptx::cp_async_bulk_wait_group(ptx::n32_t<Pending>()); }
HOPPER void fence_proxy_async_shared_cta() { ptx::fence_proxy_async(); }
}

}
}
