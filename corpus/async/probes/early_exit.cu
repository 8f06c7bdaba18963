// Does a block's shared memory outlive it while a bulk copy reads it? Each block fills most of a multiprocessor's
// shared memory, starts a copy, and ends without a wait. The next block there overwrites the same bytes at once.
#include <cstdint>
#include <cstdio>
#include <cuda/ptx>

constexpr int kWords = 50 * 1024, kBlocks = 1056;

template <bool Overwrites>
__global__ void leave(int* out) {
  extern __shared__ int words[];
  for (int i = kWords - 1 - threadIdx.x; i >= 0; i -= blockDim.x) words[i] = blockIdx.x;
  cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
  __syncthreads();
  if (threadIdx.x == 0) {
    cuda::ptx::cp_async_bulk(cuda::ptx::space_global, cuda::ptx::space_shared, out + size_t(blockIdx.x) * kWords, words, kWords * 4);
    cuda::ptx::cp_async_bulk_commit_group();
  }
  // The control: the same block overwrites its source.
  if (Overwrites) {
    __syncthreads();
    for (int i = kWords - 1 - threadIdx.x; i >= 0; i -= blockDim.x) words[i] = -1;
  }
}

template <bool Overwrites>
size_t wrong_words(int* out) {
  cudaFuncSetAttribute(leave<Overwrites>, cudaFuncAttributeMaxDynamicSharedMemorySize, kWords * 4);
  leave<Overwrites><<<kBlocks, 1024, kWords * 4>>>(out);
  if (cudaDeviceSynchronize() != cudaSuccess) return SIZE_MAX;
  size_t wrong = 0;
  for (size_t i = 0; i < size_t(kBlocks) * kWords; ++i) wrong += out[i] != int(i / kWords);
  return wrong;
}

int main() {
  // Host memory makes the copies slow.
  int* out;
  cudaMallocHost(&out, size_t(kBlocks) * kWords * 4);
  std::printf("wrong words when the block ends: %zu; ", wrong_words<false>(out));
  std::printf("when it overwrites them: %zu\n", wrong_words<true>(out));
}
