// Two blocks of a cluster each fetch half of every tile for both, and release it at each other's barriers.
#include <cooperative_groups.h>

#include "harness.cuh"

constexpr int kStages = 2, kTile = 256, kTiles = 7, kWarps = 4, kHalfBytes = kTile / 2 * sizeof(float);

__device__ uint32_t shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void wait(uint64_t* barrier, int parity) {
  asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%0], %1; @!p bra AGAIN; }"
               :: "r"(shared(barrier)), "r"(parity) : "memory");
}

__device__ void arrive_in(int block, uint64_t* barrier) {
  asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
               "  mbarrier.arrive.release.cluster.shared::cluster.b64 _, [there]; }"
               :: "r"(shared(barrier)), "r"(block) : "memory");
}

__global__ void __cluster_dims__(2) weigh_tiles(const float* in, float* out) {
  __shared__ alignas(16) float tiles[kStages][kTile];
  __shared__ uint64_t full[kStages], empty[kStages];
  const auto cluster = cooperative_groups::this_cluster();
  const int rank = cluster.block_rank(), lane = threadIdx.x % 32;
  if (threadIdx.x < kStages) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(shared(&full[threadIdx.x])) : "memory");
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" :: "r"(shared(&empty[threadIdx.x])), "r"(2 * kWarps) : "memory");
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }
  cluster.sync();  // both are set up

  if (threadIdx.x == 32 * kWarps) {
    for (int t = 0; t < kTiles; ++t) {
      const int stage = t % kStages, half = rank * kTile / 2;
      if (t >= kStages) wait(&empty[stage], t / kStages % 2 ^ 1);
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" :: "r"(shared(&full[stage])), "r"(2 * kHalfBytes) : "memory");
      asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], %4;"
                   :: "r"(shared(tiles[stage] + half)), "l"(in + t * kTile + half), "r"(kHalfBytes), "r"(shared(&full[stage])),
                   "h"(uint16_t(0b11)) : "memory");
    }
  } else if (threadIdx.x < 32 * kWarps) {
    float sum = 0;
    for (int t = 0; t < kTiles; ++t) {
      const int stage = t % kStages;
      wait(&full[stage], t / kStages % 2);
      sum += tiles[stage][threadIdx.x] + (rank + 1) * tiles[stage][kTile / 2 + threadIdx.x];
      __syncwarp();
      if (lane < 2) arrive_in(lane, &empty[stage]);
    }
    out[rank * 128 + threadIdx.x] = sum;
  }
  __syncwarp();
  cluster.sync();  // both are done
}

int main() {
  float *in = buffer<float>(kTiles * kTile, 101), *out = buffer<float>(2 * 128);
  bounded([&] { weigh_tiles<<<2, 32 * kWarps + 32>>>(in, out); });
  return verdict(out, 2 * 128, [&](size_t i) {
    float sum = 0;
    for (int t = 0; t < kTiles; ++t) sum += in[t * kTile + i % 128] + (i / 128 + 1) * in[t * kTile + 128 + i % 128];
    return sum;
  });
}
