template <int N> struct Set { static constexpr int bits = N; constexpr explicit operator bool() const { return N; } };
template <int A, int B> constexpr Set<A & B> operator&&(Set<A>, Set<B>) { return {}; }
template <int A, int B> constexpr Set<A | B> operator||(Set<A>, Set<B>) { return {}; }
template <int A> constexpr Set<7 - A> operator!(Set<A>) { return {}; }
template <class... T> constexpr auto in_all(T... sets) { return (sets && ...); }
template <class... T> constexpr auto in_any(T... sets) { return (Set<8>() || ... || sets); }

struct Digits {
    int n;
    constexpr Digits operator&&(Digits next) const { return {10 * n + next.n}; }
    constexpr Digits operator,(int next) const { return {100 * n + next}; }
};
template <int... N> constexpr int from_left = (... && Digits{N}).n;
template <int... N> constexpr int from_right = (Digits{N} && ...).n;

struct Truth { bool holds; constexpr explicit operator bool() const { return holds; } };
template <class... T> constexpr int tried_until_zero(T... values) {
    int tried = 0;
    (void)((++tried, values != 0) && ...);
    return tried;
}
template <class... T> constexpr int tried_until_true(T... values) {
    int tried = 0;
    if ((false || ... || (++tried, Truth{values}))) return tried;
    return 99;
}
template <class... T> constexpr int of_nothing(T... values) { return 10 * (values && ...) + (values || ...); }
constexpr int steps(bool first) {
    int count = 1;
    if (Set<0>() && (++count, Set<1>())) count += 10;
    if (Truth{first} && (count += 100)) count += 1;
    return count;
}

void overloaded() {
    EXPECT(2, (Set<3>() && Set<6>()).bits);
    EXPECT(7, decltype(Set<3>() || Set<6>())::bits);
    EXPECT(5, (Set<1>() && Set<2>()) ? 4 : 5);
    EXPECT(4, !Set<1>() ? 4 : 5);
    EXPECT(4, in_all(Set<7>(), Set<6>(), Set<12>()).bits);
    EXPECT(11, in_any(Set<1>(), Set<2>()).bits);
    EXPECT(123, from_left<1, 2, 3>);
    EXPECT(33, from_right<1, 2, 3>);
    EXPECT(305, (Digits{3}, 5).n);
    EXPECT(5, ((void)Digits{3}, 5));
}

void short_circuits() {
    EXPECT(2, tried_until_zero(4, 0, 5, 0));
    EXPECT(3, tried_until_zero(4, 1, 5));
    EXPECT(2, tried_until_true(false, true, true));
    EXPECT(99, tried_until_true(false, false));
    EXPECT(10, of_nothing());
    EXPECT(2, steps(false));
    EXPECT(103, steps(true));
}
