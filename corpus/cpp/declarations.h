// What the probes use. g++ and gpulint both read it as C++20.
#include <iosfwd>
#include <concepts>
#include <type_traits>
#include <utility>

struct Empty {};
struct Plain { int x; void change(); int look() const; };
struct Derived : Plain { using type = long; };
struct Holder { int& bound; const int fixed; };
struct Number { constexpr operator int() const { return 7; } };
struct Explicit { explicit Explicit(int); };
struct Implicit { Implicit(int); };
class Closed { int x; using type = int; public: static constexpr int open = 1; };
enum Loose { loose };
enum class Scoped { scoped };

template <class T> constexpr int category = std::is_lvalue_reference_v<T> ? 1 : std::is_rvalue_reference_v<T> ? 2 : 0;

int variable;
Plain plain;
const Plain fixed{};
void safe() noexcept;
void risky();
template <class T> void maybe(T) noexcept(sizeof(T) == 4);

constexpr int bind(int&) { return 1; }
constexpr int bind(const int&) { return 2; }
constexpr int bind(int&&) { return 3; }
void take(long);
void take(unsigned);
struct Qualified {
    int data = 0;
    constexpr int get() & { return 1; }
    constexpr int get() const& { return 2; }
    constexpr int get() && { return 3; }
};
constexpr int of_variable() { Qualified own; return own.get(); }
constexpr int of_constant() { const Qualified own{}; return own.get(); }
constexpr int of_moved() { Qualified own; return std::move(own).get(); }

constexpr decltype(auto) member(Plain& whole) { return whole.x; }
constexpr decltype(auto) place(Plain& whole) { return (whole.x); }
template <class T> constexpr decltype(auto) pass(T&& value) { return static_cast<T&&>(value); }
constexpr int through_alias() { int own = 1; decltype(auto) alias = (own); alias = 5; return own; }
constexpr int through_parentheses() { Plain own{2}; Plain (&alias) = own; Plain (*pointer) = &alias; pointer->x = 6; return own.x; }

template <class T> concept Wide = sizeof(T) > 1;
template <class T> concept Wider = Wide<T> && sizeof(T) > 2;
template <class T> concept Either = Wider<T> || std::is_enum_v<T>;
template <class T, int Bytes> concept Sized = sizeof(T) == Bytes;
template <class T> concept Nested = requires { typename T::type; requires sizeof(typename T::type) == 8; };
template <class T> concept Looks = requires(const T& object) { { object.look() } -> std::same_as<int>; };
template <class T> constexpr int grade(T) { return 0; }
template <Wide T> constexpr int grade(T) { return 1; }
template <Wider T> constexpr int grade(T) { return 2; }
template <Either T> constexpr int narrow(T) { return 1; }
template <class T> requires Wider<T> constexpr int narrow(T) { return 2; }
constexpr int terse(Sized<4> auto) { return 4; }
constexpr int terse(Sized<8> auto) { return 8; }
template <class T> requires requires(T object) { object.x; } constexpr int inline_clause(T*) { return 1; }
constexpr int inline_clause(void*) { return 2; }
template <class T> struct Kind { static constexpr int value = 0; };
template <Wide T> struct Kind<T> { static constexpr int value = 1; };
template <Wider T> struct Kind<T> { static constexpr int value = 2; };
template <class T> struct Members {
    constexpr int get() const requires Wide<T> { return 1; }
    constexpr int get() const requires (!Wide<T>) { return 2; }
};

template <class T> struct Any { T value; template <class U> constexpr Any(U given) : value(given) {} };
template <class U> Any(U) -> Any<short>;
template <class T> struct Box { T value; constexpr Box(T given) : value(given) {} };
Box(int) -> Box<double>;
template <class A, class B> struct Both { A first; B second; };

struct Tile { int rows, columns; };
template <Tile Shape> struct Tiled { static constexpr int size = Shape.rows * Shape.columns; };
template <auto Shape> constexpr int rows_of = Shape.rows;
template <int Tile::*Field> constexpr int field_of(Tile tile) { return 2 * tile.*Field; }

template <int N> constexpr int parity(char (*)[N % 2 == 0] = 0) { return 1; }
template <int N> constexpr int parity(char (*)[N % 2 == 1] = 0) { return 2; }

constexpr int early(long) { return 1; }
template <class T> constexpr int plain_call(T) { return early(1); }
template <class T> constexpr int dependent_call(T value) { return early(value); }
constexpr int early(int) { return 2; }
constexpr int early(Empty) { return 3; }

template <int... I> constexpr int sum(std::integer_sequence<int, I...> all) {
    return []<int... J>(std::integer_sequence<int, J...>) { return (J + ...); }(all);
}
constexpr int one = 1, two = 2;
constexpr int count(bool, bool) { return 2; }
constexpr int count(int) { return 1; }

namespace detail { constexpr int depth = 1; }
namespace inner { template <class T> constexpr int depth_of = detail::depth; }
namespace inner::detail { constexpr int depth = 2; }
constexpr int of_parameter(int& name) { return category<decltype(name)>; }
constexpr int chosen(int size) { return size == 1 ? 1 : two; }
template <int... N> constexpr int summed() { int sum = 1; (sum += ... += N); return sum; }

struct Extent { int first, second; constexpr Extent(int a, int b) : first(a), second(2 * b) {} };
struct Listed { Extent extent; Tile tile; constexpr Listed() : extent({3, 4}), tile({5, 6}) {} };

template <class T, int Stages = 2, bool Async = false> struct Core { static constexpr int path = 0; };
template <class T, int Stages> struct Core<T*, Stages, false> { static constexpr int path = 1; };
template <class T> struct Core<T*, 2> { static constexpr int path = 2; };

template <int N> struct Bits { constexpr operator int() const { return N; } };
template <int N> std::ostream& operator<<(std::ostream& stream, const Bits<N>&);
constexpr int shifted(int number) { return number << Bits<3>{}; }

struct Pair2 { int both[2]; constexpr explicit Pair2(const int (&all)[3]) : both{all[0], all[1]} {} };
struct Corner {
    int row;
    constexpr Corner(const Pair2& pair) : row(pair.both[0]) {}
    constexpr Corner(int a, int b) : row(a + b) {}
};

struct Outer {
    using Unit = Tiled<Tile{2, 3}>;
    struct Inner { static constexpr int Unit() { return Unit::size; } };
};

template <int N> struct Wrapped {
    using Held = Bits<N>;
    static constexpr int width = N;
    constexpr Wrapped(Held, int) {}
};
constexpr int either(bool first) { return first ? Bits<4>{} : Bits<9>{}; }
