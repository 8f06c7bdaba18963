// Exchanges and barriers between threads, clocks, and the ways in which a thread ends.

#define SHUFFLE(name, Mode) \
    template <class T> T name##_sync(__lane_mask mask, T value, int lane, int width = 0) { \
        return __gpulint_shuffle(Mode, mask, value, lane, width); \
    } \
    template <class T> T name(T value, int lane, int width = 0) { \
        return __gpulint_shuffle(Mode, nullptr, value, lane, width); \
    }
SHUFFLE(__shfl, Index) SHUFFLE(__shfl_up, Up) SHUFFLE(__shfl_down, Down) SHUFFLE(__shfl_xor, Xor)

#define VOTE(T, name, Op) \
    T name##_sync(__lane_mask mask, bool vote) { return __gpulint_warp(Op, mask, vote); } \
    T name(bool vote) { return __gpulint_warp(Op, nullptr, vote); }
VOTE(__lane_mask, __ballot, Ballot) VOTE(int, __any, Any) VOTE(int, __all, All)
int __uni_sync(__lane_mask mask, bool vote) { return __any_sync(mask, vote) == __all_sync(mask, vote); }
__lane_mask __activemask() { return __gpulint_warp(ActiveMask, nullptr, 0); }
template <class T> __lane_mask __match_any_sync(__lane_mask mask, T value) {
    return __gpulint_warp(Match, mask, __pack<__lane_mask>(value));
}
template <class T> __lane_mask __match_all_sync(__lane_mask mask, T value, int* agree) {
    __lane_mask members = __gpulint_warp(Reduce, mask, __pack<__lane_mask>(value));
    *agree = members != 0;
    return members;
}

// The lanes meet, and each gets a value that is not followed.
template <class T> T __from_lanes(__lane_mask mask, T value) {
    __gpulint_warp(Any, mask, true);
    return __exchanged(value);
}

#define REDUCE(name) template <class T> __attribute__((gpulint_requires(80))) \
    auto __reduce_##name##_sync(__lane_mask mask, T value) { return __gpulint_warp(Reduce, mask, +value); }
REDUCE(add) REDUCE(min) REDUCE(max) REDUCE(and) REDUCE(or) REDUCE(xor)

void __syncwarp(__lane_mask mask) { __gpulint_sync(Warp, mask); }
void __syncwarp() { __gpulint_sync(Warp, ~(__lane_mask)0); }

#define COUNTING_BARRIER(name) int name(int) { __gpulint_sync(Block); return __gpulint_special(UnknownInBlock); }
COUNTING_BARRIER(__syncthreads_count) COUNTING_BARRIER(__syncthreads_and) COUNTING_BARRIER(__syncthreads_or)
void __barrier_sync(unsigned number) { asm("barrier.sync %0;" :: "r"(number)); }
void __barrier_sync_count(unsigned number, unsigned threads) { asm("barrier.sync %0, %1;" :: "r"(number), "r"(threads)); }

#define CLUSTER __attribute__((gpulint_requires(90), gpulint_feature(Clusters)))
#define CLUSTER_BARRIER(name, half) CLUSTER void __cluster_barrier_##name() { asm("barrier.cluster." #half ";"); }
#define READ(variable, register) unsigned variable; asm("mov.u32 %0, %%" register ";" : "=r"(variable));
#define CLUSTER_NUMBER(name, register) CLUSTER unsigned name() { READ(number, register) return number; }
#define CLUSTER_SHAPE(name, register) \
    CLUSTER dim3 name() { READ(x, register ".x") READ(y, register ".y") READ(z, register ".z") return dim3(x, y, z); }
CLUSTER_BARRIER(arrive, arrive) CLUSTER_BARRIER(arrive_relaxed, arrive) CLUSTER_BARRIER(wait, wait)
CLUSTER_NUMBER(__clusterRelativeBlockRank, "cluster_ctarank") CLUSTER_NUMBER(__clusterSizeInBlocks, "cluster_nctarank")
CLUSTER_SHAPE(__clusterDim, "cluster_nctaid") CLUSTER_SHAPE(__clusterIdx, "clusterid")
CLUSTER_SHAPE(__clusterRelativeBlockIdx, "cluster_ctaid") CLUSTER_SHAPE(__clusterGridDimInClusters, "nclusterid")
CLUSTER unsigned __clusterDimIsSpecified() { return __gpulint_special(UnknownInBlock); }
CLUSTER unsigned __cluster_query_shared_rank(const void*);
CLUSTER uint2 __cluster_map_shared_multicast(const void*, unsigned);
CLUSTER void* __cluster_map_shared_rank(const void* own, unsigned rank) {
    void* mapped;
    asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(own), "r"(rank));
    return mapped;
}
__attribute__((gpulint_requires(90), gpulint_feature(DependentLaunch))) void cudaGridDependencySynchronize() { asm("griddepcontrol.wait;"); }
__attribute__((gpulint_requires(90), gpulint_feature(DependentLaunch))) void cudaTriggerProgrammaticLaunchCompletion() {}

typedef long clock_t;
__attribute__((gpulint_opaque)) clock_t clock();
__attribute__((gpulint_opaque)) long long clock64();
void __nanosleep(unsigned) {}
void __prof_trigger(int) {}
void __brkpt() {}
void __trap() { __gpulint_exit(); }
