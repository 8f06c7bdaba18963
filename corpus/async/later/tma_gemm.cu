// C = A * B^T in half precision. One thread feeds a ring of tensor copies, and two warpgroups multiply with wgmma.
#include <cuda.h>
#include <cuda_fp16.h>

#include "harness.cuh"

constexpr int kTile = 128, kDepth = 64, kStages = 4;
struct Stage { half a[kTile * kDepth], b[kTile * kDepth]; };

__device__ uint32_t shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// A profiler runs one kernel at a time, so this wait has a bound of its own.
__device__ void wait(uint64_t* barrier, int parity) {
  for (int tries = 0, done = 0; !done; ++tries) {
    if (tries > 1 << 22) __trap();
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(shared(barrier)), "r"(parity) : "memory");
  }
}

__device__ void load(half* tile, const CUtensorMap* map, int k, int row, uint64_t* barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               :: "r"(shared(tile)), "l"(map), "r"(k), "r"(row), "r"(shared(barrier)) : "memory");
}

// Rows of 128 bytes with the 128-byte swizzle, so groups of eight lie 1024 bytes apart.
__device__ uint64_t describe(const half* tile) { return (shared(tile) & 0x3ffff) >> 4 | 1ull << 16 | 64ull << 32 | 1ull << 62; }

#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
__device__ __forceinline__ void multiply(float (&d)[64], uint64_t a, uint64_t b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, %64, %65, 1, 1, 1, 0, 0;"
      : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48) : "l"(a), "l"(b) : "memory");
}

template <int Size>
__global__ void __launch_bounds__(384) gemm(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float* c) {
  extern __shared__ __align__(1024) Stage stages[];
  __shared__ uint64_t full[kStages], empty[kStages];
  const int group = threadIdx.x / 128;
  if (threadIdx.x < kStages) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(shared(&full[threadIdx.x])) : "memory");
    asm volatile("mbarrier.init.shared.b64 [%0], 2;" :: "r"(shared(&empty[threadIdx.x])) : "memory");
    asm volatile("fence.proxy.async;" ::: "memory");
  }
  __syncthreads();

  if (group == 0) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    for (int step = 0; step < Size / kDepth && threadIdx.x == 0; ++step) {
      const int stage = step % kStages;
      wait(&empty[stage], step / kStages % 2 ^ 1);
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" :: "r"(shared(&full[stage])), "r"(int(sizeof(Stage))) : "memory");
      load(stages[stage].a, &a, step * kDepth, blockIdx.y * kTile, &full[stage]);
      load(stages[stage].b, &b, step * kDepth, blockIdx.x * kTile, &full[stage]);
    }
    return;
  }
  asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  float d[64] = {};
  for (int step = 0; step < Size / kDepth; ++step) {
    const Stage& stage = stages[step % kStages];
    wait(&full[step % kStages], step / kStages % 2);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < kDepth; k += 16) multiply(d, describe(stage.a + (group - 1) * 64 * kDepth + k), describe(stage.b + k));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
    if (step > 0 && threadIdx.x % 128 == 0) {
      asm volatile("mbarrier.arrive.shared.b64 _, [%0];" :: "r"(shared(&empty[(step - 1) % kStages])) : "memory");
    }
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48) :: "memory");
  const int row = blockIdx.y * kTile + (threadIdx.x - 128) / 32 * 16 + threadIdx.x % 32 / 4;
  float* first = c + size_t(row) * Size + blockIdx.x * kTile + threadIdx.x % 4 * 2;
#pragma unroll
  for (int i = 0; i < 64; i += 2) *reinterpret_cast<float2*>(first + i / 2 % 2 * 8 * Size + i / 4 * 8) = make_float2(d[i], d[i + 1]);
}

CUtensorMap tiles_of(const half* host, cuuint64_t size) {
  half* data;
  cudaMalloc(&data, size * size * sizeof(half));
  cudaMemcpy(data, host, size * size * sizeof(half), cudaMemcpyHostToDevice);
  CUtensorMap map;
  const cuuint64_t sizes[] = {size, size}, strides[] = {size * sizeof(half)};
  const cuuint32_t box[] = {kDepth, kTile}, steps[] = {1, 1};
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, data, sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                         CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

// Checks the diagonal.
template <int Size>
int run() {
  const half *a = buffer<half>(Size * Size, 7), *b = buffer<half>(Size * Size, 5);
  float *c, *diagonal = buffer<float>(Size);
  cudaMalloc(&c, sizeof(float) * Size * Size);
  cudaFuncSetAttribute(gemm<Size>, cudaFuncAttributeMaxDynamicSharedMemorySize, kStages * sizeof(Stage));
  gemm<Size><<<dim3(Size / kTile, Size / kTile), 384, kStages * sizeof(Stage)>>>(tiles_of(a, Size), tiles_of(b, Size), c);
  cudaMemcpy2D(diagonal, sizeof(float), c, sizeof(float) * (Size + 1), sizeof(float), Size, cudaMemcpyDeviceToHost);
  return verdict(diagonal, Size, [&](size_t i) {
    float sum = 0;
    for (int k = 0; k < Size; ++k) sum += float(a[i * Size + k]) * float(b[i * Size + k]);
    return sum;
  });
}

int main() { return run<1024>() + run<4096>() + run<8192>(); }
