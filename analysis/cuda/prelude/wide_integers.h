// `__int128`, which no register of the IR holds: a class whose values are not followed.

#define WIDE_ARITHMETIC(op) \
    template <class A, class B> friend __wide_integer operator op(A, B); \
    template <class B> __wide_integer& operator op##=(B b) { *this = *this op b; return *this; }
#define WIDE_COMPARISON(op) template <class A, class B> friend bool operator op(A, B);

template <bool IsSigned> struct alignas(16) __wide_integer {
  unsigned long long low, high;
  __wide_integer() {}
  template <class T> __wide_integer(T);
  operator unsigned long long() const;
  __wide_integer operator-() const;
  __wide_integer operator~() const;
  __wide_integer& operator++() { return *this += 1; }
  __wide_integer& operator--() { return *this -= 1; }
  __wide_integer operator++(int);
  __wide_integer operator--(int);
  WIDE_ARITHMETIC(+) WIDE_ARITHMETIC(-) WIDE_ARITHMETIC(*) WIDE_ARITHMETIC(/) WIDE_ARITHMETIC(%)
  WIDE_ARITHMETIC(&) WIDE_ARITHMETIC(|) WIDE_ARITHMETIC(^) WIDE_ARITHMETIC(<<) WIDE_ARITHMETIC(>>)
  WIDE_COMPARISON(==) WIDE_COMPARISON(!=) WIDE_COMPARISON(<) WIDE_COMPARISON(<=)
  WIDE_COMPARISON(>) WIDE_COMPARISON(>=)
};

typedef __wide_integer<true> __wide_signed, __int128_t;
typedef __wide_integer<false> __wide_unsigned, __uint128_t;
