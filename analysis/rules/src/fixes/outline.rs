//! The brackets, directives and statements of a whole file, under every `#if`.
//!
//! It is made once for each version of a file, so that a fix costs no pass over the text.

use std::ops::Range;

use gpulint_syntax::{Lexeme, LexemeKind, lexemes};

use super::scan;

/// Types of template parameters that leave the types in a template's code as they are.
const VALUE_TYPES: [&str; 6] = ["int", "unsigned", "bool", "size_t", "uint32_t", "long"];

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The text, with comments and literals blanked.
    pub code: String,
    /// With their continuation lines.
    directives: Vec<Range<usize>>,
    /// Those outside directives, in the order in which they open.
    brackets: Vec<Bracket>,
    /// Each offset from which another statement holds the text, with that statement's start.
    statements: Vec<(usize, Option<usize>)>,
}

#[derive(Clone, Debug)]
struct Bracket {
    inside: Range<usize>,
    parent: Option<usize>,
}

/// A pair of braces that is open.
#[derive(Clone, Copy, Default)]
struct Level {
    statement: Option<usize>,
    parentheses: u32,
    is_initializer: bool,
    /// The `do` loops of the statement whose `while` is still to come.
    open_loops: u32,
}

impl Outline {
    pub fn new(text: &str) -> Self {
        let mut code = text.to_owned();
        let mut tokens: Vec<Lexeme> = lexemes(text).collect();
        for Lexeme { range, kind, .. } in &tokens {
            if matches!(kind, LexemeKind::Comment | LexemeKind::Quoted) {
                code.replace_range(range.clone(), &" ".repeat(range.len()));
            }
        }
        tokens.retain(|token| token.kind != LexemeKind::Comment);
        let mut outline = Self::default();
        let (mut open, mut outer, mut level) = (None, Vec::new(), Level::default());
        let mut tokens = tokens.into_iter().peekable();
        while let Some(Lexeme { range: Range { start, end: mut at }, .. }) = tokens.next() {
            let byte = text.as_bytes()[start];
            if byte == b'#' {
                while let Some(next) = tokens.next_if(|next| !next.starts_line) {
                    at = next.range.end;
                }
                outline.directives.push(start..at);
                if parts(&code[start..at]).0 != "pragma" {
                    continue;
                }
            }
            if !level.is_initializer {
                level.statement.get_or_insert(start);
            }
            if outline.statements.last().is_none_or(|last| last.1 != level.statement) {
                outline.statements.push((start, level.statement));
            }
            match byte {
                b'(' | b'[' | b'{' => {
                    outline.brackets.push(Bracket { inside: at..code.len(), parent: open });
                    open = Some(outline.brackets.len() - 1);
                }
                b')' | b']' | b'}' if let Some(index) = open => {
                    outline.brackets[index].inside.end = start;
                    open = outline.brackets[index].parent;
                }
                _ => {}
            }
            level.read(&mut outer, &code, start);
        }
        Self { code, ..outline }
    }

    /// The start of the statement of a braced block that holds `offset`, with its `#pragma` lines.
    pub fn statement_start(&self, offset: usize) -> Option<usize> {
        let earlier = self.statements.partition_point(|&(from, _)| from <= offset);
        let start = self.statements[..earlier].last()?.1?;
        let is_label =
            ["case", "default"].iter().any(|word| starts_with_word(&self.code[start..], word));
        (!is_label).then_some(start)
    }

    /// The inside of each pair of brackets around `offset`, innermost first, with its opening bracket.
    pub fn around(&self, offset: usize) -> impl Iterator<Item = (u8, Range<usize>)> {
        let last = self.brackets.partition_point(|each| each.inside.start <= offset).checked_sub(1);
        std::iter::successors(last, |&index| self.brackets[index].parent)
            .map(|index| self.brackets[index].inside.clone())
            .filter(move |inside| offset <= inside.end)
            .map(|inside| (self.code.as_bytes()[inside.start - 1], inside))
    }

    /// The inside of each pair of braces around `offset`, innermost first.
    pub fn blocks(&self, offset: usize) -> impl Iterator<Item = Range<usize>> {
        self.around(offset).filter(|(bracket, _)| *bracket == b'{').map(|(_, inside)| inside)
    }

    /// The text from the last `;` or brace up to `offset`.
    pub fn head(&self, offset: usize) -> &str {
        self.code[..offset].rsplit([';', '{', '}']).next().unwrap_or_default()
    }

    /// The body of the outermost function around `offset`.
    pub fn function_body(&self, offset: usize) -> Option<Range<usize>> {
        self.blocks(offset).filter(|block| self.head(block.start - 1).contains(')')).last()
    }

    /// Whether the types at `offset` may depend on template arguments.
    pub fn is_generic(&self, offset: usize) -> bool {
        self.blocks(offset).any(|block| {
            let head = self.head(block.start - 1);
            let picks_types = ["conditional", "typename", "decltype"].iter().any(|word| {
                head.contains("template")
                    && self.code[block.start - 1 - head.len()..offset].contains(word)
            });
            let takes_types = |keyword: Range<usize>| {
                let list = head[keyword.end..].trim_start().trim_start_matches('<');
                let is_value = |parameter: &str| {
                    VALUE_TYPES.iter().any(|ty| starts_with_word(parameter.trim_start(), ty))
                };
                !list.split('>').next().unwrap_or(list).split(',').all(is_value)
            };
            picks_types
                || scan::occurrences(head, "template").any(takes_types)
                || scan::occurrences(head, "auto").any(|word| head[..word.start].contains('('))
        })
    }

    /// The name, the rest and the range of each directive that starts in `range`.
    pub fn directives(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = (&str, &str, Range<usize>)> {
        let first = self.directives.partition_point(|each| each.start < range.start);
        self.directives[first..].iter().take_while(move |each| each.start < range.end).map(|each| {
            let (name, rest) = parts(&self.code[each.clone()]);
            (name, rest, each.clone())
        })
    }

    /// Whether another build may compile other code in `range`.
    pub fn has_conditional(&self, range: Range<usize>) -> bool {
        self.directives(range).any(|(name, ..)| name.starts_with("if") || name.starts_with("el"))
    }

    /// The text of each outermost `#if` group, where an include guard is none.
    pub fn conditionals(&self) -> Vec<Range<usize>> {
        let mut directives = self.directives(0..self.code.len()).peekable();
        // The start of each open group; `None` for a guard.
        let (mut groups, mut open) = (Vec::new(), Vec::<Option<usize>>::new());
        while let Some((name, rest, range)) = directives.next() {
            if name.starts_with("if") {
                let is_guard = directives.peek().is_some_and(|(next, defined, _)| {
                    let flag = defined.strip_suffix(" 1").unwrap_or(defined).trim();
                    *next == "define" && scan::occurrences(rest, flag).next().is_some()
                });
                open.push((!is_guard).then_some(range.end));
            } else if name == "endif"
                && let Some(start) = open.pop().flatten()
                && open.iter().all(Option::is_none)
            {
                groups.push(start..range.start);
            }
        }
        groups
    }
}

impl Level {
    /// Moves past the token at `at`.
    fn read(&mut self, outer: &mut Vec<Self>, code: &str, at: usize) {
        let mut ends = false;
        match code.as_bytes()[at] {
            b'(' => self.parentheses += 1,
            b')' => self.parentheses = self.parentheses.saturating_sub(1),
            b'{' => {
                let head = code[..at].trim_end();
                let is_block = !head
                    .ends_with(|last| scan::is_word_character(last) || "=,(>]".contains(last))
                    || ["else", "do", "const"].iter().any(|word| head.ends_with(word));
                let is_initializer = self.is_initializer && !head.ends_with(')') || !is_block;
                let statement = self.statement.filter(|_| is_initializer);
                outer.push(std::mem::replace(
                    self,
                    Self { statement, is_initializer, ..Self::default() },
                ));
            }
            b'}' => {
                ends = !self.is_initializer;
                *self = outer.pop().unwrap_or_default();
            }
            b';' => ends = !self.is_initializer,
            b'd' if starts_with_word(&code[at..], "do") => self.open_loops += 1,
            _ => {}
        }
        if !ends || self.parentheses > 0 {
            return;
        }
        let next = code[at + 1..].trim_start();
        if self.open_loops > 0 && starts_with_word(next, "while") {
            self.open_loops -= 1;
        } else if !starts_with_word(next, "else") {
            self.statement = None;
        }
    }
}

/// A directive's name, and what follows it.
fn parts(directive: &str) -> (&str, &str) {
    let text = directive[1..].trim();
    let (name, rest) =
        text.split_at(text.find(|c| !scan::is_word_character(c)).unwrap_or(text.len()));
    (name, rest.trim_start())
}

fn starts_with_word(code: &str, word: &str) -> bool {
    code.strip_prefix(word).is_some_and(|rest| !rest.starts_with(scan::is_word_character))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statement_at_x(code: &str) -> Option<&str> {
        Some(&code[Outline::new(code).statement_start(code.find('X')?)?..])
    }

    #[test]
    fn a_statement_starts_with_the_heads_that_lead_to_it() {
        assert_eq!(statement_at_x("f() { a; for (i; X; k)"), Some("for (i; X; k)"));
        assert_eq!(statement_at_x("f() { if (a) { b; } else X"), Some("if (a) { b; } else X"));
        assert_eq!(statement_at_x("f() { if (a) { b; } else { X"), Some("X"));
        assert_eq!(statement_at_x("f() { { a; } T b = {{1}, {X"), Some("T b = {{1}, {X"));
        assert_eq!(statement_at_x("f() { switch (a) { case 1: X"), None);
        assert_eq!(statement_at_x("f() { do { a; } while (X"), Some("do { a; } while (X"));
        assert_eq!(statement_at_x("f() { do a; while (b); while (X"), Some("while (X"));
        assert_eq!(statement_at_x("namespace n { struct s {}; f() { a; X"), Some("X"));
    }

    #[test]
    fn only_a_pragma_belongs_to_the_statement() {
        assert_eq!(statement_at_x("f() {\n#pragma unroll\nfor (X"), Some("#pragma unroll\nfor (X"));
        assert_eq!(statement_at_x("f() {\n#define A {\\\n(\nX"), Some("X"));
    }

    #[test]
    fn code_is_generic_under_a_parameter_that_may_be_a_type() {
        let is_generic = |code: &str| Outline::new(code).is_generic(code.find('X').unwrap());
        assert!(is_generic("template <int N, class T> struct S { void f() { X } };"));
        assert!(is_generic("void f() { g([](auto a) { X }); }"));
        assert!(!is_generic("template <class T> void g() {} template <int N> auto f() { X }"));
    }

    #[test]
    fn an_include_guard_is_no_condition() {
        let code = "#ifndef A_H\n#define A_H\n#if B\nb\n#ifdef C\n#endif\n#endif\n#endif\n";
        let groups = Outline::new(code).conditionals();
        let groups: Vec<&str> = groups.into_iter().map(|group| code[group].trim()).collect();
        assert_eq!(groups, ["b\n#ifdef C\n#endif"]);
    }
}
