//! `__cplusplus` and the feature tests that go with each C++ standard.

/// What each standard adds or raises, with GCC's values, by the last two digits of its year.
const STANDARDS: [(u8, &str); 7] = [
    (0, "__cplusplus=199711L"),
    (
        11,
        "__cplusplus=201103L __cpp_constexpr=200704L __cpp_lambdas=200907L \
         __cpp_rvalue_references=200610L __cpp_static_assert=200410L \
         __cpp_variadic_templates=200704L",
    ),
    (
        14,
        "__cplusplus=201402L __cpp_constexpr=201304L __cpp_generic_lambdas=201304L \
         __cpp_variable_templates=201304L",
    ),
    (
        17,
        "__cplusplus=201703L __cpp_constexpr=201603L __cpp_static_assert=201411L \
         __cpp_if_constexpr=201606L __cpp_fold_expressions=201603L \
         __cpp_inline_variables=201606L __cpp_structured_bindings=201606L",
    ),
    (
        20,
        "__cplusplus=202002L __cpp_constexpr=202002L __cpp_generic_lambdas=201707L \
         __cpp_concepts=202002L __cpp_consteval=201811L",
    ),
    (23, "__cplusplus=202302L __cpp_constexpr=202110L"),
    (26, "__cplusplus=202400L"),
];

/// A later definition replaces an earlier one.
pub(super) fn macros(year: u8) -> impl Iterator<Item = String> {
    let included = STANDARDS.iter().filter(move |(since, _)| *since <= year % 98);
    included.flat_map(|(_, macros)| macros.split(' ')).map(str::to_owned)
}
