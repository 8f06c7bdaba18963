// CUB's reductions and scans. Their barriers and their use of shared memory are followed, their values are not.

namespace cub {

template <class T, int Threads> struct BlockRakingLayout {
    static constexpr int SHARED_ELEMENTS = Threads, SEGMENT_LENGTH = (Threads + __warp_size - 1) / __warp_size;
    static constexpr int RAKING_THREADS = (Threads + SEGMENT_LENGTH - 1) / SEGMENT_LENGTH;
    static constexpr bool UNGUARDED = Threads % RAKING_THREADS == 0;
    static constexpr int __pitch = SEGMENT_LENGTH > 2 ? SEGMENT_LENGTH | 1 : SEGMENT_LENGTH;
    struct alignas(16) TempStorage { T __segments[RAKING_THREADS * __pitch]; };
    static T* RakingPtr(TempStorage& storage, unsigned thread) { return storage.__segments + thread * __pitch; }
    static T* PlacementPtr(TempStorage& storage, unsigned thread) {
        return RakingPtr(storage, thread / SEGMENT_LENGTH) + thread % SEGMENT_LENGTH;
    }
};

// One step stands for all those among the lanes.
template <int Lanes, class T, class Op> T __across_lanes(T value, Op op) {
    return op(value, __from_lanes(PowerOfTwo<Lanes>::VALUE ? WarpMask<Lanes>(LaneId() / Lanes) : __activemask(), value));
}
template <class T, int Items, class Op> T __across_items(T (&items)[Items], Op op) {
    T value = items[0];
#pragma unroll
    for (int item = 1; item < Items; ++item) value = op(value, items[item]);
    return value;
}

// With another count of lanes than a power of two, these go through shared memory.
#define WARP_PRIMITIVE(name) \
    typedef NullType TempStorage; \
    name(TempStorage&) { PowerOfTwo<Lanes>::VALUE ? (void)0 : __gpulint_stub("cub::" #name); }
#define REDUCTION(name, Op) template <class... A> T name(T value, A...) { return __across_lanes<Lanes>(value, Op()); }
#define SEGMENTED(name) template <class Flag, class Op> T name(T value, Flag, Op op) { return __across_lanes<Lanes>(value, op); }
template <class T, int Lanes = __warp_size, int = 0> struct WarpReduce {
    WARP_PRIMITIVE(WarpReduce)
    template <class Op> T Reduce(T value, Op op, int = Lanes) { return __across_lanes<Lanes>(value, op); }
    REDUCTION(Sum, cub::Sum) REDUCTION(Max, cub::Max) REDUCTION(Min, cub::Min)
    REDUCTION(HeadSegmentedSum, cub::Sum) REDUCTION(TailSegmentedSum, cub::Sum)
    SEGMENTED(HeadSegmentedReduce) SEGMENTED(TailSegmentedReduce)
};

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

#define BLOCK_PRIMITIVE(name) \
    static constexpr int __threads = X * Y * Z, __warps = (__threads + __warp_size - 1) / __warp_size; \
    typedef BlockRakingLayout<T, __threads> __layout; \
    typedef std::conditional_t<__rakes, __raked, __by_warps> TempStorage; \
    TempStorage* __storage; \
    name() : __storage(__private<name>()) {} \
    name(TempStorage& storage) : __storage(&storage) {}

template <class T, int X, int Algorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 0> struct BlockReduce {
    static constexpr bool __rakes = Algorithm != BLOCK_REDUCE_WARP_REDUCTIONS;
    struct __raked { typename __layout::TempStorage __grid; };
    struct __by_warps { char __unused[__warps]; T __totals[__warps], __prefix; };
    BLOCK_PRIMITIVE(BlockReduce)

    template <class Op> T Reduce(T value, Op op, int count = __threads) {
        int thread = RowMajorTid(X, Y, Z);
        if constexpr (!__rakes) {
            value = __across_lanes<__warp_size>(value, op);
            if (LaneId() == 0) __storage->__totals[thread / __warp_size] = value;
            __syncthreads();
            if (thread != 0) return value;
#pragma unroll
            for (int warp = 1; warp < __warps; ++warp) if (warp * __warp_size < count) value = op(value, __storage->__totals[warp]);
            return value;
        } else if constexpr (__warps > 1) {
            *__layout::PlacementPtr(__storage->__grid, thread) = value;
            __syncthreads();
            if (thread >= __warp_size) return value;
#pragma unroll
            for (int at = 0; at < __layout::SEGMENT_LENGTH; ++at) {
                if (thread * __layout::SEGMENT_LENGTH + at < count) value = op(value, __layout::RakingPtr(__storage->__grid, thread)[at]);
            }
        }
        return __across_lanes<__warp_size>(value, op);
    }
    template <int Items, class Op> T Reduce(T (&items)[Items], Op op) { return Reduce(__across_items(items, op), op); }
    T Sum(T value, int count = __threads) { return Reduce(value, cub::Sum(), count); }
    template <int Items> T Sum(T (&items)[Items]) { return Reduce(items, cub::Sum()); }
};

// The operator may follow an initial value, and may precede a variable for the total or a callback that gives a prefix.
#define SCAN(name, ...) \
    template <class... A> void name(T value, T& result, A&&... rest) { result = __sorted(value, ##__VA_ARGS__, rest...); } \
    template <int Items, class... A> void name(T (&values)[Items], T (&results)[Items], A&&... rest) { \
        __consume(values); \
        __consume(__sorted(values[0], ##__VA_ARGS__, rest...)); \
        __overwrite(results); \
    }
#define SCANS \
    template <class First, class... Rest> T __sorted(T value, First first, Rest&... rest) { \
        if constexpr (std::is_convertible_v<First, T>) return __scan(value, rest...); \
        else return __scan(value, first, rest...); \
    } \
    SCAN(InclusiveSum, Sum()) SCAN(ExclusiveSum, Sum()) SCAN(InclusiveScan) SCAN(ExclusiveScan)

template <class T, int Lanes = __warp_size, int = 0> struct WarpScan {
    WARP_PRIMITIVE(WarpScan)
    template <class Op, class... Total> T __scan(T value, Op op, Total&... total) {
        (__overwrite(total), ...);
        return __across_lanes<Lanes>(value, op);
    }
    SCANS
    T Broadcast(T value, unsigned lane) { return __shfl_sync(WarpMask<Lanes>(LaneId() / Lanes), value, lane, Lanes); }
};

template <class T, int X, int Algorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, int = 0> struct BlockScan {
    static constexpr bool __rakes = Algorithm != BLOCK_SCAN_WARP_SCANS || X * Y * Z % __warp_size != 0;
    struct __raked { char __unused; typename __layout::TempStorage __grid; T __total; };
    struct alignas(32) __by_warps { T __totals[__warps]; char __unused[__warps]; T __prefix; };
    BLOCK_PRIMITIVE(BlockScan)

    template <class Op, class... Last> T __scan(T value, Op op, Last&... last) {
        constexpr bool gives_total = (std::is_same_v<Last, T> || ...), calls_back = sizeof...(Last) > 0 && !gives_total;
        int thread = RowMajorTid(X, Y, Z);
        T total = value;
        if constexpr (!__rakes) {
            value = __across_lanes<__warp_size>(value, op);
            if (LaneId() == __warp_size - 1) __storage->__totals[thread / __warp_size] = value;
            __syncthreads();
#pragma unroll
            for (int warp = 0; warp < __warps; ++warp) total = op(total, __storage->__totals[warp]);
            if constexpr (calls_back) {
                if (thread < __warp_size) ((total = last(total)), ...);
                if (thread == 0) __storage->__prefix = total;
                __syncthreads();
                total = __storage->__prefix;
            }
            value = op(value, total);
        } else if constexpr (__warps > 1) {
            *__layout::PlacementPtr(__storage->__grid, thread) = value;
            __syncthreads();
            if (thread < __layout::RAKING_THREADS) {
                T* segment = __layout::RakingPtr(__storage->__grid, thread);
#pragma unroll
                for (int at = 0; at < __layout::SEGMENT_LENGTH; ++at) total = op(total, segment[at]);
                if constexpr (calls_back) ((total = last(total)), ...);
#pragma unroll
                for (int at = 0; at < __layout::SEGMENT_LENGTH; ++at) segment[at] = total;
                if (gives_total && thread == 0) __storage->__total = total;
            }
            __syncthreads();
            value = *__layout::PlacementPtr(__storage->__grid, thread);
            if constexpr (gives_total) total = __storage->__total;
        } else {
            total = value = __across_lanes<__warp_size>(value, op);
            if constexpr (calls_back) ((value = last(total)), ...);
        }
        if constexpr (gives_total) ((last = total), ...);
        return value;
    }
    SCANS
};

}
