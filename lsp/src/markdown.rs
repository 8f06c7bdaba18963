//! A Markdown writer in which text stays text: whatever a source file holds, it cannot become a
//! link, an image, HTML or another table cell. The output also reads well where it is not rendered.

#[derive(Default)]
pub(crate) struct Markdown {
    blocks: Vec<String>,
}

impl Markdown {
    /// A line that starts in bold.
    pub fn heading(&mut self, title: &str, rest: &str) {
        self.blocks.push(format!("**{}**{}", inline(title), inline(rest)));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.blocks.push(inline(text));
    }

    /// One item is a paragraph, and none is nothing.
    pub fn list(&mut self, items: &[String]) {
        match items {
            [] => {}
            [only] => self.paragraph(only),
            _ => {
                let items: Vec<_> =
                    items.iter().map(|item| format!("- {}", inline(item))).collect();
                self.blocks.push(items.join("\n"));
            }
        }
    }

    /// The first row is the header, and all are equally long.
    pub fn table(&mut self, rows: &[Vec<String>]) {
        let cell = |text: &String| format!(" {} ", escape(text, true));
        let mut rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(cell).collect()).collect();
        let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len))
            .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0))
            .collect();
        rows.insert(1, widths.iter().map(|width| format!(":{}", "-".repeat(width - 1))).collect());
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}"));
            format!("|{}|", cells.collect::<Vec<_>>().join("|"))
        };
        self.blocks.push(rows.iter().map(line).collect::<Vec<_>>().join("\n"));
    }

    /// A picture in a fixed-width font. It must hold no text of the user's.
    pub fn drawing(&mut self, lines: &[String]) {
        self.blocks.push(format!("```text\n{}\n```", lines.join("\n")));
    }

    pub fn rule(&mut self) {
        if !self.blocks.is_empty() {
            self.blocks.push("---".into());
        }
    }

    pub fn finish(self) -> Option<String> {
        (!self.blocks.is_empty()).then(|| self.blocks.join("\n\n"))
    }
}

fn inline(text: &str) -> String {
    escape(text, false)
}

/// Keeps what lies between pairs of backticks as code, and escapes the rest.
fn escape(text: &str, is_cell: bool) -> String {
    let text = text.replace(char::is_control, " ");
    let parts: Vec<_> = text.split('`').collect();
    let mut escaped = String::new();
    for (index, part) in parts.iter().enumerate() {
        if index % 2 == 1 && !part.trim().is_empty() {
            // Two code spans in a row would read as one fence of two backticks.
            let gap = if escaped.ends_with('`') { " " } else { "" };
            // In a cell, `\|` is a bar even in code, so a backslash before a bar could undo it.
            let code = if is_cell {
                part.replace("\\|", "\\ |").replace('|', "\\|")
            } else {
                (*part).into()
            };
            escaped.push_str(&format!("{gap}`{code}`"));
            continue;
        }
        for (at, character) in part.char_indices() {
            let (before, after) = (&part[..at], &part[at..]);
            let starts_link =
                after.starts_with("://") || (character == '.' && before.ends_with("www"));
            // These cannot end emphasis, so they stay readable: `sm_90` and `~32`.
            let follows_word = before.ends_with(char::is_alphanumeric);
            let is_inert = after[character.len_utf8()..]
                .starts_with(|next: char| next.is_ascii_digit())
                && (character == '_' && follows_word
                    || character == '~' && (before.is_empty() || before.ends_with(' ')));
            if starts_link || !is_inert && "\\*_[]<>|&~#$@".contains(character) {
                escaped.push('\\');
            }
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_text_is_escaped() {
        assert_eq!(inline("![a](b) <i>\n# *c*"), r"!\[a\](b) \<i\> \# \*c\*");
        assert_eq!(inline("see http://x or www.x"), r"see http\://x or www\.x");
    }

    #[test]
    fn stray_backticks_open_no_way_out_of_code() {
        assert_eq!(inline("`a<b>*c` d"), "`a<b>*c` d");
        assert_eq!(inline("`a`[b](c)`d`"), r"`a`\[b\](c)`d`");
        assert_eq!(inline("`a``<b>`"), "`a` `<b>`");
        assert_eq!(inline("a `<b>"), "a `<b>`");
    }

    #[test]
    fn a_bar_stays_in_its_cell() {
        let mut markdown = Markdown::default();
        markdown.table(&[vec!["k".into(), "v".into()], vec!["`f<a|b>`".into(), "c|d".into()]]);
        let expected = "| k         | v    |\n|:----------|:-----|\n| `f<a\\|b>` | c\\|d |";
        assert_eq!(markdown.finish().unwrap(), expected);
    }
}
