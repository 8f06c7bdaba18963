// Reverses tiles with libcu++: bulk copies both ways, two buffers, and barriers that are waited for by token.
#include <cuda/barrier>
#include <cuda/ptx>

#include "harness.cuh"

namespace ptx = cuda::ptx;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
constexpr int kTile = 256;

__device__ void fetch(float* tile, const float* from, Barrier& full) {
  cuda::device::barrier_expect_tx(full, kTile * sizeof(float));
  ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, from, kTile * sizeof(float),
                     cuda::device::barrier_native_handle(full));
}

__global__ void reverse_tiles(const float* in, float* out, int tiles) {
  __shared__ alignas(16) float staged[2][kTile], reversed[2][kTile];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ Barrier full[2];
  const bool leads = threadIdx.x == 0;
  if (leads) {
    init(&full[0], blockDim.x);
    init(&full[1], blockDim.x);
    ptx::fence_proxy_async(ptx::space_shared);
    fetch(staged[0], in, full[0]);
  }
  __syncthreads();
  for (int t = 0; t < tiles; ++t) {
    const int now = t % 2;
    if (leads && t + 1 < tiles) fetch(staged[now ^ 1], in + (t + 1) * kTile, full[now ^ 1]);
    if (leads) ptx::cp_async_bulk_wait_group_read(ptx::n32_t<1>());
    full[now].wait(full[now].arrive());
    reversed[now][threadIdx.x] = staged[now][kTile - 1 - threadIdx.x];
    ptx::fence_proxy_async(ptx::space_shared);  // the stores
    __syncthreads();                            // all of them
    if (leads) {
      ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + t * kTile, reversed[now], kTile * sizeof(float));
      ptx::cp_async_bulk_commit_group();
    }
  }
  if (leads) ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}

int main() {
  constexpr int tiles = 9;
  float *in = buffer<float>(tiles * kTile, 1009), *out = buffer<float>(tiles * kTile);
  bounded([&] { reverse_tiles<<<1, kTile>>>(in, out, tiles); });
  return verdict(out, tiles * kTile, [&](size_t i) { return in[i ^ (kTile - 1)]; });
}
