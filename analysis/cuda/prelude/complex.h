// Complex numbers: those of cuComplex.h, and the class that several libraries have under their own names.

#define COMPLEX(name, T, suffix) \
    typedef T##2 name; \
    name make_##name(T x, T y) { return {x, y}; } \
    T cuCreal##suffix(name a) { return a.x; } \
    T cuCimag##suffix(name a) { return a.y; } \
    T cuCabs##suffix(name); \
    name cuConj##suffix(name); \
    name cuCadd##suffix(name, name); \
    name cuCsub##suffix(name, name); \
    name cuCmul##suffix(name, name); \
    name cuCdiv##suffix(name, name); \
    __attribute__((gpulint_intrinsic(MultiplyAdd))) name cuCfma##suffix(name, name, name);

COMPLEX(cuFloatComplex, float, f)
COMPLEX(cuDoubleComplex, double, )
typedef float2 cuComplex;
typedef float2 cufftComplex;
typedef float2 hipComplex;
typedef float2 hipFloatComplex;
typedef double2 cufftDoubleComplex;
typedef double2 hipDoubleComplex;
typedef float cufftReal;
typedef double cufftDoubleReal;
float2 make_cuComplex(float x, float y) { return {x, y}; }

template <class T> struct alignas(2 * sizeof(T)) __complex {
    typedef T value_type;
    T real_, imag_;
    constexpr __complex(T real = 0, T imag = 0) : real_(real), imag_(imag) {}
    template <class U> __complex(const __complex<U>& other) : real_(other.real_), imag_(other.imag_) {}
    T real() const { return real_; }
    T imag() const { return imag_; }
    void real(T value) { real_ = value; }
    void imag(T value) { imag_ = value; }
#define OPERATOR(op) \
    friend __complex operator op(__complex a, __complex b) { return __pack<__complex>(a, b); } \
    __complex& operator op##=(__complex other) { return *this = __pack<__complex>(*this, other); }
    OPERATOR(+) OPERATOR(-) OPERATOR(*) OPERATOR(/)
    __complex operator-() const { return __complex(-real_, -imag_); }
    friend __complex conj(__complex z) { return __complex(z.real_, -z.imag_); }
    friend T abs(__complex z) { return __pack<T>(z); }
    friend T norm(__complex z) { return __pack<T>(z); }
    friend bool operator==(__complex a, __complex b) { return __pack<bool>(a, b); }
    friend bool operator!=(__complex a, __complex b) { return __pack<bool>(a, b); }
};
