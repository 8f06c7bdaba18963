//! The figures before and after a fix, for its title.

use gpulint_ir::{Space, Span};
use gpulint_rules::{Analysis, Evidence, phrase};
use gpulint_timing::Estimate;

use super::edits::{Shifts, line_of};

/// A smaller change in an estimated time says nothing.
const NOTICEABLE: f64 = 1.05;

/// `pairs` are the analyses of the kernel that has a finding at `span`, before and after.
pub(super) fn gain(
    pairs: &[(&Analysis, &Analysis)],
    span: &Span,
    shifts: &Shifts,
    is_about_time: bool,
) -> Option<String> {
    let figures =
        [cost_gain(pairs, span, shifts), is_about_time.then(|| time_gain(pairs)).flatten()];
    let figures: Vec<String> = figures.into_iter().flatten().collect();
    (!figures.is_empty()).then(|| figures.join(", "))
}

/// For the launch that gains most.
fn time_gain(pairs: &[(&Analysis, &Analysis)]) -> Option<String> {
    let times = pairs.iter().filter_map(|(old, new)| old.time().zip(new.time()));
    let ratio = |(old, new): &(Estimate, Estimate)| old.microseconds / new.microseconds;
    let best = times.max_by(|a, b| ratio(a).total_cmp(&ratio(b)))?;
    let [before, after] = [&best.0, &best.1].map(|time| phrase::duration(time.microseconds));
    match best.0.is_sized {
        true => (before != after).then(|| format!("~{before} → ~{after}")),
        false => (ratio(&best) >= NOTICEABLE)
            .then(|| format!("~{} as fast", phrase::ratio(ratio(&best)))),
    }
}

/// Whether an edit is predicted to make a launch slower.
pub(super) fn is_slower(old: &Analysis, new: &Analysis) -> bool {
    old.time()
        .zip(new.time())
        .is_some_and(|(old, new)| new.microseconds > NOTICEABLE * old.microseconds)
}

fn cost_gain(pairs: &[(&Analysis, &Analysis)], span: &Span, shifts: &Shifts) -> Option<String> {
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
