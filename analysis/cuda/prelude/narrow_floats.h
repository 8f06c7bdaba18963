// Pairs of `half` and `bfloat16`, and the intrinsics of both.

#define PAIR(Pair, T, name, name2) \
    struct __align__(4) Pair { \
        T x, y; \
        Pair() = default; \
        Pair(T low, T high) : x(low), y(high) {} \
    }; \
    struct T##_raw { \
        unsigned short x; \
        T##_raw() = default; \
        T##_raw(unsigned short bits) : x(bits) {} \
        T##_raw(T value) : x(__gpulint_bit_cast<unsigned short>(value)) {} \
        operator T() const { return __gpulint_bit_cast<T>(x); } \
    }; \
    struct __align__(4) Pair##_raw { \
        unsigned short x, y; \
        Pair##_raw() = default; \
        Pair##_raw(unsigned short low, unsigned short high) : x(low), y(high) {} \
        Pair##_raw(Pair pair) { *this = __gpulint_bit_cast<Pair##_raw>(pair); } \
        operator Pair() const { return __gpulint_bit_cast<Pair>(*this); } \
    }; \
    Pair operator+(Pair, Pair); \
    Pair operator-(Pair, Pair); \
    Pair operator*(Pair, Pair); \
    Pair operator/(Pair, Pair); \
    Pair operator-(Pair); \
    bool operator==(Pair, Pair); \
    bool operator!=(Pair, Pair); \
    bool operator<(Pair, Pair); \
    bool operator>(Pair, Pair); \
    Pair& operator+=(Pair& a, Pair b) { return a = a + b; } \
    Pair& operator-=(Pair& a, Pair b) { return a = a - b; } \
    Pair& operator*=(Pair& a, Pair b) { return a = a * b; } \
    Pair& operator/=(Pair& a, Pair b) { return a = a / b; } \
    Pair make_##name2(T x, T y) { return {x, y}; } \
    Pair __halves2##name2(T x, T y) { return {x, y}; } \
    Pair __##name##2##name2(T x) { return {x, x}; } \
    Pair __float2##name2##_rn(float); \
    Pair __floats2##name2##_rn(float, float); \
    Pair __float22##name2##_rn(float2); \
    Pair __low2##name2(Pair a) { return {a.x, a.x}; } \
    Pair __high2##name2(Pair a) { return {a.y, a.y}; } \
    Pair __lows2##name2(Pair a, Pair b) { return {a.x, b.x}; } \
    Pair __highs2##name2(Pair a, Pair b) { return {a.y, b.y}; } \
    T __hadd(T a, T b) { return a + b; } \
    T __low2##name(Pair a) { return a.x; } \
    T __high2##name(Pair a) { return a.y; } \
    float __low2float(Pair a) { return (float)a.x; } \
    float __high2float(Pair a) { return (float)a.y; } \
    float2 __##name2##2float2(Pair a) { return {(float)a.x, (float)a.y}; } \
    float __##name##2float(T x) { return (float)x; } \
    T __float2##name(float x) { return (T)x; } \
    T __double2##name(double x) { return (T)x; } \
    T __short_as_##name(short x) { return __gpulint_bit_cast<T>(x); } \
    T __ushort_as_##name(unsigned short x) { return __gpulint_bit_cast<T>(x); } \
    short __##name##_as_short(T x) { return __gpulint_bit_cast<short>(x); } \
    unsigned short __##name##_as_ushort(T x) { return __gpulint_bit_cast<unsigned short>(x); } \
    T __short2##name##_rn(short); \
    T __ushort2##name##_rn(unsigned short); \
    T __uint2##name##_rn(unsigned); \
    T __ll2##name##_rn(long long); \
    short __##name##2short_rn(T); \
    unsigned __##name##2uint_rn(T); \
    T __ull2##name##_rn(unsigned long long); \
    long long __##name##2ll_rn(T); \
    unsigned short __##name##2ushort_rn(T); \
    unsigned short __##name##2ushort_rz(T); \
    unsigned __##name##2uint_rz(T); \
    ROUNDED(T, name, rn) ROUNDED(T, name, rz) ROUNDED(T, name, ru) ROUNDED(T, name, rd)
#define ROUNDED(T, name, mode) \
    T __float2##name##_##mode(float); T __int2##name##_##mode(int); int __##name##2int_##mode(T);

PAIR(__half2, __half, half, half2)
PAIR(__nv_bfloat162, __nv_bfloat16, bfloat16, bfloat162)
typedef __half2 half2, __nv_half2, nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
typedef __nv_bfloat162 nv_bfloat162;

// One template serves both formats, and an intrinsic's form for pairs.
#define LIKE_FIRST(name) template <class T, class... Rest> T name(T, Rest...);
#define TEST(name) template <class... T> bool name(T...);
#define ARITHMETIC(name) LIKE_FIRST(__h##name) LIKE_FIRST(__h##name##2)
#define VARIANTS(name) ARITHMETIC(name) LIKE_FIRST(__h##name##_rn) LIKE_FIRST(__h##name##2_rn) \
    LIKE_FIRST(__h##name##_sat) LIKE_FIRST(__h##name##2_sat)
#define FUNCTION(name) LIKE_FIRST(h##name) LIKE_FIRST(h2##name)
#define COMPARISON(name) TEST(__h##name) TEST(__hb##name##2) LIKE_FIRST(__h##name##2) \
    template <class T> unsigned __h##name##2_mask(T, T);

VARIANTS(add) VARIANTS(sub)
#define PRODUCT(name) template <class T, class... Rest> __attribute__((gpulint_intrinsic(Multiply))) T name(T, Rest...);
PRODUCT(__hmul) PRODUCT(__hmul2) PRODUCT(__hmul_rn) PRODUCT(__hmul2_rn) PRODUCT(__hmul_sat) PRODUCT(__hmul2_sat)
#define FUSED(name) template <class T, class... Rest> __attribute__((gpulint_intrinsic(MultiplyAdd))) \
    __attribute__((gpulint_requires(std::__is_one_of<T, __nv_bfloat16, __nv_bfloat162> ? 80 : 0))) T name(T, Rest...);
FUSED(__hfma) FUSED(__hfma2) FUSED(__hfma_sat) FUSED(__hfma2_sat) FUSED(__hfma_relu) FUSED(__hfma2_relu) FUSED(__hcmadd)
ARITHMETIC(neg) ARITHMETIC(abs) ARITHMETIC(min) ARITHMETIC(max)
FUNCTION(sqrt) FUNCTION(rsqrt) FUNCTION(rcp) FUNCTION(exp) FUNCTION(exp2) FUNCTION(exp10)
FUNCTION(log) FUNCTION(log2) FUNCTION(log10) FUNCTION(sin) FUNCTION(cos) FUNCTION(tanh)
FUNCTION(ceil) FUNCTION(floor) FUNCTION(trunc) FUNCTION(rint)
COMPARISON(eq) COMPARISON(ne) COMPARISON(lt) COMPARISON(le) COMPARISON(gt) COMPARISON(ge)
COMPARISON(equ) COMPARISON(neu) COMPARISON(ltu) COMPARISON(leu) COMPARISON(gtu) COMPARISON(geu)
FUNCTION(tanh_approx)
LIKE_FIRST(__hdiv) LIKE_FIRST(__h2div) LIKE_FIRST(__hmin_nan) LIKE_FIRST(__hmax_nan)
LIKE_FIRST(__hmin2_nan) LIKE_FIRST(__hmax2_nan) LIKE_FIRST(__hisnan2) LIKE_FIRST(__lowhigh2highlow)
TEST(__hisnan)
template <class T> int __hisinf(T);
