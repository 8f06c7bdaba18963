//! The names that an item itself shows to be values or types, which stands in for name lookup.

use rustc_hash::FxHashSet;

use super::Outline;
use crate::Symbol;
use crate::token::Kind;

/// How far before a name its `typedef` is looked for.
const TYPEDEF_TOKENS: usize = 32;

#[derive(Default)]
pub(super) struct Uses {
    values: FxHashSet<Symbol>,
    types: FxHashSet<Symbol>,
}

impl Outline<'_> {
    pub fn is_value(&self, name: Symbol) -> bool {
        self.uses().values.contains(&name)
    }

    /// Whether the name is a standard integer type, or the item uses it as a type and never as a value.
    pub fn is_type(&self, name: Symbol) -> bool {
        let is_standard = name.strip_suffix("_t").is_some_and(|stem| {
            let stem = stem.trim_end_matches(|digit: char| digit.is_ascii_digit());
            matches!(stem, "int" | "uint" | "size" | "ptrdiff" | "intptr" | "uintptr")
        });
        is_standard || self.uses().types.contains(&name) && !self.is_value(name)
    }

    fn uses(&self) -> &Uses {
        self.uses.get_or_init(|| self.find_uses())
    }

    fn find_uses(&self) -> Uses {
        let mut uses = Uses::default();
        for (index, token) in self.tokens.iter().enumerate() {
            if token.kind != Kind::Identifier {
                continue;
            }
            let names = match (self.kind(index.wrapping_sub(1)), self.kind(index + 1)) {
                (Kind::Dot | Kind::Arrow, _) | (_, Kind::Scope) => continue,
                (Kind::Typename | Kind::ClassKey | Kind::Enum, _)
                | (Kind::Using, Kind::Assign)
                | (_, Kind::Identifier) => &mut uses.types,
                (_, Kind::OpenParen | Kind::Less) => continue,
                _ if self.ends_typedef(index) => &mut uses.types,
                (Kind::Builtin | Kind::Auto | Kind::Identifier | Kind::Restrict, _)
                | (_, Kind::Assign | Kind::CompoundAssign | Kind::Step | Kind::Dot | Kind::Arrow)
                | (_, Kind::Sign | Kind::Binary | Kind::ShiftLeft | Kind::Question) => {
                    &mut uses.values
                }
                _ => continue,
            };
            names.insert(token.text);
        }
        uses
    }

    fn ends_typedef(&self, name: usize) -> bool {
        let before = self.tokens[..name].iter().rev().take(TYPEDEF_TOKENS).map(|token| token.kind);
        self.kind(name + 1) == Kind::Semicolon
            && before.take_while(|&kind| kind != Kind::Semicolon).any(|kind| kind == Kind::Typedef)
    }
}
