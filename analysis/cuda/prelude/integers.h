// Integer and bit intrinsics. Those that may feed an index are spelled out exactly.

#define EXTREME(name, Op) \
    template <class A, class B> constexpr auto name(A a, B b) { return __gpulint_binary(Op, a, b); }
#define TYPED(T, name, Op) T name(T a, T b) { return __gpulint_binary(Op, a, b); }
#define COUNT(name, T, Op) constexpr int name(T x) { return __gpulint_unary(Op, x); }
#define REINTERPRET(To, name, From) To name(From x) { return __gpulint_bit_cast<To>(x); }

EXTREME(min, Min)
EXTREME(max, Max)
TYPED(unsigned, umin, Min) TYPED(long long, llmin, Min) TYPED(unsigned long long, ullmin, Min)
TYPED(unsigned, umax, Max) TYPED(long long, llmax, Max) TYPED(unsigned long long, ullmax, Max)
TYPED(int, __mulhi, MulHigh) TYPED(long long, __mul64hi, MulHigh)
TYPED(unsigned, __umulhi, MulHigh) TYPED(unsigned long long, __umul64hi, MulHigh)
template <class T> constexpr auto abs(T x) { return __gpulint_unary(Abs, +x); }
long labs(long x) { return abs(x); }
long long llabs(long long x) { return abs(x); }

COUNT(__popc, unsigned, PopCount) COUNT(__popcll, unsigned long long, PopCount)
COUNT(__clz, unsigned, LeadingZeros) COUNT(__clzll, unsigned long long, LeadingZeros)
COUNT(__ffs, unsigned, FindFirstSet) COUNT(__ffsll, unsigned long long, FindFirstSet)
COUNT(__builtin_popcount, unsigned, PopCount) COUNT(__builtin_popcountll, unsigned long long, PopCount)
COUNT(__builtin_clz, unsigned, LeadingZeros) COUNT(__builtin_clzll, unsigned long long, LeadingZeros)
COUNT(__builtin_ffs, unsigned, FindFirstSet)
constexpr int __builtin_ctz(unsigned x) { return __ffs(x) - 1; }
constexpr int __builtin_ctzll(unsigned long long x) { return __ffsll(x) - 1; }
unsigned __brev(unsigned x) { return __gpulint_unary(ReverseBits, x); }
unsigned long long __brevll(unsigned long long x) { return __gpulint_unary(ReverseBits, x); }

// These are only ever used on factors that fit.
int __mul24(int a, int b) { return a * b; }
unsigned __umul24(unsigned a, unsigned b) { return a * b; }
unsigned __sad(int a, int b, unsigned sum) { return sum + (max(a, b) - min(a, b)); }
unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (max(a, b) - min(a, b)); }
unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }

unsigned long long __join(unsigned low, unsigned high) { return (unsigned long long)high << 32 | low; }
unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned n) { return __join(low, high) << umin(n, 32) >> 32; }
unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned n) { return __join(low, high) >> umin(n, 32); }
unsigned __funnelshift_l(unsigned low, unsigned high, unsigned n) { return __join(low, high) << (n & 31) >> 32; }
unsigned __funnelshift_r(unsigned low, unsigned high, unsigned n) { return __join(low, high) >> (n & 31); }
unsigned __byte_perm(unsigned, unsigned, unsigned);
unsigned __fns(unsigned, unsigned, int);
template <class A, class B, class Sum> __attribute__((gpulint_intrinsic(DotProduct))) Sum __dp4a(A, B, Sum);
template <class A, class B, class Sum> __attribute__((gpulint_intrinsic(DotProduct))) Sum __dp2a_lo(A, B, Sum);
template <class A, class B, class Sum> __attribute__((gpulint_intrinsic(DotProduct))) Sum __dp2a_hi(A, B, Sum);

REINTERPRET(float, __int_as_float, int) REINTERPRET(int, __float_as_int, float)
REINTERPRET(float, __uint_as_float, unsigned) REINTERPRET(unsigned, __float_as_uint, float)
REINTERPRET(double, __longlong_as_double, long long) REINTERPRET(long long, __double_as_longlong, double)
int __double2loint(double);
int __double2hiint(double);
double __hiloint2double(int, int);

unsigned __nv_bswap32(unsigned);
unsigned __builtin_bswap32(unsigned);
unsigned long long __builtin_bswap64(unsigned long long);
