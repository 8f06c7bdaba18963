// CUB's loads, stores and exchanges of a tile, in which each thread holds several items.

namespace cub {

enum __arrangement { __blocked, __striped, __warp_striped };
template <int Arrangement, int Threads, int Items> int __position(int thread, int item) {
    return Arrangement == __blocked ? thread * Items + item
        : Arrangement == __striped ? item * Threads + thread
        : (thread & -__warp_size) * Items + item * min(Threads, __warp_size) + (thread & (__warp_size - 1));
}

template <int Arrangement, int Threads, class From, class T, int Items, class... Default>
void __load(int thread, From from, T (&items)[Items], int count, Default... otherwise) {
#pragma unroll
    for (int item = 0; item < Items; ++item) {
        ((items[item] = otherwise), ...);
        int at = __position<Arrangement, Threads, Items>(thread, item);
        if (at < count) items[item] = from[at];
    }
}
template <int Arrangement, int Threads, class From, class T, int Items> void __load(int thread, From from, T (&items)[Items]) {
#pragma unroll
    for (int item = 0; item < Items; ++item) items[item] = from[__position<Arrangement, Threads, Items>(thread, item)];
}
template <int Arrangement, int Threads, class To, class T, int Items> void __store(int thread, To to, T (&items)[Items], int count) {
#pragma unroll
    for (int item = 0; item < Items; ++item) {
        int at = __position<Arrangement, Threads, Items>(thread, item);
        if (at < count) to[at] = items[item];
    }
}
template <int Arrangement, int Threads, class To, class T, int Items> void __store(int thread, To to, T (&items)[Items]) {
#pragma unroll
    for (int item = 0; item < Items; ++item) to[__position<Arrangement, Threads, Items>(thread, item)] = items[item];
}

#define DIRECT(Verb, verb) \
    template <class... A> void Verb##DirectBlocked(A&&... all) { verb<__blocked, 1>(all...); } \
    template <int Threads, class... A> void Verb##DirectStriped(A&&... all) { verb<__striped, Threads>(all...); } \
    template <class... A> void Verb##DirectWarpStriped(A&&... all) { verb<__warp_striped, __warp_size>(all...); } \
    template <class Memory, class T, int Items> void Verb##DirectBlockedVectorized(int thread, Memory* memory, T (&items)[Items]) { \
        constexpr int length = __vector_length<T, Items>; \
        if constexpr (length > 1) { \
            typedef __gpulint_vector<T, length> Vector; \
            if ((size_t)memory % sizeof(Vector) == 0) \
                return verb<__blocked, 1>(thread, (Vector*)memory, ((__vectors<Vector, Items / length>*)items)->all); \
        } \
        verb<__blocked, 1>(thread, memory, items); \
    }
template <class T, int Items> constexpr int __vector_length =
    sizeof(T) != alignof(T) || sizeof(T) > 8 ? 1 : Items % 4 == 0 && sizeof(T) <= 4 ? 4 : Items % 2 == 0 ? 2 : 1;
template <class Vector, int Count> struct __vectors { Vector all[Count]; };
DIRECT(Load, __load)
DIRECT(Store, __store)

#define MOVES(name, From, To) \
    template <class Out> void name(const T (&in)[Items], Out (&out)[Items]) { __move<From, To>(in, out); } \
    void name(T (&items)[Items]) { __move<From, To>(items, items); }
#define SCATTERS(name, To) \
    template <class Out, class Rank> void name(const T (&in)[Items], Out (&out)[Items], Rank (&ranks)[Items]) { __move<__blocked, To>(in, out, ranks); } \
    template <class Rank> void name(T (&items)[Items], Rank (&ranks)[Items]) { __move<__blocked, To>(items, items, ranks); }
template <class T, int X, int Items, bool IsSliced = false, int Y = 1, int Z = 1, int = 0> struct BlockExchange {
    static constexpr int __threads = X * Y * Z;
    static constexpr int __length = (IsSliced ? min(__threads, __warp_size) : __threads) * Items;
    static constexpr bool __is_padded = Items > 4 && PowerOfTwo<Items>::VALUE;
    struct alignas(16) TempStorage { T __tile[__length + (__is_padded ? __length / 32 : 0)]; };
    TempStorage* __storage;
    BlockExchange() : __storage(__private<BlockExchange>()) {}
    BlockExchange(TempStorage& storage) : __storage(&storage) {}

    T& __at(int position) { return __storage->__tile[__is_padded ? position + (position >> 5) : position]; }
    template <int From, int To, class Out, class... Ranks> void __move(const T (&in)[Items], Out (&out)[Items], Ranks&... ranks) {
        if constexpr (IsSliced) {
            __gpulint_unmodelled("cub::BlockExchange");
            __consume(in);
            __overwrite(out);
        } else {
            int thread = RowMajorTid(X, Y, Z);
#pragma unroll
            for (int item = 0; item < Items; ++item) {
                int at = __position<From, __threads, Items>(thread, item);
                ((at = ranks[item]), ...);
                __at(at) = in[item];
            }
            if constexpr (From == __warp_striped || To == __warp_striped) __syncwarp();
            else __syncthreads();
#pragma unroll
            for (int item = 0; item < Items; ++item) out[item] = __at(__position<To, __threads, Items>(thread, item));
        }
    }
    MOVES(StripedToBlocked, __striped, __blocked) MOVES(WarpStripedToBlocked, __warp_striped, __blocked)
    MOVES(BlockedToStriped, __blocked, __striped) MOVES(BlockedToWarpStriped, __blocked, __warp_striped)
    SCATTERS(ScatterToBlocked, __blocked) SCATTERS(ScatterToStriped, __striped)
};

#define ALGORITHMS(name) name##_DIRECT, name##_STRIPED, name##_VECTORIZE, name##_TRANSPOSE, name##_WARP_TRANSPOSE, \
    name##_WARP_TRANSPOSE_TIMESLICED
enum BlockLoadAlgorithm { ALGORITHMS(BLOCK_LOAD) };
enum BlockStoreAlgorithm { ALGORITHMS(BLOCK_STORE) };

// The algorithms of loads and stores have the same numbers.
#define TRANSFER(name, Scratch) \
    static constexpr bool __transposes = Algorithm >= BLOCK_LOAD_TRANSPOSE; \
    static constexpr int __in_memory = Algorithm >= BLOCK_LOAD_WARP_TRANSPOSE ? __warp_striped \
        : Algorithm == BLOCK_LOAD_STRIPED || __transposes ? __striped : __blocked; \
    typedef BlockExchange<T, X, Items, Algorithm == BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED, Y, Z> __exchange; \
    typedef std::conditional_t<__transposes, Scratch, NullType> TempStorage; \
    TempStorage* __storage; \
    name() : __storage(__transposes ? __private<name>() : nullptr) {} \
    name(TempStorage& storage) : __storage(&storage) {}
template <class T, int X, int Items, int Algorithm = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1, int = 0> struct BlockLoad {
    TRANSFER(BlockLoad, typename __exchange::TempStorage)
    template <class From, class... Guard> void Load(From from, T (&items)[Items], Guard... guard) {
        if constexpr (Algorithm == BLOCK_LOAD_VECTORIZE && std::is_pointer_v<From> && sizeof...(Guard) == 0)
            LoadDirectBlockedVectorized(RowMajorTid(X, Y, Z), from, items);
        else __load<__in_memory, X * Y * Z>(RowMajorTid(X, Y, Z), from, items, guard...);
        if constexpr (__transposes) __exchange(*__storage).template __move<__in_memory, __blocked>(items, items);
    }
};
template <class T, int X, int Items, int Algorithm = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1, int = 0> struct BlockStore {
    struct __scratch { typename __exchange::TempStorage __tile; int __count; };
    TRANSFER(BlockStore, __scratch)
    template <class To, class... Guard> void Store(To to, T (&items)[Items], Guard... guard) {
        if constexpr (__transposes) __exchange(__storage->__tile).template __move<__blocked, __in_memory>(items, items);
        // The count goes through shared memory, behind a barrier.
        if constexpr (__transposes && sizeof...(Guard) > 0) __syncthreads();
        if constexpr (Algorithm == BLOCK_STORE_VECTORIZE && std::is_pointer_v<To> && sizeof...(Guard) == 0)
            StoreDirectBlockedVectorized(RowMajorTid(X, Y, Z), to, items);
        else __store<__in_memory, X * Y * Z>(RowMajorTid(X, Y, Z), to, items, guard...);
    }
};

}
