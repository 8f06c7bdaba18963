//! Finds the compiled kernel that a source instance became.
//!
//! The front end does not mangle names, and spells types as the user does. So template arguments
//! are compared loosely, and a symbol is taken only if it is the one best fit.

use gpulint_ir::{Name, Span};
use gpulint_ptx::Demangled;
use gpulint_rules::{Instance, Kernel};

pub(super) struct Symbol {
    pub name: Demangled,
    /// Where it is defined, if its code has lines.
    pub span: Option<Span>,
}

impl Symbol {
    pub fn is_of(&self, kernel: &Kernel) -> bool {
        let Span { file, start, end } = &kernel.definition;
        let is_inside =
            |span: &Span| span.file == *file && (start.line..=end.line).contains(&span.start.line);
        self.name.name == kernel.name && self.span.as_ref().is_none_or(is_inside)
    }

    fn likeness(&self, instance: &Instance) -> Option<(bool, usize)> {
        let in_same_scope = self.name.qualified_name == instance.kernel.qualified_name;
        let arguments = self
            .is_of(&instance.kernel)
            .then(|| likeness(&instance.template_arguments, &self.name.template_arguments))?;
        Some((in_same_scope, arguments?))
    }
}

/// How much of two lists of template arguments agrees, or `None` if something cannot.
pub(super) fn likeness(ours: &[Name], theirs: &[Name]) -> Option<usize> {
    if ours.is_empty() != theirs.is_empty() {
        return None;
    }
    let mut agreeing = 0;
    for (ours, theirs) in ours.iter().map(words).zip(theirs.iter().map(words)) {
        let common = ours.iter().filter(|word| theirs.contains(word)).count();
        match ours == theirs {
            true => agreeing += 2 * common + 1,
            false if ours.iter().chain(&theirs).all(|word| is_plain(word)) => return None,
            false => agreeing += common,
        }
    }
    Some(agreeing)
}

/// The index of an instance's symbol.
pub(super) fn find(instance: &Instance, symbols: &[Symbol]) -> Option<usize> {
    let fits = symbols
        .iter()
        .enumerate()
        .filter_map(|(index, symbol)| Some((symbol.likeness(instance)?, index)));
    let mut fits: Vec<_> = fits.collect();
    fits.sort();
    match fits[..] {
        [.., (second, _), (best, _)] if second == best => None,
        _ => fits.last().map(|&(_, index)| index),
    }
}

/// The identifiers and numbers of an argument, without casts, scopes and suffixes.
fn words(argument: &Name) -> Vec<String> {
    let value =
        argument.strip_prefix('(').and_then(|cast| cast.rsplit_once(')')).map(|(_, value)| value);
    let text = value.filter(|value| value.parse::<i128>().is_ok()).unwrap_or(argument);
    let parts = text.split(|c: char| !c.is_alphanumeric() && !"_:-".contains(c));
    let words = parts.filter_map(|part| part.rsplit(':').next()).filter(|word| !word.is_empty());
    let mut words: Vec<_> = words
        .map(|word| match word {
            "true" => "1",
            "false" => "0",
            _ if word.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
                word.trim_end_matches(['u', 'U', 'l', 'L'])
            }
            _ => word.trim_start_matches('_').trim_start_matches("nv_"),
        })
        .map(str::to_owned)
        .collect();
    // `unsigned` is `unsigned int`, and both long types have 64 bits.
    if words.iter().any(|word| ["unsigned", "long", "short"].contains(&word.as_str())) {
        words.retain(|word| word != "int");
        words.dedup_by(|a, b| a == b && a == "long");
    }
    words.retain(|word| word != "const" && word != "signed");
    words
}

/// Whether both sides are sure to spell it alike.
fn is_plain(word: &str) -> bool {
    const SCALARS: [&str; 10] =
        ["bool", "char", "short", "int", "long", "unsigned", "float", "double", "half", "bfloat16"];
    let without_lanes = word.trim_end_matches(['2', '3', '4']);
    SCALARS.contains(&without_lanes) || word.parse::<i128>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_argument_agree() {
        for (ours, theirs) in [
            ("true", "1"),
            ("4", "4u"),
            ("2", "(ns::Mode)2"),
            ("half", "__half"),
            ("unsigned", "unsigned int"),
            ("Pair<const float>", "ns::Pair<float const>"),
        ] {
            assert_eq!(words(&ours.into()), words(&theirs.into()));
        }
        assert_ne!(words(&"-1".into()), words(&"1".into()));
    }
}
