//! `// gpulint: ignore[rule] reason` comments: applying them, writing them, and finding stale ones.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{Position, SourceMap, Span};
use gpulint_rules::{Edit, Finding, Fix, Rule, Safety, SourceText, Sources};
use gpulint_syntax::{Annotation, AnnotationKind};

use crate::inputs::Session;
use crate::inputs::files::Content;
use crate::inputs::settings::select_rules;
use crate::plan::Sampled;

const UNUSED: &str = "unused-suppression";
/// Rules whose findings can come and go with the compiler's evidence, or with a baseline.
const NEED_COMPILER: [&str; 6] = [
    "register-spill",
    "local-memory-array",
    "low-occupancy",
    "accidental-fp64",
    "over-budget",
    "missing-architecture",
];

/// What is known of each comment, by its span.
#[derive(Default)]
pub(crate) struct Suppressions(BTreeMap<Span, Record>);

#[derive(Default)]
struct Record {
    suppressed: Vec<&'static str>,
    /// Code under it was analysed.
    is_covered: bool,
    /// Some of that code was not analysed whole, or not with a compiler.
    is_uncertain: bool,
    lacks_compiler: bool,
}

fn comments(source: &Content) -> impl Iterator<Item = (&Annotation, &[String])> {
    source.annotations().iter().filter_map(|annotation| match &annotation.kind {
        AnnotationKind::Ignore { rules, .. } => Some((annotation, rules.as_slice())),
        _ => None,
    })
}

/// A span that knows only its line has column 0, which sorts before a statement on that line.
fn covers(comment: &Annotation, at: Position) -> bool {
    let target = &comment.target;
    target.contains(&at)
        || at.column == 0 && (target.start.line..=target.end.line).contains(&at.line)
}

fn names(selector: &str, rule: &str) -> bool {
    select_rules(selector).is_ok_and(|rules| rules.contains(&rule))
}

impl Suppressions {
    /// Whether a comment covers a finding, at its own place or at a call that leads there.
    pub fn suppress(&mut self, session: Session<'_>, finding: &Finding) -> bool {
        let mut is_suppressed = false;
        for span in std::iter::once(&finding.span).chain(&finding.scopes).chain(&finding.in_library)
        {
            let Ok(source) = session.content(&span.file) else { continue };
            for (comment, rules) in
                comments(&source).filter(|(comment, _)| covers(comment, span.start))
            {
                if rules.is_empty() || rules.iter().any(|selector| names(selector, finding.rule)) {
                    self.0.entry(comment.span.clone()).or_default().suppressed.push(finding.rule);
                    is_suppressed = true;
                }
            }
        }
        is_suppressed
    }

    /// Records that the rules have seen a program.
    pub fn cover(
        &mut self,
        session: Session<'_>,
        map: &SourceMap,
        is_certain: bool,
        is_compiled: bool,
    ) {
        let spans = || map.sites.iter().filter_map(|site| site.span.as_ref());
        let mut files: Vec<&Arc<Path>> = Vec::new();
        for span in spans() {
            if !files.iter().any(|&file| Arc::ptr_eq(file, &span.file)) {
                files.push(&span.file);
            }
        }
        for source in files.into_iter().filter_map(|file| session.content(file).ok()) {
            for (comment, _) in comments(&source) {
                if spans()
                    .any(|span| covers(comment, span.start) && span.file == source.source.path)
                {
                    let record = self.0.entry(comment.span.clone()).or_default();
                    record.is_covered = true;
                    record.is_uncertain |= !is_certain;
                    record.lacks_compiler |= !is_compiled;
                }
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (span, other) in &other.0 {
            let record = self.0.entry(span.clone()).or_default();
            record.suppressed.extend(&other.suppressed);
            record.is_covered |= other.is_covered;
            record.is_uncertain |= other.is_uncertain;
            record.lacks_compiler |= other.lacks_compiler;
        }
    }

    /// The `unused-suppression` findings of a file.
    pub fn unused(&self, session: Session<'_>, file: &Path, sampled: &Sampled) -> Vec<Finding> {
        let (settings, blank) = (session.settings(file), Record::default());
        let (Some(rule), Ok(content)) = (Rule::named(UNUSED), session.content(file)) else {
            return Vec::new();
        };
        let is_sampled = sampled.files.contains(file);
        let mut findings = Vec::new();
        for (comment, selectors) in comments(&content) {
            let record = self.0.get(&comment.span).unwrap_or(&blank);
            let would_have_shown = |name: &&str| {
                let is_on =
                    Rule::named(name).is_some_and(|rule| settings.severity(rule, file).is_some());
                is_on && !(record.lacks_compiler && NEED_COMPILER.contains(name))
            };
            let is_stale = |selector: &str| {
                let rules = select_rules(selector).unwrap_or_default();
                record.is_covered
                    && !record.is_uncertain
                    && !is_sampled
                    && rules
                        .iter()
                        .all(|rule| would_have_shown(rule) && !record.suppressed.contains(rule))
            };
            let unknown = selectors.iter().find_map(|selector| select_rules(selector).err());
            let stale: Vec<&String> =
                selectors.iter().filter(|selector| is_stale(selector)).collect();
            let is_wholly_stale = stale.len() == selectors.len()
                && (!selectors.is_empty() || record.suppressed.is_empty() && is_stale("default"));
            let mut finding =
                Finding::new(UNUSED, rule.severity, comment.span.clone(), String::new());
            finding.message = match unknown {
                Some(message) => message,
                None if is_wholly_stale => {
                    finding
                        .help("remove the comment")
                        .fixes([removal(content.text(), &comment.span)]);
                    "comment suppresses nothing".to_owned()
                }
                None if stale.is_empty() => continue,
                None => format!("comment suppresses no {}", gpulint_rules::phrase::names(stale)),
            };
            findings.extend(settings.apply(finding));
        }
        findings
    }
}

/// Removes a comment, with its line if nothing else stands there.
fn removal(text: &SourceText, comment: &Span) -> Fix {
    let range = text.range(comment);
    let before = text.text()[..range.start].trim_end_matches([' ', '\t']);
    let ends_line = text
        .line_range(comment.end.line)
        .is_some_and(|line| text.text()[range.end..line.end].trim().is_empty());
    let start = if ends_line { text.position(before.len()) } else { comment.start };
    let end = if ends_line && start.column == 1 {
        Position { line: comment.end.line + 1, column: 1 }
    } else {
        comment.end
    };
    let edit = Edit::replace(&Span { file: comment.file.clone(), start, end }, "");
    Fix::new("removal", Safety::Unsafe, "Remove the comment".to_owned(), vec![edit])
}

/// The comment that suppresses a finding, at the end of its line, where it covers nothing else.
pub(crate) fn comment_for(session: Session<'_>, finding: &Finding) -> Option<Fix> {
    let Finding { rule, span, .. } = finding;
    let (text, source) = (session.text(&span.file)?, session.content(&span.file).ok()?);
    let line = text.line_range(span.start.line).filter(|_| *rule != UNUSED)?;
    let at = |offset| {
        let position = text.position(offset);
        Span { file: span.file.clone(), start: position, end: position }
    };
    let code = &text.text()[line.clone()];
    let existing =
        comments(&source).find(|(comment, _)| comment.span.start.line == span.start.line);
    let edit = match existing {
        Some((comment, _)) => {
            let range = text.range(&comment.span);
            Edit::replace(&at(range.start + text.text()[range].find(']')?), format!(", {rule}"))
        }
        // A line that already ends in a comment gets the new one above it.
        None if code.contains("//") || code.contains("/*") || code.trim_end().ends_with('\\') => {
            let (indentation, line_break) = (text.indentation(span.start.line), text.line_break());
            Edit::replace(
                &at(line.start),
                format!("{indentation}// gpulint: ignore[{rule}]{line_break}"),
            )
        }
        None => Edit::replace(
            &at(line.start + code.trim_end().len()),
            format!("  // gpulint: ignore[{rule}]"),
        ),
    };
    let edit = Some(edit).filter(|edit| source.can_spell(edit))?;
    Some(Fix::new("suppression", Safety::Safe, format!("Ignore `{rule}` here"), vec![edit]))
}
