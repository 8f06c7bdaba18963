// libdevice, the routines behind the device's maths functions, which generated code calls by name.

#define ONE(name) \
    float __nv_##name##f(float x) { return name##f(x); } \
    double __nv_##name(double x) { return name(x); }
#define TWO(name) \
    float __nv_##name##f(float x, float y) { return name##f(x, y); } \
    double __nv_##name(double x, double y) { return name(x, y); }
#define QUICK(name) float __nv_fast_##name(float x) { return __##name(x); }

ONE(fabs) ONE(ceil) ONE(floor) ONE(trunc) ONE(round) ONE(rint) ONE(nearbyint) ONE(rsqrt) ONE(sqrt)
ONE(cbrt) ONE(rcbrt) ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(log) ONE(log2) ONE(log10)
ONE(log1p) ONE(logb) ONE(sin) ONE(cos) ONE(tan) ONE(sinpi) ONE(cospi) ONE(asin) ONE(acos) ONE(atan)
ONE(sinh) ONE(cosh) ONE(tanh) ONE(asinh) ONE(acosh) ONE(atanh) ONE(erf) ONE(erfc) ONE(erfcx)
ONE(erfinv) ONE(erfcinv) ONE(lgamma) ONE(tgamma) ONE(normcdf) ONE(normcdfinv)
TWO(fmin) TWO(fmax) TWO(fdim) TWO(copysign) TWO(nextafter) TWO(pow) TWO(atan2) TWO(fmod)
TWO(remainder) TWO(hypot) TWO(rhypot)
QUICK(expf) QUICK(exp10f) QUICK(logf) QUICK(log2f) QUICK(log10f) QUICK(sinf) QUICK(cosf) QUICK(tanf)

float __nv_fmaf(float a, float b, float c) { return fmaf(a, b, c); }
double __nv_fma(double a, double b, double c) { return fma(a, b, c); }
float __nv_fast_powf(float x, float y) { return __powf(x, y); }
float __nv_fast_fdividef(float x, float y) { return __fdividef(x, y); }
float __nv_saturatef(float x) { return __saturatef(x); }
