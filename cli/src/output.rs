//! Writing to stdout, stderr and files.
//!
//! Text for people always carries its colour codes, and the stream drops them where they are not
//! wanted. Anything that comes from a linted project goes through [`printable`] first, so that it
//! cannot move the cursor or forge a line.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use gpulint_engine::Severity;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const BLUE: Style = AnsiColor::BrightBlue.on_default();

/// A command's whole result.
pub enum Document {
    /// For people; it may hold colour codes.
    Styled(String),
    /// For programs; it is written byte for byte.
    Exact(String),
    /// Source or a patch, in its files' own encodings.
    Bytes(Vec<u8>),
}

impl Document {
    pub fn json(value: &impl serde::Serialize) -> Result<Self> {
        Ok(Self::Exact(serde_json::to_string_pretty(value)? + "\n"))
    }

    /// Writes to stdout. A reader that has gone away, as `head` does, is no error: the exit status
    /// still tells what was found.
    pub fn print(&self) -> Result<()> {
        let written = match self {
            Self::Styled(text) => write_all(anstream::stdout(), text.as_bytes()),
            _ => write_all(io::stdout(), self.bytes()),
        };
        match written {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot write to stdout"),
        }
    }

    /// Writes to stderr, where a failure has nowhere to be reported.
    pub fn print_aside(&self) {
        write_all(anstream::stderr(), self.bytes()).ok();
    }

    pub fn write(&self, file: &Path) -> Result<()> {
        match self {
            Self::Styled(text) => std::fs::write(file, &*without_color(text)),
            _ => std::fs::write(file, self.bytes()),
        }
        .with_context(|| format!("cannot write {}", file.display()))
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Styled(text) | Self::Exact(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

fn write_all(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    stream.write_all(bytes)?;
    stream.flush()
}

pub fn without_color(text: &str) -> Cow<'_, str> {
    match text.contains('\x1b') {
        true => anstream::adapter::strip_str(text).to_string().into(),
        false => text.into(),
    }
}

pub fn choose_color(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
        clap::ColorChoice::Always => anstream::ColorChoice::Always,
        clap::ColorChoice::Never => anstream::ColorChoice::Never,
    }
    .write_global();
}

pub fn error(message: impl Display) {
    remark(RED, "error", message);
}

pub fn note(message: impl Display) {
    remark(CYAN, "note", message);
}

/// Further lines of a message, such as a compiler's, are indented under the first.
fn remark(style: Style, kind: &str, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(printable).collect();
    let text = format!("{}: {}\n", paint(style.bold(), kind), lines.join("\n  | "));
    Document::Styled(text).print_aside();
}

pub fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Hint => CYAN,
    }
}

/// Project text in a style. It is made [`printable`].
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable(&text.to_string()))
}

/// Replaces each character that a terminal would obey, or that reorders text, with a visible one.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.chars().all(|character| visible(character) == character) {
        return text.into();
    }
    text.chars().map(visible).collect::<String>().into()
}

fn visible(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\t' => character,
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + character as u32).unwrap_or('?'),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_and_direction_characters_become_visible() {
        assert_eq!(printable("a\x1b[2J\r\n\u{9b}\u{202e}\té"), "a␛[2J␍␊\u{fffd}\u{fffd}\té");
    }
}
