// libcu++'s barriers, pipelines and asynchronous copies.

namespace cuda {

template <size_t Align> struct aligned_size_t {
    size_t value;
    explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}
    constexpr operator size_t() const { return value; }
};

struct __no_completion {};
template <thread_scope Scope = thread_scope_system, class Completion = __no_completion> struct barrier {
    typedef __mbarrier_token_t arrival_token;
    __mbarrier_t __state;
    barrier() = default;
    explicit barrier(ptrdiff_t count) { __mbarrier_init(this, count); }
    arrival_token arrive(ptrdiff_t count = 1) { return __mbarrier_arrive(this, count); }
    void wait(arrival_token token) const { __mbarrier_wait(this, token); }
    void wait_parity(bool parity) const { __mbarrier_wait_parity(this, parity); }
    void arrive_and_wait() { wait(arrive()); }
    void arrive_and_drop() { __mbarrier_arrive_and_drop(this); }
    bool try_wait(arrival_token token) const { return __mbarrier_test_wait(this, token); }
    bool try_wait_parity(bool parity) const { return __mbarrier_test_wait_parity(this, parity); }
    void __follow_copies() { __pipeline_arrive_on(this); }
};
template <thread_scope Scope> void init(barrier<Scope>* object, ptrdiff_t count) { __mbarrier_init(object, count); }
template <thread_scope Scope, class Completion> void init(barrier<Scope, Completion>*, ptrdiff_t, Completion) {
    __gpulint_unmodelled("cuda::init");
}

enum class pipeline_role { producer, consumer };
struct __pipeline_stage { __mbarrier_t produced, consumed; };
template <thread_scope Scope, uint8_t Stages> struct pipeline_shared_state {
    __pipeline_stage __stages[Stages];
    size_t __users;
};
// A ring of stages, with two barriers for each.
template <thread_scope Scope> struct pipeline {
    __pipeline_stage* __stages;
    unsigned __count, __head, __tail;
    void producer_acquire() { __mbarrier_wait_parity(&__stages[__head % __count].consumed, __head / __count % 2 ^ 1); }
    void producer_commit() {
        __mbarrier_t* barrier = &__stages[__head++ % __count].produced;
        __pipeline_arrive_on(barrier);
        __mbarrier_arrive(barrier);
    }
    void consumer_wait() { __mbarrier_wait_parity(&__stages[__tail % __count].produced, __tail / __count % 2); }
    void consumer_release() { __mbarrier_arrive(&__stages[__tail++ % __count].consumed); }
    bool quit() { __gpulint_unmodelled("cuda::pipeline::quit"); return true; }
    void __follow_copies() {}
};
// One thread's pipeline orders no threads.
template <> struct pipeline<thread_scope_thread> {
    unsigned __head, __tail;
    void producer_acquire() {}
    void producer_commit() { __gpulint_sync(AsyncCommit); ++__head; }
    void consumer_wait() { __gpulint_sync(AsyncWait, __head - ++__tail); }
    void consumer_release() {}
    bool quit() { return true; }
    void __follow_copies() {}
};
pipeline<thread_scope_thread> make_pipeline() { return {0, 0}; }
template <class Group, thread_scope Scope, uint8_t Stages>
pipeline<Scope> __make_pipeline(const Group& group, pipeline_shared_state<Scope, Stages>* state, size_t producers, size_t consumers) {
    if (group.thread_rank() == 0) {
        for (unsigned stage = 0; stage < Stages; ++stage) {
            __mbarrier_init(&state->__stages[stage].produced, producers);
            __mbarrier_init(&state->__stages[stage].consumed, consumers);
        }
    }
    group.sync();
    return {state->__stages, Stages, 0, 0};
}
template <class Group, class State> auto make_pipeline(const Group& group, State* state) {
    return __make_pipeline(group, state, group.size(), group.size());
}
template <class Group, class State> auto make_pipeline(const Group& group, State* state, size_t producers) {
    return __make_pipeline(group, state, producers, group.size() - producers);
}
template <class Group, class State> auto make_pipeline(const Group& group, State* state, pipeline_role role) {
    return make_pipeline(group, state, size_t(__syncthreads_count(role == pipeline_role::producer)));
}
template <uint8_t Pending> void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>& pipe) {
    __gpulint_sync(AsyncWait, Pending);
    pipe.__tail = pipe.__head - Pending;
}
template <class Barrier> void pipeline_producer_commit(pipeline<thread_scope_thread>&, Barrier& barrier) { barrier.__follow_copies(); }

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
void memcpy_async(const Group& group, T* to, const U* from, Size bytes, Sync& sync) {
    __copy_pieces<__copy_alignment<T, Size>>(group.thread_rank(), group.size(), (char*)to, (const char*)from, bytes);
    sync.__follow_copies();
}
template <class T, class U, class Size, class Sync>
void memcpy_async(T* to, const U* from, Size bytes, Sync& sync) {
    __copy_pieces<__copy_alignment<T, Size>>(0, 1, (char*)to, (const char*)from, bytes);
    sync.__follow_copies();
}

}
