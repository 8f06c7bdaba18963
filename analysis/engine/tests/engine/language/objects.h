#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

static int trailing(int x) { return x + 1; };
struct Trailing { int n; Trailing(int x) { n = x; }; int twice() const { return 2 * n; }; };
struct Guard { int& count; ~Guard(); };
Guard::~Guard() { count += 1; }
struct Holder { Guard first, second; };
static int early(int& count) { Guard guard{count}; return count; }
template <class T> T* as(void* pointer) { return (T*)pointer; }
struct Base { int a = 1; int sum() const { return a; } };
struct Other { int b = 2; };
struct Derived : Base, Other { int c = 4; int sum() const { return Base::sum() + b + c; } };
struct Bits { unsigned low : 3, high : 5; };
struct Limits { static const int rows; };
const int Limits::rows = 12;
struct Outer { struct Inner; static int size(); };
struct Outer::Inner { int values[5]; };
int Outer::size() { return sizeof(Inner); }
struct Counter {
    int n;
    Counter& operator++() { ++n; return *this; }
    int operator*() const { return n; }
    bool operator!=(Counter other) const { return n != other.n; }
};
struct Range { int count; };
Counter begin(Range) { return {0}; }
Counter end(Range range) { return {range.count}; }
struct Copied { int n; Copied(int x) : n(x) {} Copied(const Copied& other) : n(other.n + 1) {} };
static int at(int x) { return x; }
struct Proxy { int* place; operator int&() { return *place; } };
int defaulted(int a, int b = 7);
int defaulted(int a, int b) { return a + b; }
static int& larger(int& a, int& b) { return a > b ? a : b; }
static std::pair<int, int> both() { return {3, 4}; }
enum class Mode : uint8_t { Low = 3, High };
typedef struct { short x, y; } Point;
typedef float Row[6];
struct alignas(16) Padded { char c; };
#pragma pack(push, 1)
struct Packed { char c; int n; };
#pragma pack(pop)
struct Unpacked { char c; int n; };
struct Gapped { char before; int : 0; char after; };
struct Virtual : Other { virtual void run(); };
struct Overrider : Virtual { virtual void run(); virtual void stop(); };
enum Signs { Negative = -1, Large = 0xffffffff };

constexpr int T = 3, rows(T + 1), area(rows * T);

constexpr int depth = 7;
namespace inner {
constexpr int twice = 2 * depth;
constexpr int depth = 99;
}

void syntax() {
    EXPECT(14, inner::twice);
    EXPECT(12, area);
    Point* own = (Point*)sizeof(*own);
    EXPECT(4, (size_t)own);
    EXPECT(2, trailing(1));
    EXPECT(6, Trailing(3).twice());
    int cells[2] = {0, 0};
    reinterpret_cast<int*>(&cells[0])[0] = 5;
    as<int>(cells)[1] = 6;
    EXPECT(11, cells[0] + cells[1]);
    int* pointer = cells;
    int** handle = &pointer;
    as<int>(*handle)[0] = 1;
    Point (*pairs)[2] = nullptr;
    EXPECT(9, cells[0] + sizeof(*pairs));
    EXPECT(3, at(3));
    Proxy proxy{cells};
    proxy += 4;
    EXPECT(5, cells[0]);
    EXPECT(8, defaulted(1));
    int x = 2, y = 3;
    x * y > 5 ? x = 7 : y = 8;
    EXPECT(7, x);
    (x) = 9;
    EXPECT(9, x);
    EXPECT(4, (uint8_t)(260));
    EXPECT(255, (unsigned char)-1);
    EXPECT(5, int(Mode::High) + 1);
    EXPECT(1, -7 / 2 == -3 && -7 % 2 == -1 && (-1 < 0u) == false);
    EXPECT(28, sizeof(Point) + sizeof(Row));
    EXPECT(16, sizeof(Padded));
    EXPECT(13, sizeof(Packed) + sizeof(Unpacked));
    EXPECT(5, sizeof(Gapped));
    EXPECT(32, sizeof(Virtual) + sizeof(Overrider));
    EXPECT(9, sizeof(Signs) + (Negative < 0));
    EXPECT(20, Outer::size());
    EXPECT(12, Limits::rows);
}

void destructors() {
    int count = 0;
    { Guard guard{count}; }
    EXPECT(1, count);
    for (int trip = 0; trip < 3; ++trip) { Guard guard{count}; if (trip == 0) continue; break; }
    EXPECT(3, count);
    { Holder holder{{count}, {count}}; }
    EXPECT(5, count);
    int before = early(count);
    EXPECT(56, before * 10 + count);
}

void classes() {
    Derived derived;
    EXPECT(7, derived.sum());
    Other* other = &derived;
    EXPECT(2, other->b);
    Bits bits = {9 & 7, 17};
    bits.low += 8;
    EXPECT(18, bits.low + bits.high);
    int total = 0;
    for (int n : Range{3}) total += n + 1;
    EXPECT(6, total);
    Copied first(1);
    Copied second = first;
    EXPECT(2, second.n);
}

void references() {
    int a = 1, b = 2;
    larger(a, b) = 5;
    EXPECT(5, b);
    int old = a++;
    EXPECT(3, old + a);
    auto [p, q] = both();
    EXPECT(12, p * q);
    std::tie(a, b) = both();
    EXPECT(7, a + b);
    std::swap(a, b);
    EXPECT(43, a * 10 + b);
    auto copy = [a]() mutable { return ++a; };
    copy();
    EXPECT(10, copy() + a);
    int values[3] = {1, 2};
    for (auto& value : values) value += 2;
    EXPECT(9, values[0] + values[1] + values[2]);
    int chosen = 0;
    switch (b) { case 2: chosen += 1; case 3: chosen += 2; default: chosen += 4; }
    EXPECT(6, chosen);
}

void library() {
    std::optional<int> none, some = 4;
    EXPECT(7, none.value_or(3) + *some);
    EXPECT(11, (int)sqrt(64) + (int)log2(8));
    EXPECT(9, std::max({1, 9, 4}));
    std::array<int, 3> sizes = {8, 32, 16};
    EXPECT(32, *std::max_element(sizes.begin(), sizes.end()));
    struct Settings { int threads = 96; };
    EXPECT(96, std::make_unique<Settings>()->threads);
    int factor = 5;
    std::function<int(int)> scale = [&](int x) { return factor * x; };
    EXPECT(15, scale(3));
    std::vector<Point> points = {{1, 2}, {3, 4}};
    int total = 0;
    for (const Point& point : points) total += point.y;
    EXPECT(9, total + points[1].x);
    std::vector<int> unknown(factor);
    for (int& each : unknown) each = 0;
    std::string mode = "fast";
    if (mode != "slow") EXPECT(17, 17);
    std::once_flag once;
    int calls = 0;
    for (int trip = 0; trip < 2; ++trip) std::call_once(once, [&] { ++calls; });
    EXPECT(1, calls);
}

static int early_or_late(long) { return 1; }
struct Amount { int n; };
static int operator+(Amount, long) { return 1; }
enum Flags { First = 1, Second = 2 };
float exp10f(float);
template <class T> int dependent(T value) { return early_or_late(value); }

void before_the_overloads() {
    EXPECT(1, early_or_late(0));
    EXPECT(1, Amount{} + 0);
    EXPECT(3, First | Second);
    EXPECT(5, (int)exp10f(1));
    EXPECT(3, dependent(Amount{}));
}

static int early_or_late(int) { return 2; }
static int early_or_late(Amount) { return 3; }
static int operator+(Amount, int) { return 2; }
static int operator|(Flags, Flags) { return 9; }
float exp10f(float) { return 5; }

void after_the_overloads() {
    EXPECT(229, early_or_late(0) * 100 + (Amount{} + 0) * 10 + (First | Second));
}

struct View { const int& seen; View(const int& x) : seen(x) {} };
static const int* address(const int& x) { return &x; }
static int read_after(const int& x, int& y) { y = 7; return x; }
static int read_after(const int& x, int* y) { *y = 8; return x; }

void constant_references() {
    int a = 1, b = 1, c = 1;
    View view(a);
    const int* pointer = address(a);
    a = 4;
    EXPECT(4, view.seen);
    EXPECT(4, *pointer);
    EXPECT(7, read_after(b, b));
    EXPECT(8, read_after(c, &c));
}

#pragma pack(push, 2)
template <class T, template <class> class Unused> class PackedClass { char c; T n; };
class PackedPlain { friend class Friend; enum class Kind : int { Only } kind; char c; };
#pragma pack(pop)
template <class> struct Nothing {};
typedef int Spaced __attribute__((aligned(16)));
typedef Spaced StillSpaced;
typedef struct { float x, y; } Pair __attribute__((aligned(8)));
struct HoldsSpaced { char c; StillSpaced n; };
template <class T> struct Holds { char c; T value; };
union Word { unsigned whole; unsigned char bytes[4]; };
constexpr Word word = {0x04030201};

void layouts() {
    EXPECT(6, sizeof(PackedClass<int, Nothing>));
    EXPECT(6, sizeof(PackedPlain));
    EXPECT(32, sizeof(HoldsSpaced));
    EXPECT(20, sizeof(Spaced) + alignof(Spaced));
    EXPECT(16, sizeof(Holds<Pair>));
    EXPECT(3, word.bytes[2]);
    EXPECT(32, sizeof(Holds<__uint128_t>));
}

struct Ordered { int first, second; Ordered(int a, int b) : first(a), second(b) {} };
struct Bound { int& first; int second; };
struct Counted { int* count; ~Counted() { ++*count; } };
static Counted one_of_two(int* count) { Counted other{count}, kept{count}; return kept; }

void sequence() {
    int i = 1;
    int pair[2] = {i, i++};
    EXPECT(11, pair[0] * 10 + pair[1]);
    Ordered ordered{pair[0], ++pair[0]};
    EXPECT(12, ordered.first * 10 + ordered.second);
    Bound bound{i, i++};
    EXPECT(32, bound.first * 10 + bound.second);
    int count = 0;
    Counted result = one_of_two(&count);
    EXPECT(1, count);
}

void jumps() {
    int count = 0;
    Guard outer{count};
    { Guard guard{count}; goto after; }
after:
    EXPECT(1, count);
    int trips = 0;
again:
    { Guard guard{count}; if (++trips < 2) goto again; }
    EXPECT(3, count);
}
