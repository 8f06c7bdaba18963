//! Notes on the inputs' kernels that inactive branches of `#if` hide from every unit.

use std::collections::BTreeMap;
use std::sync::Arc;

use gpulint_ir::Problem;
use gpulint_rules::phrase;
use gpulint_syntax::HiddenKernel;

use super::Focus;
use super::link::Linked;

/// The names that a note spells out before it counts the rest.
const MOST_NAMED: usize = 8;

/// One note for the kernels of a file that need the same.
pub(super) fn notes(linked: &[Linked], focus: &Focus) -> Vec<Problem> {
    let members = linked.iter().flat_map(|linked| &linked.members);
    let mut summaries: Vec<_> = members.map(|member| &member.summary).collect();
    summaries.sort_by_key(|summary| Arc::as_ptr(summary));
    summaries.dedup_by_key(|summary| Arc::as_ptr(summary));
    let summaries = || summaries.iter();
    let all = summaries().flat_map(|summary| &summary.hidden);
    let mut all: Vec<_> = all.filter(|it| focus.contains(&it.span.file)).collect();
    all.sort_by_key(|it| (&it.span, &it.needs));
    all.dedup_by_key(|it| &it.span);
    let mut groups: BTreeMap<_, Vec<&HiddenKernel>> = BTreeMap::new();
    for hidden in all {
        if !summaries().flat_map(|summary| &summary.definitions).any(|it| it.is(hidden)) {
            groups.entry((&hidden.span.file, &hidden.needs)).or_default().push(hidden);
        }
    }
    groups.values().map(|group| note(group)).collect()
}

fn note(group: &[&HiddenKernel]) -> Problem {
    let mut names: Vec<String> = Vec::new();
    for HiddenKernel { name, is_macro, .. } in group {
        let name = if *is_macro { format!("the kernels of `{name}`") } else { format!("`{name}`") };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    if names.len() > MOST_NAMED + 1 {
        let more = names.len() - MOST_NAMED;
        names.splice(MOST_NAMED.., [format!("{more} more")]);
    }
    let HiddenKernel { span, needs, is_macro, .. } = group[0];
    let verb = if names.len() == 1 && !is_macro { "needs" } else { "need" };
    let names = phrase::list(names);
    let message = format!("not analysed: an inactive `#if` hides {names}, which {verb} {needs}");
    Problem::at(&span.file, span.start, message)
}
