// <type_traits> and <limits>.

namespace std {

template <class T, T Value> struct integral_constant {
    static constexpr T value = Value;
    typedef T value_type;
    typedef integral_constant type;
    constexpr operator T() const { return Value; }
    constexpr T operator()() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;
template <class...> using void_t = void;

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool Condition, class T = void> using enable_if_t = typename enable_if<Condition, T>::type;
template <bool, class Then, class Else> struct conditional { typedef Then type; };
template <class Then, class Else> struct conditional<false, Then, Else> { typedef Else type; };
template <bool Condition, class Then, class Else> using conditional_t = typename conditional<Condition, Then, Else>::type;

#define TRANSFORM(name, ...) \
    template <class T> struct name { typedef __VA_ARGS__ type; }; \
    template <class T> using name##_t = typename name<T>::type;
#define STRIPS(name, pattern) template <class T> struct name<pattern> { typedef T type; };
template <size_t Bytes, class A, class B, class C, class D>
using __by_size = conditional_t<Bytes == 1, A, conditional_t<Bytes == 2, B, conditional_t<Bytes == 4, C, D>>>;

TRANSFORM(type_identity, T)
TRANSFORM(remove_const, T) STRIPS(remove_const, const T)
TRANSFORM(remove_volatile, T) STRIPS(remove_volatile, volatile T)
TRANSFORM(remove_reference, T) STRIPS(remove_reference, T&) STRIPS(remove_reference, T&&)
TRANSFORM(remove_pointer, T) STRIPS(remove_pointer, T*) STRIPS(remove_pointer, T* const)
TRANSFORM(remove_extent, T)
template <class T, size_t N> struct remove_extent<T[N]> { typedef T type; };
TRANSFORM(remove_cv, T) STRIPS(remove_cv, const T) STRIPS(remove_cv, volatile T) STRIPS(remove_cv, const volatile T)
TRANSFORM(remove_cvref, remove_cv_t<remove_reference_t<T>>)
TRANSFORM(decay, remove_cvref_t<T>)
TRANSFORM(add_lvalue_reference, T&)
TRANSFORM(add_rvalue_reference, T&&)
TRANSFORM(add_const, const T)
TRANSFORM(add_pointer, remove_reference_t<T>*)
TRANSFORM(make_signed, __by_size<sizeof(T), int8_t, int16_t, int32_t, int64_t>)
TRANSFORM(make_unsigned, __by_size<sizeof(T), uint8_t, uint16_t, uint32_t, uint64_t>)
TRANSFORM(underlying_type, make_signed_t<T>)
template <class... T> struct common_type { typedef decltype((declval<T>() + ...)) type; };
template <class... T> using common_type_t = typename common_type<T...>::type;
template <class F, class... A> struct invoke_result { typedef decltype(declval<F>()(declval<A>()...)) type; };
template <class F, class... A> using invoke_result_t = typename invoke_result<F, A...>::type;
template <size_t Bytes, size_t Align = 16> struct aligned_storage { struct alignas(Align) type { char __bytes[Bytes]; }; };
template <size_t Bytes, size_t Align = 16> using aligned_storage_t = typename aligned_storage<Bytes, Align>::type;

template <class A, class B> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <class T, class... Among> constexpr bool __is_one_of = (is_same_v<remove_cv_t<T>, Among> || ...);

#define PREDICATE(name, ...) \
    template <class T> constexpr bool name##_v = __VA_ARGS__; \
    template <class T> struct name : bool_constant<name##_v<T>> {};
template <class T> struct __type;
#define RELATION(name, Kind) \
    template <class A, class B> constexpr bool name##_v = __gpulint_is(Kind, (__type<A>*)0, (__type<B>*)0); \
    template <class A, class B> struct name : bool_constant<name##_v<A, B>> {};
PREDICATE(is_void, __is_one_of<T, void>)
PREDICATE(is_null_pointer, __is_one_of<T, decltype(nullptr)>)
PREDICATE(is_integral, __gpulint_is(Integral, (__type<T>*)0))
PREDICATE(is_floating_point, __gpulint_is(FloatingPoint, (__type<T>*)0))
PREDICATE(is_signed, __gpulint_is(Signed, (__type<T>*)0))
PREDICATE(is_arithmetic, is_integral_v<T> || is_floating_point_v<T>)
PREDICATE(is_unsigned, is_arithmetic_v<T> && !is_signed_v<T>)
PREDICATE(is_fundamental, is_arithmetic_v<T> || is_void_v<T>)
PREDICATE(is_pointer, !is_same_v<T, remove_pointer_t<T>>)
PREDICATE(is_reference, !is_same_v<T, remove_reference_t<T>>)
PREDICATE(is_lvalue_reference, is_same_v<T, T&>)
PREDICATE(is_rvalue_reference, is_reference_v<T> && !is_lvalue_reference_v<T>)
PREDICATE(is_volatile, !is_same_v<T, remove_volatile_t<T>>)
PREDICATE(is_array, !is_same_v<T, remove_extent_t<T>>)
PREDICATE(is_const, !is_same_v<T, remove_const_t<T>>)
PREDICATE(is_class, __gpulint_is(Class, (__type<T>*)0))
PREDICATE(is_enum, __gpulint_is(Enum, (__type<T>*)0))
PREDICATE(is_union, __gpulint_is(Union, (__type<T>*)0))
PREDICATE(is_empty, __gpulint_is(Empty, (__type<T>*)0))
PREDICATE(is_scalar, is_arithmetic_v<T> || is_pointer_v<T> || is_enum_v<T>)
// Whatever reaches a kernel is these.
PREDICATE(is_trivially_copyable, true)
PREDICATE(is_standard_layout, true)
PREDICATE(is_trivial, true)
PREDICATE(is_pod, true)
PREDICATE(is_copy_constructible, true)
PREDICATE(is_default_constructible, true)
PREDICATE(is_trivially_destructible, true)
RELATION(is_convertible, Convertible)
RELATION(is_base_of, BaseOf)
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <class T> struct extent : integral_constant<size_t, 0> {};
template <class T, size_t N> struct extent<T[N]> : integral_constant<size_t, N> {};
template <class T> constexpr size_t extent_v = extent<T>::value;
template <class... B> constexpr bool conjunction_v = (B::value && ...);
template <class... B> constexpr bool disjunction_v = (B::value || ...);
template <class... B> struct conjunction : bool_constant<conjunction_v<B...>> {};
template <class... B> struct disjunction : bool_constant<disjunction_v<B...>> {};
template <class T> constexpr size_t alignment_of_v = alignof(T);
template <class B> constexpr bool negation_v = !B::value;
typedef decltype(nullptr) nullptr_t;
template <class B> struct negation : bool_constant<!B::value> {};

template <class T> struct numeric_limits {
    static constexpr bool is_specialized = true, is_integer = true, has_infinity = false, has_quiet_NaN = false;
    static constexpr bool is_signed = is_signed_v<T>;
    static constexpr int digits = 8 * sizeof(T) - is_signed;
    static constexpr T max() { return (T)(~0ull >> (64 - digits)); }
    static constexpr T min() { return (T)~max(); }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
    static constexpr T quiet_NaN() { return 0; }
};
#define FLOAT_LIMITS(T, precision, least, greatest, step) template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_integer = false, is_signed = true; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true; \
        static constexpr int digits = precision; \
        static constexpr T min() { return (T)least; } \
        static constexpr T max() { return (T)greatest; } \
        static constexpr T lowest() { return (T)-greatest; } \
        static constexpr T denorm_min() { return (T)least; } \
        static constexpr T epsilon() { return (T)step; } \
        static constexpr T infinity() { return (T)INFINITY; } \
        static constexpr T quiet_NaN() { return (T)NAN; } \
    };
FLOAT_LIMITS(float, 24, FLT_MIN, FLT_MAX, FLT_EPSILON)
FLOAT_LIMITS(double, 53, DBL_MIN, DBL_MAX, DBL_EPSILON)
FLOAT_LIMITS(__nv_fp8_e4m3, 4, 0.015625f, 448.0f, 0.125f)
FLOAT_LIMITS(__nv_fp8_e5m2, 3, 6.103515625e-5f, 57344.0f, 0.25f)
FLOAT_LIMITS(__half, 11, 6.103515625e-5f, 65504.0f, 9.765625e-4f)
FLOAT_LIMITS(__nv_bfloat16, 8, FLT_MIN, 3.38953139e38f, 7.8125e-3f)

}

namespace std {
template <class T, class U> concept same_as = is_same_v<T, U>;
template <class From, class To> concept convertible_to = is_convertible_v<From, To>;
template <class Derived, class Base> concept derived_from = is_base_of_v<Base, Derived>;
template <class T> concept integral = is_integral_v<T>;
template <class T> concept signed_integral = integral<T> && is_signed_v<T>;
template <class T> concept unsigned_integral = integral<T> && !is_signed_v<T>;
template <class T> concept floating_point = is_floating_point_v<T>;
template <class F, class... A> concept invocable = requires(F&& function, A&&... arguments) { function(static_cast<A&&>(arguments)...); };
}
