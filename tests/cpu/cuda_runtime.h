// Runs CUDA kernels on the CPU. `k<<<grid, block>>>(...)` must be respelled as `k * Launch(grid, block)(...)`.
//
// Each thread is a coroutine that runs up to its next barrier. Threads take turns in rising order, or
// with -DBACKWARDS in falling order, so a race shows as a difference between the two.
#pragma once
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <ucontext.h>

#include <functional>
#include <tuple>
#include <vector>

#define __global__
#define __device__
#define __host__
#define __shared__ static
#define __launch_bounds__(...)

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    unsigned count() const { return x * y * z; }
    dim3 index(unsigned linear) const { return {linear % x, linear / x % y, linear / x / y}; }
};
inline dim3 threadIdx, blockIdx, blockDim, gridDim;

template <typename T>
int cudaMallocManaged(T **pointer, size_t bytes) {
    return !(*pointer = static_cast<T *>(calloc(bytes, 1)));
}
inline int cudaDeviceSynchronize() { return 0; }

namespace cpu {
// A larger grid is sampled at even distances.
constexpr unsigned MOST_BLOCKS = 16;

struct Thread {
    ucontext_t context;
    bool is_done;
    char stack[1 << 16];
};
inline Thread threads[1024], *current;
inline ucontext_t scheduler;
inline std::function<void()> kernel;

inline void run_thread() {
    kernel();
    current->is_done = true;
}

inline void run_block() {
    const unsigned count = blockDim.count();
    if (count > 1024) abort();
    for (Thread *thread = threads; thread < threads + count; ++thread) {
        getcontext(&thread->context);
        thread->context.uc_stack = {thread->stack, 0, sizeof thread->stack};
        thread->context.uc_link = &scheduler;
        thread->is_done = false;
        makecontext(&thread->context, run_thread, 0);
    }
    for (unsigned done = 0; done < count;) {
        for (unsigned turn = 0; turn < count; ++turn) {
#ifdef BACKWARDS
            current = &threads[count - 1 - turn];
#else
            current = &threads[turn];
#endif
            if (current->is_done) continue;
            threadIdx = blockDim.index(current - threads);
            swapcontext(&scheduler, &current->context);
            done += current->is_done;
        }
    }
}
}  // namespace cpu

inline void __syncthreads() { swapcontext(&cpu::current->context, &cpu::scheduler); }

struct Launch {
    Launch(dim3 grid, dim3 block) { gridDim = grid, blockDim = block; }
    template <typename... Arguments>
    std::tuple<Launch, std::tuple<Arguments...>> operator()(Arguments... arguments) {
        return {*this, std::tuple(arguments...)};
    }
};

template <typename... Parameters, typename Arguments>
void operator*(void (*kernel)(Parameters...), std::tuple<Launch, Arguments> launch) {
    cpu::kernel = [&] { std::apply(kernel, std::get<1>(launch)); };
    const unsigned step = gridDim.count() <= cpu::MOST_BLOCKS ? 1 : gridDim.count() / cpu::MOST_BLOCKS + 1;
    for (unsigned block = 0; block < gridDim.count(); block += step) {
        blockIdx = gridDim.index(block);
        cpu::run_block();
    }
}
