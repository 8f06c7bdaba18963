//! `gpulint explain`: a rule's page, or the list of rules.

use anyhow::{Result, anyhow};
use gpulint_engine::{Rule, select_rules};

use crate::output::{BOLD, DIM, Document, paint, severity_style};
use crate::table::Table;

/// With a name and a level, a line of the list then fits 100 columns.
const SUMMARY_WIDTH: usize = 62;

pub fn render(name: Option<&str>) -> Result<Document> {
    let Some(name) = name else { return Ok(Document::Styled(index())) };
    let names = select_rules(name).map_err(|cause| anyhow!(cause))?;
    let pages: Vec<_> = names.into_iter().filter_map(Rule::named).map(page).collect();
    Ok(Document::Styled(pages.join("\n")))
}

fn index() -> String {
    let mut table = Table::default();
    for rules in Rule::all().chunk_by(|first, second| first.category == second.category) {
        table.row([paint(BOLD, rules[0].category.title())]);
        for rule in rules {
            let level = match rule.is_default {
                true => paint(severity_style(rule.severity), rule.severity),
                false => paint(DIM, "off"),
            };
            let mut heading = [format!("  {}", rule.name), level];
            for line in textwrap::wrap(&rule.summary(), SUMMARY_WIDTH) {
                table.row(std::mem::take(&mut heading).into_iter().chain([line.into()]));
            }
        }
    }
    table.render("")
        + "\n`gpulint explain RULE` describes one. `--select RULE` runs one that is off.\n"
}

/// The Markdown as it is, with its headings and code fences set off.
fn page(rule: &Rule) -> String {
    let mut is_code = false;
    let mut text = String::new();
    for line in rule.documentation().lines() {
        if line.starts_with("```") {
            is_code = !is_code;
            text += &paint(DIM, line);
        } else if line.starts_with('#') && !is_code {
            text += &paint(BOLD, line);
        } else {
            text += line;
        }
        text.push('\n');
    }
    text
}
