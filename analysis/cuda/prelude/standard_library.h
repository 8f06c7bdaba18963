// The parts of the C++ library, other than its traits, that kernels and their launchers use.

namespace std {

enum memory_order {
    memory_order_relaxed, memory_order_consume, memory_order_acquire,
    memory_order_release, memory_order_acq_rel, memory_order_seq_cst
};
enum class byte : unsigned char {};
template <class T> void swap(T& a, T& b) { T first = a; a = b; b = first; }
template <class T, class U> T exchange(T& place, U value) { T old = place; place = value; return old; }
template <class To, class From> constexpr To bit_cast(From value) { return __gpulint_bit_cast<To>(value); }
template <class T> constexpr T* addressof(T& value) { return &value; }

template <class T> constexpr T min(T a, T b) { return __gpulint_binary(Min, a, b); }
template <class T> constexpr T max(T a, T b) { return __gpulint_binary(Max, a, b); }
template <class T> constexpr T clamp(T value, T least, T most) { return min(max(value, least), most); }
template <class T> constexpr T min(initializer_list<T> values) {
    T least = *values.begin();
    for (T value : values) least = min(least, value);
    return least;
}
template <class T> constexpr T max(initializer_list<T> values) {
    T most = *values.begin();
    for (T value : values) most = max(most, value);
    return most;
}
template <class T> constexpr T* min_element(T* first, T* last) {
    T* least = first;
    for (; first != last; ++first) if (*first < *least) least = first;
    return least;
}
template <class T> constexpr T* max_element(T* first, T* last) {
    T* most = first;
    for (; first != last; ++first) if (*most < *first) most = first;
    return most;
}
template <class T> constexpr int popcount(T x) { return __popcll(x); }
template <class T> constexpr int countl_zero(T x) { return __clzll(x) - (64 - 8 * sizeof(T)); }
template <class T> constexpr int countr_zero(T x) { return x == 0 ? 8 * sizeof(T) : __ffsll(x) - 1; }
template <class T> constexpr int bit_width(T x) { return 64 - __clzll(x); }
template <class T> constexpr T bit_ceil(T x) { return x < 2 ? 1 : (T)1 << bit_width(x - 1); }
template <class T> constexpr T bit_floor(T x) { return x == 0 ? 0 : (T)1 << (bit_width(x) - 1); }
template <class T> constexpr bool has_single_bit(T x) { return popcount(x) == 1; }
template <class F, class... A> constexpr decltype(auto) invoke(F&& function, A&&... values) { return function(values...); }
template <class A, class B> constexpr auto gcd(A a, B b) {
    auto x = a + b - b, y = b + a - a;
    while (y != 0) y = exchange(x, y) % y;
    return x;
}
template <class A, class B> constexpr auto lcm(A a, B b) { return a / gcd(a, b) * b; }

#define FUNCTOR(name, op) template <class T = void> struct name { \
        template <class A, class B> constexpr auto operator()(A a, B b) const { return a op b; } \
    };
FUNCTOR(plus, +) FUNCTOR(minus, -) FUNCTOR(multiplies, *) FUNCTOR(divides, /)
FUNCTOR(bit_and, &) FUNCTOR(bit_or, |) FUNCTOR(bit_xor, ^) FUNCTOR(logical_and, &&) FUNCTOR(logical_or, ||)
FUNCTOR(less_equal, <=) FUNCTOR(greater_equal, >=) FUNCTOR(not_equal_to, !=)
FUNCTOR(less, <) FUNCTOR(greater, >) FUNCTOR(equal_to, ==)

template <class T, T... Values> struct integer_sequence { static constexpr size_t size() { return sizeof...(Values); } };
template <class T, bool IsDone, T Count, T... Values> struct __count_down : __count_down<T, Count == 1, Count - 1, Count - 1, Values...> {};
template <class T, T Count, T... Values> struct __count_down<T, true, Count, Values...> { typedef integer_sequence<T, Values...> type; };
template <class T, T Count> using make_integer_sequence = typename __count_down<T, Count == 0, Count>::type;
template <size_t... Values> using index_sequence = integer_sequence<size_t, Values...>;
template <size_t Count> using make_index_sequence = make_integer_sequence<size_t, Count>;
template <class... T> using index_sequence_for = make_index_sequence<sizeof...(T)>;

template <class A, class B> struct pair {
    A first;
    B second;
    pair() = default;
    constexpr pair(A a, B b) : first(a), second(b) {}
    template <class C, class D> constexpr pair(const pair<C, D>& other) : first(other.first), second(other.second) {}
};
template <class A, class B> constexpr pair<A, B> make_pair(A a, B b) { return {a, b}; }

template <class... T> struct tuple {};
template <class First, class... Rest> struct tuple<First, Rest...> {
    First __first;
    tuple<Rest...> __rest;
    tuple() = default;
    constexpr tuple(First first, Rest... rest) : __first(first), __rest(rest...) {}
};
template <class... T> constexpr tuple<T...> make_tuple(T... values) { return tuple<T...>(values...); }
constexpr int __order(tuple<>, tuple<>) { return 0; }
template <class A, class B> constexpr int __order(const A& a, const B& b) {
    return a.__first < b.__first ? -1 : b.__first < a.__first ? 1 : __order(a.__rest, b.__rest);
}
#define COMPARISON(op) template <class... A, class... B> \
    constexpr bool operator op(const tuple<A...>& a, const tuple<B...>& b) { return __order(a, b) op 0; }
COMPARISON(==) COMPARISON(!=) COMPARISON(<) COMPARISON(>) COMPARISON(<=) COMPARISON(>=)
template <class... T> struct __tied {};
template <class First, class... Rest> struct __tied<First, Rest...> {
    First* __first;
    __tied<Rest...> __rest;
    template <size_t Index, class Whole> void __take(const Whole& whole) {
        *__first = get<Index>(whole);
        if constexpr (sizeof...(Rest) > 0) __rest.template __take<Index + 1>(whole);
    }
    template <class Whole> void operator=(const Whole& whole) { __take<0>(whole); }
};
template <class... T> __tied<T...> tie(T&... variables) { return {&variables...}; }
template <class Tuple> struct tuple_size;
template <class... T> struct tuple_size<tuple<T...>> : integral_constant<size_t, sizeof...(T)> {};

template <class Tuple> struct tuple_size<const Tuple> : tuple_size<Tuple> {};
template <class A, class B> struct tuple_size<pair<A, B>> : integral_constant<size_t, 2> {};
template <class Tuple> constexpr size_t tuple_size_v = tuple_size<Tuple>::value;
template <size_t Index, class Tuple> struct tuple_element;
template <size_t Index, class First, class... Rest> struct tuple_element<Index, tuple<First, Rest...>> : tuple_element<Index - 1, tuple<Rest...>> {};
template <class First, class... Rest> struct tuple_element<0, tuple<First, Rest...>> { typedef First type; };
template <size_t Index, class Tuple> struct tuple_element<Index, const Tuple> { typedef const typename tuple_element<Index, Tuple>::type type; };
template <size_t Index, class Tuple> using tuple_element_t = typename tuple_element<Index, Tuple>::type;

template <class T, size_t Length> struct array {
    typedef T value_type;
    T __elements[Length];
    static constexpr size_t size() { return Length; }
    constexpr T& operator[](size_t index) { return __elements[index]; }
    constexpr const T& operator[](size_t index) const { return __elements[index]; }
    constexpr T& at(size_t index) const { return (T&)__elements[index]; }
    constexpr T& front() const { return at(0); }
    constexpr T& back() const { return at(Length - 1); }
    constexpr T* data() const { return (T*)__elements; }
    constexpr T* begin() const { return data(); }
    constexpr T* end() const { return data() + Length; }
    void fill(T value) { for (size_t index = 0; index < Length; ++index) __elements[index] = value; }
};
template <class T, size_t Length> constexpr size_t size(const T (&)[Length]) { return Length; }

template <size_t Index, class T, size_t Length> constexpr T& get(const array<T, Length>& whole) { return whole.at(Index); }
template <size_t Index, class A, class B> constexpr auto& get(const pair<A, B>& whole) {
    if constexpr (Index == 0) return (A&)whole.first;
    else return (B&)whole.second;
}
template <size_t Index, class First, class... Rest> constexpr auto& get(const tuple<First, Rest...>& whole) {
    if constexpr (Index == 0) return (First&)whole.__first;
    else return get<Index - 1>(whole.__rest);
}

struct nullopt_t {};
constexpr nullopt_t nullopt = {};
template <class T> struct optional {
    T __value;
    bool __is_set;
    constexpr optional(nullopt_t = {}) : __is_set(false) {}
    constexpr optional(const T& value) : __value(value), __is_set(true) {}
    constexpr bool has_value() const { return __is_set; }
    constexpr explicit operator bool() const { return __is_set; }
    constexpr T& value() const { return (T&)__value; }
    constexpr T& operator*() const { return value(); }
    constexpr T* operator->() const { return &value(); }
    constexpr T value_or(T other) const { return __is_set ? __value : other; }
};

template <class T> using complex = __complex<T>;
template <class T> T real(complex<T> z) { return z.real(); }
template <class T> T imag(complex<T> z) { return z.imag(); }
template <class T> T norm(complex<T>);
template <class T> complex<T> conj(complex<T> z) { return complex<T>(z.real(), -z.imag()); }

struct once_flag { bool __is_done = false; };
template <class F, class... A> void call_once(once_flag& flag, F&& function, A&&... values) {
    if (!flag.__is_done) {
        flag.__is_done = true;
        function(values...);
    }
}

// Host only. `data` and `size` are external calls, which the host rules know by name. The elements
// are followed only while they are those of a braced list.
#define CHANGES(name) template <class... A> void name(const A&...) { __first = data(); __count = size(); }
template <class T, class Allocator = void> struct vector {
    typedef T value_type;
    typedef T* iterator;
    typedef const T* const_iterator;
    T* __first;
    size_t __count, __capacity;
    template <class... A> vector(const A&...) { clear(); }
    vector(initializer_list<T> values) : __first((T*)values.begin()), __count(values.size()) {}
    CHANGES(clear) CHANGES(resize) CHANGES(assign) CHANGES(push_back) CHANGES(emplace_back)
    // Another allocator may give pinned memory.
    __attribute__((gpulint_allocator(Vector))) T* __heap() const;
    T* __allocated() const;
    T* data() const {
        if constexpr (is_void_v<Allocator>) return __heap();
        else return __allocated();
    }
    size_t size() const;
    T& operator[](size_t index) const { return __first[index]; }
    T& at(size_t index) const { return __first[index]; }
    T& front() const { return *__first; }
    T* begin() const { return __first; }
    T* end() const { return __first + __count; }
};

template <class T> struct __element { typedef T type; };
template <class T> struct __element<T[]> { typedef T type; };
template <class Owned, class Deleter = void> struct unique_ptr {
    typedef typename __element<Owned>::type T;
    T* __pointer;
    template <class... A> unique_ptr(T* pointer = nullptr, const A&...) : __pointer(pointer) {}
    template <class Other> unique_ptr(const unique_ptr<Other>& other) : __pointer(other.get()) {}
    void reset(T* pointer = nullptr) { __pointer = pointer; }
    T* get() const { return __pointer; }
    T* operator->() const { return __pointer; }
    T& operator*() const { return *__pointer; }
    T& operator[](size_t index) const { return __pointer[index]; }
    explicit operator bool() const { return __pointer; }
};
template <class T> using shared_ptr = unique_ptr<T>;
template <class T, class... A> unique_ptr<T> make_unique(A&&... values) {
    if constexpr (is_same_v<T, typename __element<T>::type>) return new T(values...);
    else return new typename __element<T>::type[(values + ...)];
}
template <class T, class... A> shared_ptr<T> make_shared(A&&... values) { return make_unique<T>(values...); }

template <class Signature> struct function;
template <class R, class... A> struct function<R(A...)> {
    alignas(16) char __target[256];
    R (*__call)(void*, A...);
    template <class F> static R __call_as(void* target, A... values) { return (*(F*)target)(values...); }
    function(decltype(nullptr) = nullptr) : __call(nullptr) {}
    template <class F> function(F target) : __call(__call_as<F>) {
        __gpulint_copy((F*)__target, &target, sizeof(F) < sizeof(__target) ? sizeof(F) : sizeof(__target));
    }
    R operator()(A... values) const { return __call((void*)__target, values...); }
    explicit operator bool() const { return __call; }
};

}
