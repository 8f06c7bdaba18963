// `nvcuda::wmma`, which rocWMMA follows.

namespace nvcuda {
namespace wmma {

struct matrix_a {};
struct matrix_b {};
struct accumulator {};
struct row_major {};
struct col_major {};
enum layout_t { mem_row_major, mem_col_major };
namespace precision { struct tf32 {}; }
namespace experimental {
namespace precision { struct u4 {}; struct s4 {}; struct b1 {}; }
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}
__attribute__((gpulint_requires(80))) float __float_to_tf32(float);

// The type that stores elements, and how many it holds.
template <class T> struct __storage { typedef T type; static constexpr int holds = 1; };
#define STORAGE(T, Word, count) template <> struct __storage<T> { typedef Word type; static constexpr int holds = count; };
STORAGE(precision::tf32, float, 1) STORAGE(experimental::precision::u4, unsigned, 8)
STORAGE(experimental::precision::s4, int, 8) STORAGE(experimental::precision::b1, unsigned, 32)

template <class T> constexpr int __since = std::__is_one_of<T, __nv_bfloat16, precision::tf32, double> ? 80
    : __storage<T>::holds > 1 ? 75 : std::is_integral_v<T> ? 72 : 0;

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
    typedef T element_type;
    typedef typename __storage<T>::type storage_element_type;
    static constexpr int __share = (std::is_same_v<Use, matrix_b> ? K : M) * (std::is_same_v<Use, matrix_a> ? K : N) / __warp_size;
#ifdef __HIP_PLATFORM_AMD__
    static constexpr int num_elements = __share;
#else
    // Volta kept copies of a lane's share. The room for them remains, but takes no registers.
    static constexpr int num_elements = std::is_same_v<T, __half> && !std::is_same_v<Use, accumulator> ? 16 : __share;
#endif
    static constexpr int num_storage_elements = num_elements / __storage<T>::holds;
    struct __held { storage_element_type x[__share / __storage<T>::holds]; };
    alignas(8) storage_element_type x[num_storage_elements];
    void __fill() { __overwrite(*(__held*)x); }
};

#define LOAD(Use, Role) \
    template <int M, int N, int K, class T, class Layout, class E> __attribute__((gpulint_requires(__since<T>))) \
    void load_matrix_sync(fragment<Use, M, N, K, T, Layout>& tile, const E* from, unsigned stride) { \
        __gpulint_fragment(Role, M, N, K / __storage<T>::holds, from, stride / __storage<T>::holds, (std::is_same_v<Layout, row_major>), false); \
        tile.__fill(); \
    }
LOAD(matrix_a, A) LOAD(matrix_b, B)
template <int M, int N, int K, class T, class E>
void load_matrix_sync(fragment<accumulator, M, N, K, T, void>& tile, const E* from, unsigned stride, layout_t layout) {
    __gpulint_fragment(Accumulator, M, N, K, from, stride, layout == mem_row_major, false);
    tile.__fill();
}
template <int M, int N, int K, class T, class E>
void store_matrix_sync(E* to, const fragment<accumulator, M, N, K, T, void>& tile, unsigned stride, layout_t layout) {
    __consume(tile);
    __gpulint_fragment(Accumulator, M, N, K, to, stride, layout == mem_row_major, true);
}
template <class Tile, class T> void fill_fragment(Tile&, const T&);

#define TENSOR_CORE gpulint_tensor_core, gpulint_feature(TensorCores)
template <class D, class A, class B, class C> __attribute__((TENSOR_CORE, gpulint_requires(__since<typename A::element_type>)))
void mma_sync(D&, const A&, const B&, const C&, bool = false);
template <class D, class A, class B, class C> __attribute__((TENSOR_CORE, gpulint_requires(75)))
void bmma_sync(D&, const A&, const B&, const C&, int = experimental::bmmaBitOpXOR, int = experimental::bmmaAccumulateOpPOPC);

}
}

namespace rocwmma = nvcuda::wmma;
