//! Colours comments, literals and keywords, a line at a time. It need only be right enough to read.

use maud::{Markup, html};

use crate::output::printable;

const KEYWORDS: &str = "alignas asm auto bool break case char class const constexpr continue \
    decltype default do double else enum extern false float for goto half if inline int long \
    namespace nullptr reinterpret_cast return short signed size_t sizeof static static_cast struct \
    switch template true typedef typename union unsigned using void volatile while";
const BUILT_INS: [&str; 5] = ["threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"];
/// Generated code can have lines of megabytes.
const LONGEST_LINE: usize = 400;

#[derive(Default)]
pub struct Highlighter {
    is_in_comment: bool,
}

impl Highlighter {
    pub fn line(&mut self, line: &str) -> Markup {
        let shown = &line[..line.floor_char_boundary(LONGEST_LINE)];
        let text = printable(shown);
        let mut rest = &*text;
        let mut tokens = Vec::new();
        while !rest.is_empty() {
            let (length, class) = self.token(rest);
            let (token, after) = rest.split_at(length);
            tokens.push((token, class));
            rest = after;
        }
        html! {
            @for (token, class) in tokens {
                @if let Some(class) = class { span.(class) { (token) } } @else { (token) }
            }
            @if shown.len() < line.len() { "…" }
        }
    }

    /// The length of the first token of some text, and its class in the style sheet.
    fn token(&mut self, text: &str) -> (usize, Option<&'static str>) {
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        let until = |stop: &dyn Fn(char) -> bool| {
            let after_first = text.char_indices().skip(1).find(|&(_, character)| stop(character));
            after_first.map_or(text.len(), |(offset, _)| offset)
        };
        if self.is_in_comment || text.starts_with("/*") {
            let end = text.find("*/");
            self.is_in_comment = end.is_none();
            return (end.map_or(text.len(), |end| end + 2), Some("comment"));
        }
        match text.chars().next() {
            Some('/') if text.starts_with("//") => (text.len(), Some("comment")),
            Some('"') => {
                let mut quotes = text.match_indices('"').skip(1).map(|(offset, _)| offset);
                let end = quotes.find(|&offset| !text[..offset].ends_with('\\'));
                (end.map_or(text.len(), |end| end + 1), Some("literal"))
            }
            Some('0'..='9') => (until(&|next| !is_word(next) && next != '.'), Some("literal")),
            Some(first) if is_word(first) || first == '#' => {
                let word = &text[..until(&|next| !is_word(next))];
                let class = if word.starts_with("__") || BUILT_INS.contains(&word) {
                    Some("builtin")
                } else {
                    (first == '#' || KEYWORDS.split(' ').any(|it| it == word)).then_some("keyword")
                };
                (word.len(), class)
            }
            _ => (until(&|next| is_word(next) || "/\"#".contains(next)), None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_runs_across_lines_and_markup_stays_text() {
        let mut highlighter = Highlighter::default();
        assert_eq!(
            highlighter.line("if (é<2) /* <b>").into_string(),
            concat!(
                r#"<span class="keyword">if</span> (é&lt;<span class="literal">2</span>) "#,
                r#"<span class="comment">/* &lt;b&gt;</span>"#,
            )
        );
        assert_eq!(highlighter.line("*/ x").into_string(), r#"<span class="comment">*/</span> x"#);
    }
}
