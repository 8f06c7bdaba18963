// CUB's utilities, and those of its primitives that are stubs.

#define EXTREME(name, function) struct name { template <class A, class B> auto operator()(A a, B b) const { return ::function(a, b); } };

namespace cub {

struct NullType {};
template <int N> struct Log2 { static constexpr int VALUE = N < 2 ? 0 : 32 - __clz(N - 1); };
template <int N> struct PowerOfTwo { static constexpr bool VALUE = (N & (N - 1)) == 0; };
template <int N> struct Int2Type { static constexpr int VALUE = N; };
template <class T> struct Uninitialized {
    T __value;
    T& Alias() { return __value; }
};
unsigned LaneId() { return __gpulint_special(Lane); }
int RowMajorTid(int x, int y, int z) { return (z == 1 ? 0 : threadIdx.z * y * x) + (y == 1 ? 0 : threadIdx.y * x) + threadIdx.x; }
template <int Lanes> __lane_mask WarpMask(unsigned warp) { return ~0ull >> (64 - Lanes) << (warp * Lanes % __warp_size); }
void CTA_SYNC() { __syncthreads(); }
void WARP_SYNC(__lane_mask mask) { __syncwarp(mask); }
template <int Lanes, class T> T ShuffleIndex(T value, int lane, __lane_mask mask) { return __shfl_sync(mask, value, lane, Lanes); }
template <int Lanes, class T> T ShuffleUp(T value, int by, int, __lane_mask mask) { return __shfl_up_sync(mask, value, by, Lanes); }
template <int Lanes, class T> T ShuffleDown(T value, int by, int, __lane_mask mask) { return __shfl_down_sync(mask, value, by, Lanes); }
typedef std::plus<> Sum;
EXTREME(Min, min)
EXTREME(Max, max)
template <class Key, class Value> struct KeyValuePair {
    Key key;
    Value value;
    KeyValuePair() = default;
    KeyValuePair(Key key, Value value) : key(key), value(value) {}
};
struct ArgMin { template <class T> T operator()(T a, T b) const { return __pack<T>(a, b); } };
typedef ArgMin ArgMax;

// The scratch memory of a primitive that was given none.
template <class Primitive> typename Primitive::TempStorage* __private() {
    __shared__ typename Primitive::TempStorage private_storage;
    return &private_storage;
}

// `elements` is about as many as CUB keeps in shared memory.
#define PRIMITIVE(name, elements) \
    struct TempStorage { T __elements[elements]; }; \
    name() {} \
    template <class Storage> name(Storage&) {} \
    static void __run() { __gpulint_unmodelled("cub::" #name); }
// Every argument that can be written is a result.
#define REARRANGES(name) template <class... A> void name(A&&... values) { \
        __run(); \
        (__overwrite(values), ...); \
    }
#define NEIGHBOURS(name) template <int Items, class First, class Second, class... A> \
    void name(First (&first)[Items], Second (&second)[Items], const A&...) { \
        __run(); \
        __overwrite(first); \
        __overwrite(second); \
    }
template <class T, int Threads, int... More> struct BlockAdjacentDifference {
    PRIMITIVE(BlockAdjacentDifference, 2 * Threads)
    NEIGHBOURS(SubtractLeft) NEIGHBOURS(SubtractRight) NEIGHBOURS(FlagHeads)
};
template <class T, int Threads, int... More> struct BlockDiscontinuity {
    PRIMITIVE(BlockDiscontinuity, 2 * Threads) NEIGHBOURS(FlagHeads) NEIGHBOURS(FlagTails)
};
template <class T, int Threads, int Items, class Value = NullType, int... More> struct BlockMergeSort {
    PRIMITIVE(BlockMergeSort, Threads * Items + 1) REARRANGES(Sort) REARRANGES(StableSort)
};
template <class T, int Items, int Lanes = 32, class Value = NullType> struct WarpMergeSort {
    PRIMITIVE(WarpMergeSort, Lanes * Items + 1) REARRANGES(Sort) REARRANGES(StableSort)
};
template <class T, int Threads, int Items, class Value = NullType, int... More> struct BlockRadixSort {
    PRIMITIVE(BlockRadixSort, Threads * Items)
    REARRANGES(Sort) REARRANGES(SortDescending)
    REARRANGES(SortBlockedToStriped) REARRANGES(SortDescendingBlockedToStriped)
};

}

namespace hipcub = cub;
