// A partitioned cuda::pipeline: one warp copies with memcpy_async, and two more add mirrored pairs.
#include <cooperative_groups.h>

#include <cuda/pipeline>

#include "harness.cuh"

constexpr int kStages = 3, kTile = 128, kTiles = 10, kProducers = 32, kThreads = kProducers + kTile / 2;

__global__ void fold_tiles(const float* in, float* out) {
  __shared__ alignas(16) float tiles[kStages][kTile];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, kStages> state;
  auto pipe = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state, kProducers);
  for (int t = 0; t < kTiles; ++t) {
    float* tile = tiles[t % kStages];
    if (threadIdx.x < kProducers) {
      pipe.producer_acquire();
      cuda::memcpy_async(tile + 4 * threadIdx.x, in + t * kTile + 4 * threadIdx.x, cuda::aligned_size_t<16>(16), pipe);
      pipe.producer_commit();
    } else {
      const int i = threadIdx.x - kProducers;
      pipe.consumer_wait();
      out[t * kTile / 2 + i] = tile[i] + 2 * tile[kTile - 1 - i];
      pipe.consumer_release();
    }
  }
}

int main() {
  float *in = buffer<float>(kTiles * kTile, 211), *out = buffer<float>(kTiles * kTile / 2);
  bounded([&] { fold_tiles<<<1, kThreads>>>(in, out); });
  return verdict(out, kTiles * kTile / 2, [&](size_t i) {
    const float* tile = in + i / (kTile / 2) * kTile;
    return tile[i % (kTile / 2)] + 2 * tile[kTile - 1 - i % (kTile / 2)];
  });
}
