// Which tensor maps the driver accepts.
#include <cuda.h>

#include <cstdio>

#define TRY(rank, offset, stride, swizzle, width, height, box_width, box_height, step) { \
    const cuuint64_t sizes[] = {width, height}, strides[] = {stride}; \
    const cuuint32_t box[] = {box_width, box_height}, steps[] = {1, step}; \
    const int result = cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, rank, data + offset, sizes, strides, box, steps, \
        CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_##swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE); \
    if (result != 0) std::printf("%d ", __LINE__); \
  }

int main() {
  CUtensorMap map;
  float* data;
  cudaMalloc(&data, 1 << 24);
  std::printf("refused lines: ");
  TRY(2, 0, 4096, NONE, 1024, 1024, 32, 8, 1)  // valid
  TRY(2, 0, 4096, NONE, 1024, 1024, 4, 256, 1)  // longest box
  TRY(2, 0, 4096, 128B, 1024, 1024, 32, 8, 1)  // widest swizzled row
  TRY(2, 0, 4096, NONE, 1024, 1024, 32, 8, 8)  // longest step
  TRY(2, 0, 16, NONE, 1024, 1024, 32, 8, 1)  // rows that overlap
  TRY(2, 0, 4096, NONE, 16, 4, 32, 8, 1)  // box past the tensor
  TRY(0, 0, 4096, NONE, 1024, 1024, 32, 8, 1)  // no dimensions
  TRY(2, 1, 4096, NONE, 1024, 1024, 32, 8, 1)  // misaligned data
  TRY(2, 0, 4096, NONE, 1024, 0, 32, 8, 1)  // empty dimension
  TRY(2, 0, 4104, NONE, 1024, 1024, 32, 8, 1)  // odd stride
  TRY(2, 0, 1ull << 40, NONE, 1024, 1024, 32, 8, 1)  // huge stride
  TRY(2, 0, 4096, NONE, 1024, 1024, 4, 257, 1)  // long box
  TRY(2, 0, 4096, NONE, 1024, 1024, 4, 0, 1)  // empty box
  TRY(2, 0, 4096, NONE, 1024, 1024, 2, 8, 1)  // narrow row
  TRY(2, 0, 4096, NONE, 1024, 1024, 32, 8, 9)  // long step
  TRY(2, 0, 4096, 32B, 1024, 1024, 16, 8, 1)  // row past the swizzle
  std::puts("");
}
