//! One normal form for the name of an instance, whether the front end, a demangler or Nsight Compute
//! spelled it.
//!
//! `const ns::(anonymous namespace)::Tile<(int)4u>` and `ns::Tile<4> const` come out equal. The form
//! keeps neither the types of values, nor the parameters of functions, nor which of a function's
//! lambdas is meant.

use std::borrow::Cow;

use gpulint_ir::Name;

/// The libraries whose declarations the front end has from its prelude, without their inline
/// namespaces.
const LIBRARIES: [&str; 5] = ["std", "cuda", "thrust", "cub", "cooperative_groups"];

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Spelling(Vec<String>);

impl Spelling {
    /// `None` if a part of it is not known.
    pub fn of(name: &str, arguments: &[Name], inline_namespaces: &[Name]) -> Option<Self> {
        let text = format!("{name}<{}>", arguments.join(", "));
        let words = normalize(&tokens(&text), inline_namespaces);
        words.iter().all(|word| word != "?").then_some(Self(words))
    }

    pub fn without_namespaces(&self) -> Self {
        let mut words: Vec<String> = Vec::new();
        for word in &self.0 {
            if word != "::" || words.pop_if(|scope| is_word(scope)).is_none() {
                words.push(word.clone());
            }
        }
        Self(words)
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || "_$".contains(character)
}

fn is_word(token: &str) -> bool {
    token.starts_with(is_word_character)
}

fn is_number(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_digit())
}

/// Words, `::` and single characters. A `(` after a space stays apart as `" ("`: it belongs to a
/// type, where the other starts the parameters of a named function.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match text.find(|next| !is_word_character(next)).unwrap_or(text.len()) {
            0 if text.starts_with("::") || text.starts_with(" (") => 2,
            0 => first.len_utf8(),
            word => word,
        };
        let (token, rest) = text.split_at(length);
        tokens.extend((token != " ").then_some(token));
        text = rest;
    }
    tokens
}

fn nesting(token: &str) -> i32 {
    match token {
        "(" | " (" | "<" | "[" | "{" => 1,
        ")" | ">" | "]" | "}" => -1,
        _ => 0,
    }
}

/// Splits off the brackets that `tokens` start with.
fn split_group<'a, 't>(tokens: &'a [&'t str]) -> (&'a [&'t str], &'a [&'t str]) {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += nesting(token);
        depth <= 0
    });
    tokens.split_at(last.map_or(tokens.len(), |last| last + 1))
}

/// What follows a leading part of `tokens` that the normal form leaves out.
fn after_omitted<'a, 't>(
    tokens: &'a [&'t str],
    previous: &str,
    inline_namespaces: &[Name],
) -> Option<&'a [&'t str]> {
    let starts_argument = ["<", ","].contains(&previous);
    let is_unseen = |scope: &str| {
        let is_version = scope.starts_with('_') || !scope.contains(char::is_lowercase);
        ["_INTERNAL_", "_GLOBAL__N"].iter().any(|start| scope.starts_with(start))
            || inline_namespaces.iter().any(|name| **name == *scope)
            || is_version && LIBRARIES.contains(&previous)
    };
    match tokens {
        ["(" | " (", "anonymous", "namespace", ")", "::", rest @ ..]
        | ["<", "unnamed", ">", "::", rest @ ..] => Some(rest),
        ["cuda", "::", "std", ..] => Some(&tokens[2..]),
        [scope, "::", rest @ ..] if is_unseen(scope) => Some(rest),
        // The address of a function, and the commas of an empty pack.
        ["&" | ",", rest @ ..] if starts_argument => Some(rest),
        [",", ">", ..] => Some(&tokens[1..]),
        ["void", next, ..] if is_word(next) && !["const", "volatile"].contains(next) => {
            Some(&tokens[1..])
        }
        ["(" | " (", ..] => match split_group(tokens).1 {
            value @ [first, ..] if is_number(first) || *first == "-" => Some(value),
            _ if tokens[0] == " (" || previous == ")" => None,
            ["const", rest @ ..] | rest => Some(rest),
        },
        _ => None,
    }
}

fn normal_word(word: &str) -> &str {
    match word {
        "true" => "1",
        "false" | "nullptr" => "0",
        "hip_bfloat16" | "__hip_bfloat16" | "__bf16" => "__nv_bfloat16",
        "__hip_bfloat162" => "__nv_bfloat162",
        "_Float16" => "__half",
        _ if word.starts_with("$_") => "lambda",
        _ if is_number(word) => word.trim_end_matches(['u', 'U', 'l', 'L']),
        _ => word,
    }
}

/// `uchar4` for the arguments of `HIP_vector_type<unsigned char, 4u>`.
fn vector_name(arguments: &[&str]) -> String {
    let words = arguments.iter().filter(|token| is_word(token));
    words.map(|&word| if word == "unsigned" { "u" } else { normal_word(word) }).collect()
}

fn normalize(mut tokens: &[&str], inline_namespaces: &[Name]) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    // For each open bracket, where the qualifiers of its current item go.
    let mut item_starts = vec![0];
    while let Some(&token) = tokens.first() {
        let previous = words.iter().rfind(|word| *word != "::").map_or("", String::as_str);
        if let Some(rest) = after_omitted(tokens, previous, inline_namespaces) {
            tokens = rest;
            continue;
        }
        let (word, rest): (Cow<'_, str>, _) = match tokens {
            ["{" | "[", "lambda", ..] => ("lambda".into(), split_group(tokens).1),
            ["HIP_vector_type", rest @ ..] => {
                let (arguments, rest) = split_group(rest);
                (vector_name(arguments).into(), rest)
            }
            _ => (normal_word(token.trim_start()).into(), &tokens[1..]),
        };
        tokens = rest;
        let is_of_pointer = words.iter().rfind(|word| *word != "const").is_some_and(|it| it == "*");
        if let ("const" | "volatile", false, Some(start)) =
            (&*word, is_of_pointer, item_starts.last_mut())
        {
            words.insert(*start, word.into_owned());
            *start += 1;
            continue;
        }
        if word == "," || nesting(&word) < 0 {
            item_starts.pop();
        }
        if word == "," || nesting(&word) > 0 {
            item_starts.push(words.len() + 1);
        }
        words.push(word.into_owned());
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelling(argument: &str) -> Option<Spelling> {
        Spelling::of("k", &[argument.into()], &["v1".into()])
    }

    #[test]
    fn spellings_of_one_argument_agree() {
        for (ours, theirs) in [
            ("1", "true"),
            ("-4", "(ns::Mode)-4"),
            ("Pair<4, 1>", "Pair<(unsigned long)4ul, (bool)1>"),
            ("Pair<float const* const>", "Pair<const float *const>"),
            ("Box<int> const volatile", "const volatile Box<int>"),
            ("ns::In", "ns::v1::(anonymous namespace)::In"),
            ("In", "<unnamed>::In"),
            ("std::plus<void>", "cuda::std::__4::plus<void>"),
            ("List<int>", "List<int, >"),
            ("op<int>()", "&_INTERNAL_1_a_cu::op<int>(int)"),
            ("S::m()::{lambda}", "S::m(int*) const::{lambda(int)#2}"),
            ("run<int>()::{lambda}", "void run<int>(T1 *)::[lambda(int) (instance 1)]"),
            ("uchar4", "HIP_vector_type<unsigned char, 4u>"),
        ] {
            assert!(spelling(ours).is_some());
            assert_eq!(spelling(ours), spelling(theirs));
        }
    }

    #[test]
    fn other_arguments_differ() {
        for (ours, theirs) in [
            ("1", "-1"),
            ("long", "long long"),
            ("Tile<1, 32>", "Tile<32, 1>"),
            ("Tile<1>::Row", "Tile<2>::Row"),
            ("a::Tile", "b::Tile"),
            ("Tile", "v2::Tile"),
            ("float const*", "float* const"),
            ("int (*)(float)", "int (*)(double)"),
            ("run<int>()::{lambda}", "run<float>(float*)::{lambda(int)#1}"),
        ] {
            assert_ne!(spelling(ours), spelling(theirs));
        }
        assert_eq!(spelling("Tile<?>"), None);
    }
}
