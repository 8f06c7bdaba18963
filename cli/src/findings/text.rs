//! Findings for a terminal: in full through codespan-reporting, or one to a line.

use std::cmp::Ordering;
use std::io::{self, Write};

use anstyle::{Reset, Style};
use anyhow::Result;
use codespan_reporting::diagnostic::{self, Diagnostic, LabelStyle};
use codespan_reporting::term::{self, Config, WriteStyle};
use gpulint_engine::{Finding, Severity};

use super::excerpt::Excerpts;
use super::remarks;
use crate::output::{BLUE, BOLD, paint, printable, severity_style};
use crate::sources::SourceFiles;

/// The most severe first, and then by gain. With a profile, what it measured decides instead.
pub fn full(
    mut ordered: Vec<&Finding>,
    is_profiled: bool,
    sources: &SourceFiles,
) -> Result<String> {
    let rank = |finding: &Finding| {
        if is_profiled { (finding.severity, 1.0, finding.cost) } else { finding.rank() }
    };
    ordered.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).unwrap_or(Ordering::Equal));
    let mut text = String::new();
    let mut explained = Vec::new();
    for finding in ordered {
        let is_first_of_rule = !explained.contains(&finding.rule);
        if is_first_of_rule {
            explained.push(finding.rule);
        }
        text += &format!("{}\n{}", headline(finding), body(finding, is_first_of_rule, sources)?);
    }
    Ok(text)
}

/// In the order of the source, as editors that read compiler output expect.
pub fn concise(findings: &[Finding], sources: &SourceFiles) -> String {
    let line = |finding: &Finding| {
        let region = sources.region(&finding.span);
        let file = sources.name(&finding.span.file);
        format!("{}:{}:{}: {}\n", printable(&file), region.line, region.column, headline(finding))
    };
    findings.iter().map(line).collect()
}

fn headline(finding: &Finding) -> String {
    let Finding { severity, rule, message, .. } = finding;
    let kind = paint(severity_style(*severity).bold(), format_args!("{severity}[{rule}]"));
    format!("{kind}: {}", paint(BOLD, message))
}

fn body(finding: &Finding, names_its_page: bool, sources: &SourceFiles) -> Result<String> {
    let excerpts = Excerpts::of(finding, sources);
    let page = names_its_page.then(|| format!("more: gpulint explain {}", finding.rule));
    let notes = excerpts.places_without_text.iter().cloned().chain(remarks(finding)).chain(page);
    let notes = notes.map(|note| note.lines().map(printable).collect::<Vec<_>>().join("\n"));
    let diagnostic =
        Diagnostic::note().with_labels(excerpts.labels.clone()).with_notes(notes.collect());

    let mut writer = AnsiWriter { bytes: Vec::new(), severity: finding.severity };
    term::emit_to_write_style(&mut writer, &Config::default(), &excerpts, &diagnostic)?;
    // The library has no severity called `hint`, so its own headline is dropped for ours.
    let text = String::from_utf8(writer.bytes)?;
    Ok(text.split_once('\n').map_or(String::new(), |(_, body)| body.to_owned()))
}

/// Collects the library's output, in our colours.
struct AnsiWriter {
    bytes: Vec<u8>,
    severity: Severity,
}

impl AnsiWriter {
    fn set(&mut self, style: Style) -> io::Result<()> {
        write!(self.bytes, "{style}")
    }
}

impl Write for AnsiWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl WriteStyle for AnsiWriter {
    fn set_header(&mut self, _: diagnostic::Severity) -> io::Result<()> {
        Ok(())
    }

    fn set_header_message(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn set_line_number(&mut self) -> io::Result<()> {
        self.set(BLUE)
    }

    fn set_note_bullet(&mut self) -> io::Result<()> {
        self.set(BLUE)
    }

    fn set_source_border(&mut self) -> io::Result<()> {
        self.set(BLUE)
    }

    fn set_label(&mut self, _: diagnostic::Severity, style: LabelStyle) -> io::Result<()> {
        self.set(match style {
            LabelStyle::Primary => severity_style(self.severity),
            LabelStyle::Secondary => BLUE,
        })
    }

    fn reset(&mut self) -> io::Result<()> {
        write!(self.bytes, "{Reset}")
    }
}
