// Memory barriers, and the instructions from which the libraries' pipelines are built.

#define VALUED(name, instruction) __attribute__((gpulint_feature(MemoryBarrier))) \
    void __mbarrier_##name(const void* barrier, unsigned value) { asm(instruction " [%0], %1;" :: "l"(barrier), "r"(value)); }
#define ARRIVAL(name, instruction) __attribute__((gpulint_feature(MemoryBarrier))) \
    __mbarrier_token_t __mbarrier_##name(const void* barrier, unsigned value = 1) { \
        __mbarrier_token_t state; \
        asm(instruction " %0, [%1], %2;" : "=l"(state) : "l"(barrier), "r"(value)); \
        return state; \
    }
#define TEST(name, instruction, Value, kind) __attribute__((gpulint_feature(MemoryBarrier))) \
    bool __mbarrier_##name(const void* barrier, Value value, unsigned = 0) { \
        unsigned done; \
        asm("{ .reg .pred p; " instruction " p, [%1], %2; selp.u32 %0, 1, 0, p; }" : "=r"(done) : "l"(barrier), kind(value)); \
        return done; \
    }

typedef unsigned long long __mbarrier_t;
typedef unsigned long long __mbarrier_token_t;
VALUED(init, "mbarrier.init.b64") VALUED(expect_tx, "mbarrier.expect_tx.b64")
ARRIVAL(arrive, "mbarrier.arrive.b64") ARRIVAL(arrive_and_drop, "mbarrier.arrive_drop.b64")
TEST(test_wait, "mbarrier.test_wait.b64", __mbarrier_token_t, "l") TEST(try_wait, "mbarrier.test_wait.b64", __mbarrier_token_t, "l")
TEST(test_wait_parity, "mbarrier.test_wait.parity.b64", unsigned, "r") TEST(try_wait_parity, "mbarrier.test_wait.parity.b64", unsigned, "r")
void __mbarrier_inval(const void*) {}
void __mbarrier_wait(const void* barrier, __mbarrier_token_t state) { while (!__mbarrier_test_wait(barrier, state)) {} }
void __mbarrier_wait_parity(const void* barrier, unsigned parity) { while (!__mbarrier_test_wait_parity(barrier, parity)) {} }
__attribute__((gpulint_feature(MemoryBarrier)))
void __pipeline_arrive_on(const void* barrier) { asm("cp.async.mbarrier.arrive.b64 [%0];" :: "l"(barrier)); }
