// Sums rows of tiles. CUTLASS's PipelineTmaAsync hands them from one loading thread to a warpgroup.
#include <cute/arch/copy_sm90_tma.hpp>
#include <cutlass/pipeline/pipeline.hpp>

#include "harness.cuh"

constexpr int kStages = 3, kTile = 512, kTiles = 11, kBlocks = 4;
using Pipeline = cutlass::PipelineTmaAsync<kStages>;

__global__ void __launch_bounds__(256) sum_tiles(const float* in, float* out) {
  __shared__ alignas(128) float tiles[kStages][kTile];
  __shared__ alignas(8) char storage[sizeof(Pipeline::SharedStorage)];
  auto& barriers = *reinterpret_cast<Pipeline::SharedStorage*>(storage);
  const bool loads = threadIdx.x < 128;
  Pipeline::Params params;
  params.role = loads ? Pipeline::ThreadCategory::Producer : Pipeline::ThreadCategory::Consumer;
  params.transaction_bytes = sizeof(tiles[0]);
  params.is_leader = threadIdx.x == 0;
  params.num_consumers = 128;
  Pipeline pipeline(barriers, params, cute::Shape<cute::_1, cute::_1, cute::_1>{});
  __syncthreads();

  if (threadIdx.x == 0) {
    auto write = cutlass::make_producer_start_state<Pipeline>();
    for (int t = 0; t < kTiles; ++t, ++write) {
      pipeline.producer_acquire(write);
      cute::SM90_BULK_COPY_G2S::copy(in + (blockIdx.x * kTiles + t) * kTile, pipeline.producer_get_barrier(write),
                                     tiles[write.index()], sizeof(tiles[0]));
    }
    pipeline.producer_tail(write);
  } else if (!loads) {
    cutlass::PipelineState<kStages> read;
    float sum = 0;
    for (int t = 0; t < kTiles; ++t, ++read) {
      pipeline.consumer_wait(read, pipeline.consumer_try_wait(read));
      for (int i = threadIdx.x - 128; i < kTile; i += 128) sum += tiles[read.index()][i];
      cutlass::arch::NamedBarrier::sync(128, 0);
      pipeline.consumer_release(read);
    }
    out[blockIdx.x * 128 + threadIdx.x - 128] = sum;
  }
}

int main() {
  float *in = buffer<float>(kBlocks * kTiles * kTile, 37), *out = buffer<float>(kBlocks * 128);
  bounded([&] { sum_tiles<<<kBlocks, 256>>>(in, out); });
  return verdict(out, kBlocks * 128, [&](size_t i) {
    float sum = 0;
    for (int at = i % 128; at < kTiles * kTile; at += 128) sum += in[i / 128 * kTiles * kTile + at];
    return sum;
  });
}
