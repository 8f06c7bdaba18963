//! The pages that are generated are current, and the examples on them are true.

use gpulint_engine::{Rule, settings_schema};

use crate::harness::{Project, is_current, repository};

#[test]
fn generated_pages_are_current() {
    let rules = Rule::all()
        .iter()
        .map(|rule| (format!("docs/rules/{}.md", rule.name), rule.documentation()));
    let mut pages: Vec<(String, String)> = rules.collect();
    pages.push(("docs/rules/README.md".to_owned(), Rule::index()));
    let listed =
        std::fs::read_dir(repository("docs/rules")).unwrap().map(|entry| entry.unwrap().path());
    for path in listed {
        assert!(
            pages.iter().any(|(name, _)| path.ends_with(name)),
            "{} has no rule",
            path.display()
        );
    }
    pages.push(("docs/gpulint.schema.json".to_owned(), format!("{:#}\n", settings_schema())));
    pages.retain(|(name, text)| !is_current(&repository(name), text));
    let stale: Vec<&String> = pages.iter().map(|(name, _)| name).collect();
    assert!(stale.is_empty(), "run `UPDATE=1 cargo test -p gpulint-engine docs` for {stale:?}");
}

/// `RULE=name` in the environment runs the examples of one rule.
#[test]
#[ignore = "needs the installed tools"]
fn examples_are_flagged_or_clean_as_they_say() {
    let only = std::env::var("RULE").ok();
    let mut wrong = Vec::new();
    for rule in Rule::all().iter().filter(|rule| only.as_ref().is_none_or(|only| only == rule.name))
    {
        for example in rule.examples() {
            let options = format!("select={} {}", rule.name, example.options.join(" "));
            let outcome =
                Project::new(&options, &[("example.cu", &example.source)]).check("example.cu");
            let is_flagged = outcome.findings.iter().any(|finding| finding.rule == rule.name);
            // Silence proves nothing about code that was not understood.
            let gaps = &outcome.coverage.reasons;
            if is_flagged != example.is_flagged || !is_flagged && !gaps.is_empty() {
                wrong.push(format!(
                    "{}: flagged is {is_flagged}, gaps {gaps:?}\n{}",
                    rule.name, example.source
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_settings_in_the_manual_are_valid() {
    let page = std::fs::read_to_string(repository("docs/configuration.md")).unwrap();
    let examples: Vec<&str> =
        page.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let project = Project::new("", &[("gpulint.toml", example)]);
        project.engine.snapshot().settings(&project.path("")).unwrap().unwrap();
    }
}
