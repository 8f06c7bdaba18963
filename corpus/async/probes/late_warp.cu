// Does `wgmma` wait for all four warps before it reads shared memory? One warp fills both operands long after
// the others have started the product, and there is no barrier between.
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>

__global__ void product(int late, float* out) {
  __shared__ alignas(128) half tile[64 * 16];
  for (int i = threadIdx.x; i < 64 * 16; i += 128) tile[i] = 0;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x / 32 == late) {
    for (const long long start = clock64(); clock64() - start < 100'000;) {}
    for (int i = threadIdx.x % 32; i < 64 * 16; i += 32) tile[i] = 1;
    asm volatile("fence.proxy.async;" ::: "memory");
  }
  __syncwarp();
  const uint64_t operand = __cvta_generic_to_shared(tile) >> 4 & 0x3fff | 8ull << 16 | 16ull << 32;
  float d[4] = {};
  asm volatile(
      "wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(operand) : "memory");
  out[blockIdx.x * 128 + threadIdx.x] = d[0];
}

int main() {
  constexpr int blocks = 1000;
  float* out;
  cudaMallocHost(&out, blocks * 128 * sizeof(float));
  std::printf("threads with a wrong result, by the late warp:");
  for (int late = 0; late < 4; ++late) {
    product<<<blocks, 128>>>(late, out);
    int wrong = cudaDeviceSynchronize() == cudaSuccess ? 0 : -2 * blocks * 128;
    for (int i = 0; i < blocks * 128; ++i) wrong += out[i] != 16;
    std::printf(" %d", wrong);
  }
  std::puts("");
}
