// What PyTorch extensions use: scalar types, accessors and device helpers. Its macros are in `macros.h`,
// and its tensors in `pytorch_tensors.h`.

namespace c10 {

typedef __half Half;
typedef __nv_bfloat16 BFloat16;
typedef __nv_fp8_e4m3 Float8_e4m3fn;
typedef __nv_fp8_e5m2 Float8_e5m2;
enum class ScalarType { Byte, Char, Short, Int, Long, Half, Float, Double, Bool = 11, BFloat16 = 15, Float8_e5m2 = 23, Float8_e4m3fn };
#define TAG(name, Type) constexpr ScalarType k##name = ScalarType::Type;
TAG(Byte, Byte) TAG(Char, Char) TAG(Short, Short) TAG(Int, Int) TAG(Long, Long) TAG(Bool, Bool)
TAG(Half, Half) TAG(Float, Float) TAG(Double, Double) TAG(BFloat16, BFloat16)
TAG(UInt8, Byte) TAG(Int8, Char) TAG(Int32, Int) TAG(Int64, Long) TAG(Float16, Half) TAG(Float32, Float) TAG(Float64, Double)
TAG(Float8_e5m2, Float8_e5m2) TAG(Float8_e4m3fn, Float8_e4m3fn)
using std::complex;
using std::optional;
using std::nullopt;
template <class T> struct numeric_limits : std::numeric_limits<T> {
    static constexpr T lower_bound() { return std::numeric_limits<T>::lowest(); }
    static constexpr T upper_bound() { return std::numeric_limits<T>::max(); }
};
struct PhiloxCudaState {
    union Payload { uint64_t val; int64_t* ptr; } seed_, offset_;
    uint32_t offset_intragraph_;
    bool captured_;
};
template <class T> using opmath_type = std::conditional_t<std::__is_one_of<T, Half, BFloat16>, float, T>;
template <class T, bool IsCuda> using acc_type = std::conditional_t<std::is_integral_v<T>, int64_t, opmath_type<T>>;
template <class T> constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T> constexpr T round_up(T a, T b) { return ceil_div(a, b) * b; }
namespace native {
template <class T, class Index> void fastAtomicAdd(T* all, Index index, Index, __pointee<T> value, bool) { atomicAdd(all + index, value); }
namespace memory { template <class T, int N> struct alignas(sizeof(T) * N) aligned_vector { T val[N]; }; }
}

template <class T> struct DefaultPtrTraits {};
template <class T> struct RestrictPtrTraits {};
template <class T, size_t Rank, class Index> struct TensorAccessor {
    T* __data;
    const Index *__sizes, *__strides;
    Index size(int axis) const { return __sizes[axis]; }
    Index stride(int axis) const { return __strides[axis]; }
    T* data() const { return __data; }
    TensorAccessor<T, Rank - 1, Index> operator[](Index at) const { return {__data + at * *__strides, __sizes + 1, __strides + 1}; }
};
template <class T, class Index> struct TensorAccessor<T, 1, Index> {
    T* __data;
    const Index *__sizes, *__strides;
    Index size(int) const { return *__sizes; }
    T* data() const { return __data; }
    T& operator[](Index at) const { return __data[at * *__strides]; }
};
template <class T, size_t Rank, class Index> struct __packed_accessor {
    T* __data;
    Index sizes_[Rank], strides_[Rank];
    Index size(int axis) const { return sizes_[axis]; }
    Index stride(int axis) const { return strides_[axis]; }
    T* data() const { return __data; }
    decltype(auto) operator[](Index at) const { return TensorAccessor<T, Rank, Index>{__data, sizes_, strides_}[at]; }
};
#define ACCESSOR(name, Index) \
    template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits> using name = __packed_accessor<T, Rank, Index>;
ACCESSOR(PackedTensorAccessor32, int32_t)
ACCESSOR(PackedTensorAccessor64, int64_t)
template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using GenericPackedTensorAccessor = __packed_accessor<T, Rank, Index>;
template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = __packed_accessor<T, Rank, Index>;

namespace cuda {
struct CUDAStream {
    cudaStream_t __stream;
    cudaStream_t stream() const { return __stream; }
    operator cudaStream_t() const { return __stream; }
};
CUDAStream getCurrentCUDAStream(int = -1);
CUDAStream getDefaultCUDAStream(int = -1);
CUDAStream getStreamFromPool(bool = false, int = -1);
cudaDeviceProp* __properties();
__attribute__((gpulint_effect(QueryDevice))) void __query(cudaDeviceProp*);
cudaDeviceProp* getDeviceProperties(int) {
    cudaDeviceProp* all = __properties();
    __query(all);
    all->__ask_for_each();
    return all;
}
cudaDeviceProp* getCurrentDeviceProperties() { return getDeviceProperties(0); }
constexpr int warp_size() { return __warp_size; }
template <class T> constexpr T ATenCeilDiv(T a, T b) { return (a + b - 1) / b; }
namespace philox {
std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState state) { return {state.seed_.val, state.offset_.val}; }
}
namespace detail {
constexpr int CUDA_NUM_THREADS = 1024;
int GET_BLOCKS(int64_t count, int64_t threads = CUDA_NUM_THREADS) { return (count - 1) / threads + 1; }
}
}

}

namespace at { using namespace c10; }
namespace torch { using namespace c10; }

template <c10::ScalarType Tag> using __scalar_of =
    std::conditional_t<Tag == c10::kHalf, __half, std::conditional_t<Tag == c10::kBFloat16, __nv_bfloat16,
    std::conditional_t<Tag == c10::kFloat, float, std::conditional_t<Tag == c10::ScalarType::Double, double,
    std::conditional_t<Tag == c10::ScalarType::Long, int64_t, std::conditional_t<Tag == c10::ScalarType::Int, int,
    std::conditional_t<Tag == c10::ScalarType::Short, short, std::conditional_t<Tag == c10::kBool, bool,
    std::conditional_t<Tag == c10::kChar, int8_t, std::conditional_t<Tag == c10::kFloat8_e4m3fn, __nv_fp8_e4m3, uint8_t>>>>>>>>>>;
template <c10::ScalarType... Tags, class F> void __dispatch(c10::ScalarType tag, F body) {
    ((tag == Tags ? (void)body(__scalar_of<Tags>()) : (void)0), ...);
}

#define ATOMIC(name, function) template <class T> T name(T* address, __pointee<T> value) { return function(address, value); }
ATOMIC(gpuAtomicAdd, atomicAdd) ATOMIC(gpuAtomicAddNoReturn, atomicAdd) ATOMIC(gpuAtomicMax, atomicMax) ATOMIC(gpuAtomicMin, atomicMin)
#define SHUFFLE(name, function) template <class T> T name(T value, int lane, int width = __warp_size, __lane_mask mask = ~0ull) { \
        return function(mask, value, lane, width); \
    }
SHUFFLE(WARP_SHFL, __shfl_sync) SHUFFLE(WARP_SHFL_UP, __shfl_up_sync) SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)
SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)
__lane_mask WARP_BALLOT(int vote, __lane_mask mask = ~0ull) { return __ballot_sync(mask, vote); }
void WARP_SYNC(__lane_mask mask = ~0ull) { __syncwarp(mask); }
