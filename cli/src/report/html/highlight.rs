//! Colours comments, literals and keywords.

use std::ops::Range;

use gpulint_engine::{LexemeKind, lexemes};
use maud::{Markup, html};

use crate::output::printable;

const BUILT_INS: [&str; 5] = ["threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"];
/// Generated code can have lines of megabytes.
const LONGEST_LINE: usize = 400;

pub struct Highlighter<'a> {
    text: &'a str,
    /// In order, each with its class in the style sheet.
    coloured: Vec<(Range<usize>, &'static str)>,
}

impl<'a> Highlighter<'a> {
    /// Colours the `shown` part of a text.
    pub fn new(text: &'a str, shown: Range<usize>) -> Self {
        let coloured = lexemes(&text[shown.clone()]).filter_map(|lexeme| {
            let range = shown.start + lexeme.range.start..shown.start + lexeme.range.end;
            let word = &text[range.clone()];
            let class = match lexeme.kind {
                LexemeKind::Comment => "comment",
                LexemeKind::Quoted | LexemeKind::Number => "literal",
                _ if word.starts_with("__") || BUILT_INS.contains(&word) => "builtin",
                LexemeKind::Keyword => "keyword",
                _ if text[..range.start].ends_with('#') || word == "#" => "keyword",
                _ => return None,
            };
            Some((range, class))
        });
        Self { text, coloured: coloured.collect() }
    }

    /// Code that stands alone on one line.
    pub fn snippet(code: &str) -> Markup {
        Highlighter::new(code, 0..code.len()).line(0..code.len())
    }

    pub fn line(&self, line: Range<usize>) -> Markup {
        let end = self.text.floor_char_boundary(line.end.min(line.start + LONGEST_LINE));
        let first = self.coloured.partition_point(|(range, _)| range.end <= line.start);
        let (mut parts, mut done) = (Vec::new(), line.start);
        for (range, class) in self.coloured[first..].iter().take_while(|it| it.0.start < end) {
            let (from, to) = (range.start.max(done), range.end.min(end));
            parts.push((done..from, *class, from..to));
            done = to;
        }
        html! {
            @for (plain, class, coloured) in parts {
                (printable(&self.text[plain])) span.(class) { (printable(&self.text[coloured])) }
            }
            (printable(&self.text[done..end]))
            @if end < line.end { "…" }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_runs_across_lines_and_markup_stays_text() {
        let highlighter = Highlighter::new("if (é<2) /* <b>\n*/ x", 0..21);
        assert_eq!(
            highlighter.line(0..16).into_string(),
            concat!(
                r#"<span class="keyword">if</span> (é&lt;<span class="literal">2</span>) "#,
                r#"<span class="comment">/* &lt;b&gt;</span>"#,
            )
        );
        assert_eq!(highlighter.line(17..21).into_string(), r#"<span class="comment">*/</span> x"#);
    }
}
