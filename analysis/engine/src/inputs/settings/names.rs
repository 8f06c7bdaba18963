//! Names that users type, and the nearest valid one when they slip.

use gpulint_rules::{Category, Rule};

const ALL: &str = "all";
const DEFAULT: &str = "default";

/// Everything that [`select_rules`] takes.
pub(super) fn selectors() -> impl Iterator<Item = &'static str> {
    let rules = Rule::all().iter().map(|rule| rule.name);
    rules.chain(Category::ALL.map(Category::name)).chain([ALL, DEFAULT])
}

/// The rules that a name stands for: one rule, a category, `default` or `all`. The error suggests
/// the nearest name.
pub fn select_rules(name: &str) -> Result<Vec<&'static str>, String> {
    if !selectors().any(|valid| valid == name) {
        return Err(format!("unknown rule `{name}`{}", suggestion(name, selectors())));
    }
    let is_named = |rule: &&&Rule| {
        [rule.name, rule.category.name(), ALL].contains(&name) || name == DEFAULT && rule.is_default
    };
    Ok(Rule::all().iter().filter(is_named).map(|rule| rule.name).collect())
}

/// `` (did you mean `x`?)``, or nothing if no valid name is close.
pub(super) fn suggestion<'a>(name: &str, valid: impl Iterator<Item = &'a str>) -> String {
    const CLOSE: f64 = 0.75;
    let typed = name.to_lowercase().replace('_', "-");
    let scored = valid.map(|valid| (strsim::jaro_winkler(&typed, valid), valid));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, nearest)) if likeness >= CLOSE => format!(" (did you mean `{nearest}`?)"),
        _ => String::new(),
    }
}
