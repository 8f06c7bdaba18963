// The C maths library, and its fast and rounded forms on the device.

// An integer argument makes a `double` result; any other keeps its type.
template <class T> struct __floating_of { typedef T type; };
#define INTEGER(T) template <> struct __floating_of<T> { typedef double widened; };
INTEGER(short) INTEGER(int) INTEGER(long) INTEGER(long long) INTEGER(unsigned char)
INTEGER(unsigned short) INTEGER(unsigned) INTEGER(unsigned long) INTEGER(unsigned long long)

#define LIBRARY __attribute__((gpulint_library))
#define IS(intrinsic) __attribute__((gpulint_intrinsic(intrinsic)))
#define UNARY(kind, name) \
    kind float name##f(float); \
    kind float name(float); \
    kind double name(double); \
    template <class T> kind typename __floating_of<T>::type name(T); \
    template <class T> typename __floating_of<T>::widened name(T x) { return name((double)x); }
#define BINARY(kind, name) \
    kind float name##f(float, float); \
    kind float name(float, float); \
    kind double name(double, double); \
    template <class A, class B> double name(A a, B b) { double x = a, y = b; return name(x, y); }
#define SHORT1(name) UNARY(, name)
#define SHORT2(name) BINARY(, name)
#define LONG1(name) UNARY(LIBRARY, name)
#define LIKE(intrinsic, name) UNARY(LIBRARY IS(intrinsic), name)
#define LONG2(name) BINARY(LIBRARY, name)
#define TO(T, name) T name##f(float); template <class X> T name(X);
#define TEST(name) template <class T> bool name(T);

UNARY(IS(Abs), fabs) UNARY(IS(Ceil), ceil) UNARY(IS(Floor), floor) UNARY(IS(Trunc), trunc)
UNARY(IS(Round), round) UNARY(IS(Rint), rint) BINARY(IS(Min), fmin) BINARY(IS(Max), fmax)
UNARY(LIBRARY IS(Sqrt), sqrt) UNARY(LIBRARY IS(Log), log) UNARY(LIBRARY IS(Log2), log2)
UNARY(LIBRARY IS(Sin), sin) UNARY(LIBRARY IS(Cos), cos) BINARY(LIBRARY IS(Pow), pow)
SHORT1(nearbyint) UNARY(IS(Rsqrt), rsqrt) SHORT2(fdim) SHORT2(copysign) SHORT2(nextafter)
LONG1(cbrt) LONG1(rcbrt) LIKE(Exp, exp) LIKE(Exp, exp2) LIKE(Exp, exp10) LONG1(expm1)
LONG1(log10) LONG1(log1p) LONG1(logb) LONG1(tan) LONG1(sinpi)
LONG1(cospi) LONG1(asin) LONG1(acos) LONG1(atan) LIKE(Tanh, sinh) LIKE(Tanh, cosh) LIKE(Tanh, tanh) LONG1(asinh)
LONG1(acosh) LONG1(atanh) LIKE(Erf, erf) LIKE(Erf, erfc) LIKE(Erf, erfcx) LIKE(Erf, erfinv) LIKE(Erf, erfcinv)
LONG1(lgamma) LONG1(tgamma) LIKE(Erf, normcdf) LIKE(Erf, normcdfinv) LONG1(j0) LONG1(j1)
LONG1(y0) LONG1(y1) LONG1(cyl_bessel_i0) LONG1(cyl_bessel_i1)
LONG2(atan2) LONG2(fmod) LONG2(remainder) LONG2(hypot) LONG2(rhypot)
TO(IS(Round) long, lround) TO(IS(Rint) long, lrint) TO(long long, llround) TO(long long, llrint) TO(int, ilogb)
TEST(isnan) TEST(isinf) TEST(isfinite) TEST(signbit) TEST(__isnan) TEST(__isinf) TEST(__isnanf)
TEST(__signbitf) TEST(__finite) TEST(__isinff) TEST(__finitef)

LIBRARY IS(Pow) float pow(float, int);
IS(MultiplyAdd) float fmaf(float, float, float);
template <class A, class B, class C> IS(MultiplyAdd) decltype(A() * B() + C()) fma(A, B, C);
IS(Divide) float fdividef(float, float);
LIBRARY float norm3df(float, float, float);
LIBRARY double norm3d(double, double, double);
LIBRARY double rnorm3d(double, double, double);
LIBRARY float rnorm4df(float, float, float, float);
LIBRARY float rnorm3df(float, float, float);
LIBRARY float norm4df(float, float, float, float);

#define PRECISIONS(T, suffix) \
    LIBRARY void sincos##suffix(T, T*, T*); \
    LIBRARY void sincospi##suffix(T, T*, T*); \
    T modf##suffix(T, T*); \
    T frexp##suffix(T, int*); \
    T ldexp##suffix(T, int); \
    T scalbn##suffix(T, int); \
    LIBRARY T jn##suffix(int, T); \
    LIBRARY T yn##suffix(int, T); \
    LIBRARY T remquo##suffix(T, T, int*); \
    T nan##suffix(const char*) { return NAN; }
PRECISIONS(float, f)
PRECISIONS(double, )
LIBRARY void sincos(float, float*, float*);
float modf(float, float*);
float frexp(float, int*);
float ldexp(float, int);

#define FAST(intrinsic, name) IS(intrinsic) float name(float);
FAST(FastExp, __expf) FAST(FastExp, __exp10f) FAST(FastExp, __logf) FAST(FastExp, __log2f) FAST(FastExp, __log10f)
FAST(Approximate, __sinf) FAST(Approximate, __cosf) FAST(FastDivide, __tanf) FAST(Approximate, __tanhf)
FAST(Rsqrt, __frsqrt_rn)
float __saturatef(float);
IS(FastExp) float __powf(float, float);
IS(FastDivide) float __fdividef(float, float);
IS(Approximate) void __sincosf(float, float*, float*);

#define ROUNDED(mode, ToInteger) \
    float __fadd_##mode(float, float); \
    float __fsub_##mode(float, float); \
    IS(Multiply) float __fmul_##mode(float, float); \
    IS(Divide) float __fdiv_##mode(float, float); \
    IS(MultiplyAdd) float __fmaf_##mode(float, float, float); \
    IS(Divide) float __frcp_##mode(float); \
    IS(Sqrt) float __fsqrt_##mode(float); \
    double __dadd_##mode(double, double); \
    double __dsub_##mode(double, double); \
    IS(Multiply) double __dmul_##mode(double, double); \
    IS(Divide) double __ddiv_##mode(double, double); \
    IS(MultiplyAdd) double __fma_##mode(double, double, double); \
    IS(Divide) double __drcp_##mode(double); \
    IS(Sqrt) double __dsqrt_##mode(double); \
    IS(ToInteger) int __float2int_##mode(float); \
    int __double2int_##mode(double); \
    unsigned __double2uint_##mode(double); \
    unsigned long long __float2ull_##mode(float); \
    unsigned long long __double2ull_##mode(double); \
    IS(MultiplyAdd) float __fmaf_ieee_##mode(float, float, float); \
    unsigned __float2uint_##mode(float); \
    long long __float2ll_##mode(float); \
    long long __double2ll_##mode(double); \
    float __int2float_##mode(int); \
    double __ll2double_##mode(long long); \
    double __ull2double_##mode(unsigned long long); \
    float __uint2float_##mode(unsigned); \
    float __ll2float_##mode(long long); \
    float __ull2float_##mode(unsigned long long); \
    float __double2float_##mode(double);
ROUNDED(rn, Rint) ROUNDED(rz, Trunc) ROUNDED(ru, Ceil) ROUNDED(rd, Floor)
double __int2double_rn(int);
double __uint2double_rn(unsigned);

#define PAIRWISE(mode) \
    __attribute__((gpulint_requires(100))) float2 __fadd2_##mode(float2, float2); \
    __attribute__((gpulint_requires(100))) float2 __fmul2_##mode(float2, float2); \
    __attribute__((gpulint_requires(100))) IS(MultiplyAdd) float2 __ffma2_##mode(float2, float2, float2);
PAIRWISE(rn) PAIRWISE(rz) PAIRWISE(ru) PAIRWISE(rd)
