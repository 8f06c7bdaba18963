// The driver's tensor maps. A map starts with the size of its box in units of 16 bytes, which a tensor copy reads.

struct __align__(64) CUtensorMap { unsigned short __box; unsigned long long opaque[15]; };
typedef CUtensorMap CUtensorMap_st;
typedef unsigned cuuint32_t;
typedef uint64_t cuuint64_t;

#define TYPE(name) CU_TENSOR_MAP_DATA_TYPE_##name
enum CUtensorMapDataType {
    TYPE(UINT8), TYPE(UINT16), TYPE(UINT32), TYPE(INT32), TYPE(UINT64), TYPE(INT64), TYPE(FLOAT16), TYPE(FLOAT32), TYPE(FLOAT64),
    TYPE(BFLOAT16), TYPE(FLOAT32_FTZ), TYPE(TFLOAT32), TYPE(TFLOAT32_FTZ), TYPE(16U4_ALIGN8B), TYPE(16U4_ALIGN16B), TYPE(16U6_ALIGN16B)
};
enum CUtensorMapInterleave { CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_INTERLEAVE_16B, CU_TENSOR_MAP_INTERLEAVE_32B };
#define SWIZZLE(name) CU_TENSOR_MAP_SWIZZLE_##name
enum CUtensorMapSwizzle {
    SWIZZLE(NONE), SWIZZLE(32B), SWIZZLE(64B), SWIZZLE(128B), SWIZZLE(128B_ATOM_32B), SWIZZLE(128B_ATOM_32B_FLIP_8B), SWIZZLE(128B_ATOM_64B)
};
#define PROMOTION(name) CU_TENSOR_MAP_L2_PROMOTION_##name
enum CUtensorMapL2promotion { PROMOTION(NONE), PROMOTION(L2_64B), PROMOTION(L2_128B), PROMOTION(L2_256B) };
enum CUtensorMapFloatOOBfill { CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA };

__attribute__((gpulint_effect(EncodeTensorMap)))
cudaError_t cudaTensorMapCheck(unsigned element_bytes, unsigned rank, const void* data, const cuuint64_t* sizes, const cuuint64_t* strides,
                               const cuuint32_t* box, const cuuint32_t* steps, int interleave, int swizzle);

#define PARAMETERS CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* data, const cuuint64_t* sizes, const cuuint64_t* strides, \
    const cuuint32_t* box, const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill
cudaError_t cuTensorMapEncodeTiled(PARAMETERS) {
    // A digit for each type, the first lowest. The packed types have none.
    unsigned element_bytes = 0x4442842884421ull >> 4 * type & 15;
    unsigned long long bytes = interleave == CU_TENSOR_MAP_INTERLEAVE_NONE ? element_bytes * box[0] : 0;
    for (unsigned axis = 1; axis < rank; ++axis) bytes *= (box[axis] + steps[axis] - 1) / steps[axis];
    map->__box = bytes / 16;
    return cudaTensorMapCheck(element_bytes, rank, data, sizes, strides, box, steps, interleave, swizzle);
}
typedef cudaError_t (*PFN_cuTensorMapEncodeTiled)(PARAMETERS);
typedef PFN_cuTensorMapEncodeTiled PFN_cuTensorMapEncodeTiled_v12000;
