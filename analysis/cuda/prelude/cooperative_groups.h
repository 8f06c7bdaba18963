// Cooperative groups. A group holds no state where the built-in variables say it all.

#define CLUSTER __attribute__((gpulint_requires(90), gpulint_feature(Clusters)))

namespace cooperative_groups {

struct thread_block {
    static void sync() { __gpulint_sync(Block); }
    static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
    static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned size() { return num_threads(); }
    static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    static dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    static dim3 group_dim() { return dim_threads(); }
    typedef int arrival_token;
    static int barrier_arrive() { __gpulint_unmodelled("thread_block::barrier_arrive"); return 0; }
    static void barrier_wait(int = 0) { __gpulint_unmodelled("thread_block::barrier_wait"); }
};
thread_block this_thread_block() { return {}; }
template <class Scratch> thread_block this_thread_block(Scratch&) { return {}; }
template <unsigned Threads = 1024> struct block_tile_memory {};

struct grid_group {
    static bool is_valid() { return true; }
    static void sync() { __gpulint_grid_barrier(); __gpulint_sync(Block); }
    static size_t block_rank() { return ((size_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    static size_t num_blocks() { return (size_t)gridDim.x * gridDim.y * gridDim.z; }
    static size_t thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    static size_t num_threads() { return num_blocks() * thread_block::size(); }
    static size_t size() { return num_threads(); }
    static dim3 block_index() { return thread_block::group_index(); }
    static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    static dim3 group_dim() { return dim_blocks(); }
    static dim3 dim_threads() { return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z); }
    static dim3 thread_index() {
        return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z);
    }
    CLUSTER static dim3 dim_clusters() { return __clusterGridDimInClusters(); }
    CLUSTER static dim3 cluster_index() { return __clusterIdx(); }
    CLUSTER static size_t num_clusters() { return num_blocks() / __clusterSizeInBlocks(); }
    CLUSTER static size_t cluster_rank() {
        dim3 index = cluster_index(), size = dim_clusters();
        return ((size_t)index.z * size.y + index.y) * size.x + index.x;
    }
    // Each half of a grid's split barrier is a barrier of the block.
    typedef unsigned arrival_token;
    static unsigned barrier_arrive() { __gpulint_sync(Block); return 0; }
    static void barrier_wait(unsigned) { __gpulint_sync(Block); }
};
grid_group this_grid() { return {}; }

struct cluster_group {
    static void sync() { __gpulint_sync(Block); barrier_arrive(); barrier_wait(); }
    typedef int arrival_token;
    static int barrier_arrive() { __cluster_barrier_arrive(); return 0; }
    static void barrier_wait(int = 0) { __cluster_barrier_wait(); }
    static unsigned block_rank() { return __clusterRelativeBlockRank(); }
    static unsigned num_blocks() { return __clusterSizeInBlocks(); }
    static unsigned thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    static unsigned num_threads() { return num_blocks() * thread_block::size(); }
    static unsigned size() { return num_threads(); }
    static dim3 block_index() { return __clusterRelativeBlockIdx(); }
    static dim3 dim_blocks() { return __clusterDim(); }
    static dim3 dim_threads() {
        dim3 blocks = dim_blocks();
        return dim3(blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z);
    }
    static dim3 thread_index() {
        dim3 block = block_index();
        return dim3(block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y, block.z * blockDim.z + threadIdx.z);
    }
    static unsigned query_shared_rank(const void*);
    template <class T> static T* map_shared_rank(T* own, int rank) { return (T*)__cluster_map_shared_rank(own, rank); }
};
CLUSTER cluster_group this_cluster() { return {}; }

// The lanes of the calling thread's tile.
__lane_mask __tile_mask(unsigned size) { return ~0ull >> (64 - min(size, 64u)) << (__gpulint_special(Lane) & ~(size - 1)); }

// A tile of several warps communicates through shared memory, with barriers of its own.
#define IN_WARP(T, name, ...) (Size <= __warp_size ? (T)(__VA_ARGS__) : (__gpulint_unmodelled("thread_block_tile::" #name), __gpulint_unknown<T>()))
#define SHUFFLE(name, Mode) \
    template <class T> static T name(T value, int lane) { return IN_WARP(T, name, __gpulint_shuffle(Mode, __mask(), value, lane, Size)); }
template <unsigned Size> struct __tile {
    static constexpr unsigned size() { return Size; }
    static constexpr unsigned num_threads() { return Size; }
    static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
    static unsigned __first() { return __gpulint_special(Lane) & ~(Size - 1); }
    static __lane_mask __mask() { return __tile_mask(Size); }
    static void sync() { Size <= __warp_size ? __gpulint_sync(Warp, __mask()) : __gpulint_unmodelled("thread_block_tile::sync"); }
    SHUFFLE(shfl, Index) SHUFFLE(shfl_up, Up) SHUFFLE(shfl_down, Down) SHUFFLE(shfl_xor, Xor)
    static int any(bool vote) { return IN_WARP(int, any, __any_sync(__mask(), vote)); }
    static int all(bool vote) { return IN_WARP(int, all, __all_sync(__mask(), vote)); }
    static __lane_mask ballot(bool vote) { return __ballot_sync(__mask(), vote) >> __first(); }
    template <class T> static __lane_mask match_any(T value) { return __match_any_sync(__mask(), value) >> __first(); }
    template <class T> static __lane_mask match_all(T value, int& agree) { return __match_all_sync(__mask(), value, &agree) >> __first(); }
    template <class T> static T __collective(T value) { return IN_WARP(T, sync, __from_lanes(__mask(), value)); }
};
template <unsigned Size, class Parent = void> struct thread_block_tile : __tile<Size> {
    static unsigned meta_group_rank() { return Parent::thread_rank() / Size; }
    static unsigned meta_group_size() { return (Parent::size() + Size - 1) / Size; }
};
// A tile whose type does not name its parent remembers its place there.
template <unsigned Size> struct thread_block_tile<Size, void> : __tile<Size> {
    unsigned __rank, __count;
    template <class Parent> thread_block_tile(const thread_block_tile<Size, Parent>& tile)
        : __rank(tile.meta_group_rank()), __count(tile.meta_group_size()) {}
    unsigned meta_group_rank() const { return __rank; }
    unsigned meta_group_size() const { return __count; }
};
template <unsigned Size, class Parent> thread_block_tile<Size, Parent> tiled_partition(const Parent&) { return {}; }
thread_block_tile<1> this_thread() { return thread_block_tile<1, __tile<1>>(); }

struct coalesced_group {
    __lane_mask __lanes;
    unsigned __rank, __count;
    __lane_mask __mask() const { return __lanes; }
    unsigned size() const { return __popcll(__lanes); }
    unsigned num_threads() const { return size(); }
    unsigned thread_rank() const { return __popcll(__lanes & ((1ull << __gpulint_special(Lane)) - 1)); }
    unsigned meta_group_rank() const { return __rank; }
    unsigned meta_group_size() const { return __count; }
    void sync() const { __gpulint_sync(Warp, __lanes); }
    int any(bool vote) const { return __any_sync(__lanes, vote); }
    int all(bool vote) const { return __all_sync(__lanes, vote); }
    // Ranks are not lanes here, so the values that come back are unknown.
    template <class T> T __collective(T value) const { return __from_lanes(__lanes, value); }
    template <class T> T shfl(T value, int) const { return __collective(value); }
    template <class T> T shfl_up(T value, int) const { return __collective(value); }
    template <class T> T shfl_down(T value, int) const { return __collective(value); }
    __lane_mask ballot(bool vote) const { return __collective<__lane_mask>(vote); }
    template <class T> __lane_mask match_any(T value) const { return __collective(__pack<__lane_mask>(value)); }
    template <class T> __lane_mask match_all(T value, int& agree) const { return __collective(__match_all_sync(__lanes, value, &agree)); }
};
coalesced_group coalesced_threads() { return {__activemask(), 0, 1}; }
template <class Group, class T> coalesced_group labeled_partition(const Group& parent, T label) {
    return {__match_any_sync(parent.__mask(), label), __gpulint_unknown<unsigned>(), __gpulint_unknown<unsigned>()};
}
template <class Group> coalesced_group binary_partition(const Group& parent, bool side) { return labeled_partition(parent, side); }
coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
    return {__gpulint_unknown<__lane_mask>(), parent.thread_rank() / size, (parent.size() + size - 1) / size};
}

// Any group, with its kind forgotten. One of a block or more has no lanes.
template <class Group> __lane_mask __lanes_of(const Group& group) { return group.__mask(); }
__lane_mask __lanes_of(const thread_block&) { return 0; }
__lane_mask __lanes_of(const cluster_group&) { return 0; }
__lane_mask __lanes_of(const grid_group&) { return 0; }
struct thread_group {
    size_t __size, __rank;
    __lane_mask __lanes;
    bool __is_in_warp;
    thread_group(size_t size, size_t rank, __lane_mask lanes) : __size(size), __rank(rank), __lanes(lanes), __is_in_warp(true) {}
    template <class Group> thread_group(const Group& group)
        : __size(group.size()), __rank(group.thread_rank()), __lanes(__lanes_of(group)),
          __is_in_warp(!std::__is_one_of<Group, thread_block, cluster_group, grid_group>) {}
    size_t size() const { return __size; }
    size_t num_threads() const { return __size; }
    size_t thread_rank() const { return __rank; }
    void sync() const { __is_in_warp ? __gpulint_sync(Warp, __lanes) : __gpulint_sync(Block); }
};
thread_group tiled_partition(const thread_group& parent, unsigned size) {
    return thread_group(size, parent.thread_rank() % size, __tile_mask(size) & (parent.__is_in_warp ? parent.__lanes : ~0ull));
}

template <class Group> void sync(const Group& group) { group.sync(); }
template <class Group> void synchronize(const Group& group) { group.sync(); }
template <class Group> auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group& group) { return group.size(); }
template <class Group, class T, class U, class Count, class Limit> __attribute__((gpulint_feature(AsyncCopy)))
void memcpy_async(const Group&, T*, const Count&, const U*, const Limit&) { __gpulint_unmodelled("cooperative_groups::memcpy_async"); }
template <class Group, class T, class U, class Size> __attribute__((gpulint_feature(AsyncCopy)))
void memcpy_async(const Group& group, T* to, const U* from, const Size& bytes) {
    if constexpr (std::is_void_v<T> || !std::is_same_v<T, U>) {
        __gpulint_unmodelled("cooperative_groups::memcpy_async");
    } else if constexpr (sizeof(T) == alignof(T) && sizeof(T) >= 4 && sizeof(T) <= 16) {
        for (size_t i = group.thread_rank(); i < size_t(bytes) / sizeof(T); i += group.size()) {
            __gpulint_async_copy(to + i, from + i, sizeof(T));
        }
        __gpulint_sync(AsyncCommit);
    } else {
        __gpulint_unmodelled("cooperative_groups::memcpy_async");
    }
}
template <unsigned Pending, class Group> void wait_prior(const Group& group) {
    __gpulint_sync(AsyncWait, Pending);
    group.sync();
}
template <class Group> void wait(const Group& group) { wait_prior<0>(group); }

#define OPERATOR(name) template <class T> struct name { T operator()(T a, T b) const { return __pack<T>(a, b); } };
OPERATOR(plus) OPERATOR(less) OPERATOR(greater) OPERATOR(bit_and) OPERATOR(bit_or) OPERATOR(bit_xor)
#define COLLECTIVE(name) \
    template <class Group, class T, class Op> T name(const Group& group, T value, Op op) { return op(value, group.__collective(value)); } \
    template <class Group, class T> T name(const Group& group, T value) { return group.__collective(value); }
COLLECTIVE(reduce) COLLECTIVE(inclusive_scan) COLLECTIVE(exclusive_scan)
template <class Group, class F> void invoke_one(const Group& group, F function) {
    if (group.thread_rank() == 0) function();
}

}
