#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;
using experimental::precision::b1;
using experimental::precision::s4;

void fragments() {
    EXPECT(16, fragment<matrix_b, 32, 8, 16, half, col_major>::num_elements);
    EXPECT(32, sizeof(fragment<matrix_a, 8, 32, 16, half, row_major>));
    EXPECT(8, fragment<accumulator, 16, 16, 16, half>::num_elements);
    EXPECT(4, fragment<matrix_b, 32, 8, 16, __nv_bfloat16, col_major>::num_elements);
    EXPECT(16, fragment<matrix_a, 32, 8, 16, signed char, row_major>::num_elements);
    EXPECT(8, alignof(fragment<matrix_a, 8, 32, 16, unsigned char, row_major>));
    EXPECT(16, sizeof(fragment<matrix_a, 16, 16, 8, precision::tf32, row_major>));
    EXPECT(2, fragment<accumulator, 8, 8, 4, double>::num_elements);
    EXPECT(8, fragment<matrix_a, 8, 8, 32, s4, row_major>::num_elements);
    EXPECT(1, fragment<matrix_a, 8, 8, 32, s4, row_major>::num_storage_elements);
    EXPECT(32, fragment<matrix_b, 8, 8, 128, b1, col_major>::num_elements);
}

void scratch_memory() {
    EXPECT(44, sizeof(cub::BlockReduce<float, 256>::TempStorage));
    EXPECT(48, sizeof(cub::BlockReduce<double, 32, cub::BLOCK_REDUCE_WARP_REDUCTIONS, 4>::TempStorage));
    EXPECT(640, sizeof(cub::BlockReduce<int, 128, cub::BLOCK_REDUCE_RAKING>::TempStorage));
    EXPECT(672, sizeof(cub::BlockScan<int, 128>::TempStorage));
    EXPECT(64, sizeof(cub::BlockScan<int, 256, cub::BLOCK_SCAN_WARP_SCANS>::TempStorage));
    EXPECT(1, sizeof(cub::BlockLoad<float, 128, 4>::TempStorage));
    EXPECT(528, sizeof(cub::BlockLoad<char, 64, 8, cub::BLOCK_LOAD_TRANSPOSE>::TempStorage));
    EXPECT(784, sizeof(cub::BlockStore<int, 64, 3, cub::BLOCK_STORE_WARP_TRANSPOSE>::TempStorage));
}
