// Microbenchmarks for the timing model. Each isolates one rate or one latency; measure.py runs them
// under Nsight Compute, and pairs the launches with the names that this program prints.
#include <cuda_fp16.h>
#include <mma.h>

#include <chrono>
#include <cstdio>
#include <string>

constexpr int kTrips = 2048;
constexpr size_t kMiB = 1 << 20;

__global__ void empty() {}

// Memory. Each lane moves one T, `stride` elements from its neighbour's, and wraps at `mask`.

template <typename T> __global__ void load(const T* from, size_t stride, size_t mask, int trips, float* sink) {
    const size_t first = blockIdx.x * size_t{blockDim.x} + threadIdx.x, all = gridDim.x * size_t{blockDim.x};
    float sum = 0;
#pragma unroll 8
    for (int k = 0; k < trips; ++k) {
        const T value = __ldcg(from + ((first + k * (all + 2080)) * stride & mask));
        for (int part = 0; part < sizeof(T) / 4; ++part) sum += reinterpret_cast<const float*>(&value)[part];
    }
    if (sum == 1) *sink = sum;
}

template <typename T> __global__ void store(T* to, size_t stride, size_t mask, int trips) {
    const size_t first = blockIdx.x * size_t{blockDim.x} + threadIdx.x, all = gridDim.x * size_t{blockDim.x};
#pragma unroll 8
    for (int k = 0; k < trips; ++k) to[(first + k * (all + 2080)) * stride & mask] = T{1};
}

__global__ void copy(const float4* from, float4* to) {
    const size_t at = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    to[at] = from[at];
}

__global__ void add_global(float* to, size_t stride, size_t mask, int trips) {
    const size_t first = blockIdx.x * size_t{blockDim.x} + threadIdx.x, all = gridDim.x * size_t{blockDim.x};
    for (int k = 0; k < trips; ++k) atomicAdd(to + ((first + k * (all + 2080)) * stride & mask), 1.0f);
}

template <typename T> __global__ void add_shared(int lanes_apart, T* sink) {
    __shared__ T cells[1024];
    cells[threadIdx.x] = 0;
    __syncthreads();
    for (int k = 0; k < 256; ++k) atomicAdd(&cells[threadIdx.x / 32 * 32 + threadIdx.x % 32 * lanes_apart], T(k));
    __syncthreads();
    *sink = cells[threadIdx.x];
}

__constant__ int table[256];

__global__ void read_constants(int lanes_apart, int* sink) {
    int sum = 0;
#pragma unroll 8
    for (int k = 0; k < 256; ++k) sum += table[threadIdx.x % 32 * lanes_apart + k % 128];
    if (sum == 1) *sink = sum;
}

// Latency: one warp, and each step needs the last.

__global__ void chase(const int* zeros, int stride, int mask, int trips, int* sink) {
    int at = 0;
#pragma unroll 16
    for (int k = 0; k < trips; ++k) at = zeros[at + (k * stride & mask)];
    *sink = at;
}

// The loop is as people write it, so the compiler chooses how many loads are in flight.
__global__ void plain_sum(const float* from, int stride, int trips, float* sink) {
    float sum = 0;
    for (int k = 0; k < trips; ++k) sum += from[k * stride + threadIdx.x];
    sink[threadIdx.x] = sum;
}

__global__ void plain_row(const float* from, int trips, float* sink) {
    float sum = 0;
    for (int k = 0; k < trips; ++k) sum += from[k * 1056 + threadIdx.x];
    sink[threadIdx.x] = sum;
}

__global__ void plain_dot(const float* left, const float* right, int stride, int trips, float* sink) {
    float sum = 0;
    for (int k = 0; k < trips; ++k) sum += left[k * stride + threadIdx.x] * right[k * stride + threadIdx.x];
    sink[threadIdx.x] = sum;
}

__global__ void plain_map(const float* __restrict__ from, float* __restrict__ to, int stride, int trips) {
    for (int k = 0; k < trips; ++k) to[k * stride + threadIdx.x] = 2 * from[k * stride + threadIdx.x];
}

// `Ways` chains of `step`. One chain in one warp gives a latency, and many in a full grid a rate.
template <int Ways, int Unroll, typename T, typename Step> __global__ void chains(T start, int trips, T* sink, Step step) {
    __shared__ int zeros[32];
    zeros[threadIdx.x % 32] = 0;
    __syncthreads();
    T values[Ways];
    for (int way = 0; way < Ways; ++way) values[way] = start + T(way + threadIdx.x) * start;
#pragma unroll Unroll
    for (int k = 0; k < trips; ++k)
        for (T& value : values) value = step(value, start, zeros);
    for (T value : values) sink[threadIdx.x] = value;
}

template <int Ways> __global__ void multiply_tiles(const half* from, int trips, float* sink) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sums[Ways];
    load_matrix_sync(left, from, 16);
    load_matrix_sync(right, from + 256, 16);
    for (int way = 0; way < Ways; ++way) fill_fragment(sums[way], way);
#pragma unroll 8
    for (int k = 0; k < trips; ++k)
        for (auto& sum : sums) mma_sync(sum, left, right, sum);
    for (int way = 0; way < Ways; ++way) store_matrix_sync(sink + way * 256, sums[way], 16, mem_row_major);
}

template <typename Launch> void run(const std::string& name, Launch launch) {
    launch();
    std::printf("benchmark %s\n", name.c_str());
}

#define RUN(name, ...) run(name, [&] { __VA_ARGS__; })
#define STEP(T, ...) [] __device__(T x, T zero, volatile int* shared) -> T { return __VA_ARGS__; }
#define CHAIN(name, T, Ways, Unroll, blocks, threads, ...) \
    { \
        auto step = STEP(T, __VA_ARGS__); \
        RUN(name, chains<Ways, Unroll><<<blocks, threads>>>(T(0), kTrips, (T*)sink, step)); \
    }
#define LATENCY(name, T, ...) CHAIN("latency." name, T, 1, 16, 1, 32, __VA_ARGS__)
#define RATE(name, T, ...) CHAIN("rate." name, T, 8, 8, sms * 2, 1024, __VA_ARGS__)
// The argument `a` stays near 0.7, where a routine takes its usual path.
#define ROUTINE_OF(name, T, ...) LATENCY(name, T, [](T a, T b) -> T { return __VA_ARGS__; }(x * zero + T(0.7), zero + T(1.3)))
#define ROUTINE(name, ...) ROUTINE_OF("f32." name, float, __VA_ARGS__) ROUTINE_OF("f64." name, double, __VA_ARGS__)
#define FAST(name, ...) ROUTINE_OF("fast." name, float, __VA_ARGS__)

// What the host waits for, which a profiler would distort.
template <typename Step> void time_on_host(const char* name, Step step) {
    constexpr int kRuns = 1000;
    for (int run = 0; run < 10; ++run) step();
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < kRuns; ++run) step();
    cudaDeviceSynchronize();
    std::printf("%s %lld\n", name, (long long)((std::chrono::steady_clock::now() - start) / std::chrono::nanoseconds(kRuns)));
}

int main(int arguments, char**) {
    if (arguments > 1) {
        void* buffer;
        time_on_host("host.launch", [] { empty<<<1, 32>>>(); });
        time_on_host("host.wait", [] { empty<<<1, 32>>>(), cudaDeviceSynchronize(); });
        time_on_host("host.allocation", [&] { cudaMalloc(&buffer, 4 * kMiB), empty<<<1, 32>>>(), cudaFree(buffer); });
        return 0;
    }
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    const size_t bytes = 2048 * kMiB;
    float *data, *other, *sink;
    for (float** buffer : {&data, &other, &sink}) cudaMalloc(buffer, bytes), cudaMemset(*buffer, 0, bytes);
    const size_t floats = bytes / 4, cached = 8 * kMiB / 4;
    const int full = sms * 8;

    RUN("launch", empty<<<1, 32>>>());
    RUN("blocks", empty<<<1 << 20, 32>>>());
    RUN("dram.read", load<<<1 << 16, 256>>>((float4*)data, 1, floats / 4 - 1, 8, sink));
    RUN("dram.copy", copy<<<1 << 18, 256>>>((float4*)data, (float4*)other));
    RUN("dram.scattered", load<<<1 << 12, 256>>>(data, 32, floats - 1, 8, sink));
    RUN("dram.fill", store<<<1 << 16, 256>>>((float4*)data, 1, floats / 4 - 1, 1));
    RUN("dram.scattered_store", store<<<1 << 12, 256>>>(data, 32, floats - 1, 8));
    for (int size : {16, 32, 64}) {
        RUN("l2.capacity." + std::to_string(size), load<<<full, 256>>>((float4*)data, 1, size * kMiB / 16 - 1, 512, sink));
    }
    for (int stride : {1, 2, 8, 16, 32, 1024}) {
        const std::string name = std::to_string(stride * 4);
        RUN("l2.read." + name, load<<<full, 256>>>(data, stride, cached - 1, 512, sink));
        RUN("l2.write." + name, store<<<full, 256>>>(data, stride, cached - 1, 256));
        RUN("atomic." + name, add_global<<<full, 256>>>(data, stride, cached - 1, 64));
    }
    RUN("l2.read.wide", load<<<full, 256>>>((float4*)data, 1, cached / 4 - 1, 512, sink));
    RUN("l2.write.wide", store<<<full, 256>>>((float4*)data, 1, cached / 4 - 1, 256));
    RUN("port.read", load<<<1, 1024>>>((float4*)data, 1, kMiB / 16 - 1, 4096, sink));
    RUN("port.read.scattered", load<<<1, 1024>>>(data, 32, kMiB / 4 - 1, 1024, sink));
    RUN("port.write", store<<<1, 1024>>>((float4*)data, 1, kMiB / 16 - 1, 4096));
    RUN("port.write.scattered", store<<<1, 1024>>>(data, 32, kMiB / 4 - 1, 1024));
    RUN("atomic.address", add_global<<<full, 256>>>(data, 1, 0, 1));
    RUN("atomic.line", add_global<<<full, 256>>>(data, 1, 31, 8));
    RUN("atomic.lines", add_global<<<full, 256>>>(data, 1, 255, 8));
    for (int apart : {0, 1}) {
        RUN("shared_atomic.int." + std::to_string(apart), add_shared<<<1, 1024>>>(apart, (int*)sink));
        RUN("shared_atomic.float." + std::to_string(apart), add_shared<<<1, 1024>>>(apart, sink));
        RUN("constant." + std::to_string(apart), read_constants<<<1, 1024>>>(apart, (int*)sink));
    }

    cudaMemset(data, 0, bytes);
    RUN("chase.l1", chase<<<1, 32>>>((int*)data, 1, 7, 1 << 14, (int*)sink));
    RUN("chase.l2", chase<<<1, 32>>>((int*)data, 32, kMiB / 4 - 1, 1 << 18, (int*)sink));
    RUN("chase.dram", chase<<<1, 32>>>((int*)data, 1056, floats - 1, 1 << 14, (int*)sink));
    RUN("plain.sum", plain_sum<<<1, 32>>>(data, 1056, 1 << 14, sink));
    RUN("plain.row", plain_row<<<1, 32>>>(data, 1 << 14, sink));
    RUN("plain.dot", plain_dot<<<1, 32>>>(data, other, 1056, 1 << 14, sink));
    RUN("plain.map", plain_map<<<1, 32>>>(data, other, 1056, 1 << 14));
    RUN("latency.mma", multiply_tiles<1><<<1, 32>>>((half*)data, kTrips, sink));
    RUN("rate.mma", multiply_tiles<4><<<sms * 4, 256>>>((half*)data, kTrips, sink));

    LATENCY("fp32", float, x * x + zero)
    LATENCY("fp64", double, x * x + zero)
    LATENCY("sfu", float, __int_as_float(__float2int_rz(x)))
    LATENCY("shared", int, shared[x])
    LATENCY("shuffle", int, __shfl_xor_sync(~0u, x, 1))
    CHAIN("latency.branch", float, 1, 1, 1, 32, x * x + zero)
    CHAIN("latency.barrier", float, 1, 16, 1, 256, (__syncthreads(), x * x + zero))
    RATE("fp32", float, x * x + zero)
    RATE("fp64", double, x * x + zero)
    RATE("logic", int, __funnelshift_l(x, zero, x))
    RATE("multiply", int, x * x + zero)
    RATE("sfu", float, __int_as_float(__float2int_rz(x)))

    ROUTINE("nothing", a)
    ROUTINE("divide", b / a)
    ROUTINE("sqrt", sqrt(a))
    ROUTINE("rsqrt", rsqrt(a))
    ROUTINE("exp", exp(a))
    ROUTINE("log", log(a))
    ROUTINE("pow", pow(a, b))
    ROUTINE("sin", sin(a))
    ROUTINE("tanh", tanh(a))
    ROUTINE("erf", erf(a))
    ROUTINE("atan", atan(a))
    FAST("divide", __fdividef(b, a))
    FAST("exp", __expf(a))
    FAST("sin", __sinf(a))
    LATENCY("i32.divide", unsigned, (x + 99991) / (x | zero + 7))
    LATENCY("i32.divide_by_invariant", unsigned, (x + 99991) / (zero + 7))
    LATENCY("i64.divide", size_t, (x + 99991) / (x | zero + 7))
    return cudaDeviceSynchronize() != cudaSuccess;
}
