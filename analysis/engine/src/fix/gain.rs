//! The figures before and after a fix, for its title.

use gpulint_ir::{Space, Span};
use gpulint_rules::{Analysis, Evidence, phrase};

use super::edits::{Shifts, line_of};

/// `pairs` are the analyses of the kernel that has a finding at `span`, before and after.
pub(super) fn gain(
    pairs: &[(&Analysis, &Analysis)],
    span: &Span,
    shifts: &Shifts,
) -> Option<String> {
    let line = &shifts.line(span);
    let costs = pairs.iter().flat_map(|(old, new)| {
        let accesses = old.facts.accesses.iter().zip(&new.facts.accesses);
        let here = accesses
            .filter(|(access, _)| old.instance.map.stack(&access.place).next() == Some(span));
        here.filter_map(|(access, later)| {
            let span = new.instance.map.stack(&later.place).next()?;
            let (before, after) = (access.cost.ok()?.cost, later.cost.ok()?.cost);
            let unit =
                if access.space == Space::Global { old.target.words().sector } else { "pass" };
            (line_of(span) == *line && after < before).then_some((before, after, unit))
        })
    });
    match costs.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((before, after, unit)) => {
            let after = phrase::count(phrase::figure(after), unit);
            Some(format!("{} → {after}", phrase::figure(before)))
        }
        None => pairs.iter().find_map(|(old, new)| resource_gain(old, new)),
    }
}

fn resource_gain(old: &Analysis, new: &Analysis) -> Option<String> {
    let [before, after] = [old, new].map(|analysis| analysis.occupancy().fraction());
    let [was, is] = [old, new].map(|analysis| analysis.resources);
    let stack = |resources: gpulint_rules::Resources| resources.stack.unwrap_or(0);
    let gains = [
        (is.evidence == Evidence::Compiled && is.registers < was.registers).then(|| {
            format!(
                "{} → {}",
                was.registers,
                phrase::count(is.registers, old.target.words().register)
            )
        }),
        (is.evidence == Evidence::Compiled && after > before)
            .then(|| format!("occupancy {} → {}", phrase::percent(before), phrase::percent(after))),
        (stack(is) < stack(was))
            .then(|| format!("{} → {} of stack", stack(was), phrase::count(stack(is), "byte"))),
    ];
    let gains: Vec<String> = gains.into_iter().flatten().collect();
    (!gains.is_empty()).then(|| gains.join(", "))
}
