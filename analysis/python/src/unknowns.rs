//! Turns the unknown parts of a string into C++ that claims nothing about them.
//!
//! In an expression, a type or a name, a part becomes an identifier that nothing declares. In the place of
//! statements it becomes a *gap*, which may do anything. So does an `#if` that an unknown part decides.

use std::ops::Range;

use gpulint_syntax::{Lexeme, LexemeKind, lexemes};
use rustc_hash::FxHashSet;

use crate::text::Text;

const DECLARATION_STARTS: [&str; 5] = ["extern", "__global__", "__device__", "template", "static"];

/// What a bracket holds.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Declarations,
    Statements,
    Expression,
}

struct Rewriter<'a> {
    text: &'a Text,
    spelled: &'a str,
    file: &'a str,
    tokens: &'a [Lexeme],
    output: Text,
    /// The bytes of `text` that `output` covers.
    done: usize,
    gaps: Vec<Range<usize>>,
    levels: Vec<Level>,
    /// The last token outside directives.
    previous: &'a str,
    /// The words of the function so far.
    words: FxHashSet<&'a str>,
    known_macros: FxHashSet<&'a str>,
    unknown_macros: FxHashSet<&'a str>,
    /// Whether code that is not seen may have defined any macro.
    has_unseen_macros: bool,
}

/// The text without unknown parts, and where in `file` its gaps are.
pub(crate) fn rewrite(
    text: &Text,
    file: &str,
    has_unseen_macros: bool,
) -> Option<(Text, Vec<Range<usize>>)> {
    let spelled = text.spelled()?;
    let tokens: Vec<_> = lexemes(&spelled).filter(|it| it.kind != LexemeKind::Comment).collect();
    let mut rewriter = Rewriter {
        text,
        spelled: &spelled,
        file,
        tokens: &tokens,
        output: Text::default(),
        done: 0,
        gaps: Vec::new(),
        levels: Vec::new(),
        previous: ";",
        words: FxHashSet::default(),
        known_macros: FxHashSet::default(),
        unknown_macros: FxHashSet::default(),
        has_unseen_macros,
    };
    let mut next = 0;
    while next < tokens.len() {
        next = if rewriter.is_directive(next) {
            rewriter.directive(next)
        } else {
            rewriter.code(next)
        };
    }
    rewriter.output.0.extend(&text.0[rewriter.done..]);
    Some((rewriter.output, rewriter.gaps))
}

impl<'a> Rewriter<'a> {
    fn word(&self, token: usize) -> &'a str {
        self.tokens.get(token).and_then(|it| self.spelled.get(it.range.clone())).unwrap_or_default()
    }

    fn is_directive(&self, token: usize) -> bool {
        self.tokens[token].starts_line && self.word(token) == "#"
    }

    fn line_end(&self, token: usize) -> usize {
        token + 1 + self.tokens[token + 1..].iter().take_while(|it| !it.starts_line).count()
    }

    /// Where the first unknown part of a word or a number is written.
    fn unknown_in(&self, token: usize) -> Option<Range<usize>> {
        let token = self.tokens.get(token).filter(|it| it.kind != LexemeKind::Quoted)?;
        self.text.0[token.range.clone()].iter().find(|byte| byte.is_unknown()).map(|byte| byte.at())
    }

    /// `formatted_size` for `{size}`.
    fn name_of(&self, at: &Range<usize>) -> String {
        let written = self.file.get(at.clone()).unwrap_or_default();
        let words = written.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let word = words.take(4).find(|word| !word.is_empty());
        format!("formatted_{}", word.unwrap_or("text"))
    }

    fn replace(&mut self, bytes: Range<usize>, code: &str, at: &Range<usize>) {
        if let Some(kept) = self.text.0.get(self.done..bytes.start) {
            self.output.0.extend(kept);
            self.output.push_derived(code, at);
            self.done = bytes.end;
        }
    }

    /// Renames the unknown parts of a token. One in a number, as in `{n}.0f`, takes the whole number.
    fn rename(&mut self, token: usize) {
        let Some(at) = self.unknown_in(token) else { return };
        let mut bytes = self.tokens[token].range.clone();
        let fraction = self
            .tokens
            .get(token + 1)
            .filter(|next| next.range.start == bytes.end && next.kind == LexemeKind::Number);
        if fraction.is_some() || self.tokens[token].kind == LexemeKind::Number {
            bytes.end = fraction.map_or(bytes.end, |it| it.range.end);
            return self.replace(bytes, &self.name_of(&at), &at);
        }
        for byte in bytes.filter(|&byte| self.text.0[byte].is_unknown()) {
            let at = self.text.0[byte].at();
            self.replace(byte..byte + 1, &self.name_of(&at), &at);
        }
    }

    fn level(&self) -> Level {
        self.levels.last().copied().unwrap_or(Level::Declarations)
    }

    /// Puts unknown code in the place of some tokens.
    fn leave_out(&mut self, tokens: Range<usize>, at: Range<usize>) {
        let bytes = self.tokens[tokens.start].range.start..self.tokens[tokens.end - 1].range.end;
        let name = self.name_of(&at);
        let code = match self.level() {
            Level::Declarations => format!("{name} {name}_{};", tokens.start),
            Level::Statements => format!("{name}();"),
            Level::Expression => name,
        };
        self.replace(bytes, &code, &at);
        self.gaps.extend((self.level() != Level::Declarations).then_some(at));
        self.previous = ";";
    }

    /// Returns the next token to read, as `directive` does.
    fn code(&mut self, token: usize) -> usize {
        let word = self.word(token);
        let bytes = self.tokens[token].range.clone();
        // `header + "__global__ void f()"`: the unknown text ends where the declaration starts.
        if self.level() == Level::Declarations
            && matches!(self.previous, ";" | "{" | "}")
            && self.text.0[bytes.start].is_unknown()
            && DECLARATION_STARTS.contains(&&word[1..])
        {
            self.replace(bytes.start..bytes.start + 1, " ", &self.text.0[bytes.start].at());
            self.has_unseen_macros = true;
            self.previous = &word[1..];
            return token + 1;
        }
        if let Some(at) = self.unknown_in(token).filter(|_| self.stands_for_code(token)) {
            self.leave_out(token..token + 1, at);
            self.has_unseen_macros = true;
            return token + 1;
        }
        self.rename(token);
        match (word, self.level(), self.previous) {
            ("(" | "[", ..)
            | ("{", _, "=" | "return")
            | ("{", Level::Expression, "," | "{" | "(") => {
                self.levels.push(Level::Expression);
            }
            ("{", Level::Declarations, ")" | "const" | "noexcept")
            | ("{", Level::Statements | Level::Expression, _) => {
                self.levels.push(Level::Statements)
            }
            ("{", ..) => self.levels.push(Level::Declarations),
            (")" | "]" | "}", ..) => _ = self.levels.pop(),
            _ => _ = self.words.insert(word),
        }
        if word == "}" && self.level() == Level::Declarations {
            self.words.clear();
        }
        self.previous = word;
        token + 1
    }

    /// Whether an unknown token stands where whole statements or declarations do.
    fn stands_for_code(&self, token: usize) -> bool {
        let bytes = &self.text.0[self.tokens[token].range.clone()];
        let starts = matches!(self.previous, ";" | "{" | "}" | "else" | "do")
            || self.previous == ")" && self.level() == Level::Statements;
        let ends = self.tokens.get(token + 1).is_none_or(|next| {
            let word = self.word(token + 1);
            // `{T} x = 0` declares `x`, and `{barrier} x = 0` assigns to one that is known.
            let starts_statement = match next.kind {
                LexemeKind::Keyword => !matches!(word, "const" | "volatile"),
                LexemeKind::Identifier => self.words.contains(word) || self.word(token + 2) == "(",
                _ => false,
            };
            next.starts_line
                || matches!(word, ";" | "}" | "{")
                || self.level() == Level::Statements && starts_statement
        });
        starts
            && self.level() != Level::Expression
            && ends
            && bytes.iter().all(|it| it.is_unknown())
    }

    fn is_unknown_macro(&self, token: usize) -> bool {
        let word = self.word(token);
        let may_be_unseen = self.has_unseen_macros
            && self.tokens[token].kind == LexemeKind::Identifier
            && !word.starts_with("__")
            && word != "defined"
            && !self.known_macros.contains(word);
        self.unknown_in(token).is_some() || self.unknown_macros.contains(word) || may_be_unseen
    }

    fn directive(&mut self, hash: usize) -> usize {
        let end = self.line_end(hash);
        match self.word(hash + 1) {
            "if" | "ifdef" | "ifndef" if let Some(end) = self.leave_out_conditional(hash) => {
                return end;
            }
            "define" => {
                let is_unknown = |token| {
                    self.unknown_in(token).is_some()
                        || self.unknown_macros.contains(self.word(token))
                };
                let (name, is_unknown) = (self.word(hash + 2), (hash + 3..end).any(is_unknown));
                self.unknown_macros.extend(is_unknown.then_some(name));
                self.known_macros.insert(name);
            }
            _ => {}
        }
        (hash..end).for_each(|token| self.rename(token));
        end
    }

    /// Leaves out the conditional that starts here if it is not known which branch holds, and returns its
    /// end. One around whole kernels stays, since it only decides whether they exist.
    fn leave_out_conditional(&mut self, hash: usize) -> Option<usize> {
        const MOST_NESTED: u32 = 64;
        let (mut depth, mut cause, mut defined, mut end) = (0, None, Vec::new(), hash);
        while end < self.tokens.len() && depth < MOST_NESTED && (depth > 0 || end == hash) {
            let line = end..self.line_end(end);
            let name = if self.is_directive(end) { self.word(end + 1) } else { "" };
            depth += u32::from(name.starts_with("if"));
            depth -= u32::from(name == "endif");
            if depth == 1 && (name.starts_with("if") || name.starts_with("elif")) {
                let is_test_of_name = name.ends_with("def");
                let mut tested = (end + 2..line.end)
                    .filter(|&it| !(is_test_of_name && self.known_macros.contains(self.word(it))));
                cause = cause.or(tested.find(|&token| self.is_unknown_macro(token)));
            }
            defined.extend(matches!(name, "define" | "undef").then(|| self.word(end + 2)));
            end = line.end;
        }
        let cause = cause.filter(|_| !(hash..end).any(|token| self.word(token) == "__global__"))?;
        let bytes = &self.text.0[self.tokens[cause].range.clone()];
        let (first, last) = (bytes[0].at(), bytes[bytes.len() - 1].at());
        self.leave_out(hash..end, first.start..last.end.max(first.end));
        self.unknown_macros.extend(defined);
        Some(end)
    }
}
