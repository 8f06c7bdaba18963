//! Inlay hints: an access's cost, right after it.

use std::collections::BTreeMap;

use gpulint_engine::{AccessReport, Cancellable, Target};
use gpulint_present::access::{self, by_waste, is_above_ideal, known_cost};
use gpulint_present::distinct;
use tower_lsp::lsp_types::{InlayHint, InlayHintLabel, InlayHintTooltip, Range};

use crate::settings::Hints;
use crate::view::View;

pub(crate) fn within(view: &View, range: Range) -> Cancellable<Vec<InlayHint>> {
    let is_shown = |access: &AccessReport| match view.settings.display.hints {
        Hints::AboveIdeal => known_cost(access).is_some_and(is_above_ideal),
        Hints::All => known_cost(access).is_some(),
        Hints::Off => false,
    };
    // Instances, and the load and store of `a[i] += x`, share a place: the worst speaks for all.
    let mut places = BTreeMap::<_, BTreeMap<Target, &AccessReport>>::new();
    for kernel in &view.outcome.kernels {
        for access in kernel.accesses.iter().filter(|access| is_shown(access)) {
            let Some(span) = view.anchor(&access.span, &access.callers) else { continue };
            if (range.start.line..=range.end.line).contains(&span.end.line.saturating_sub(1)) {
                let end = view.range(span)?.end;
                let place = places.entry((end, access.space)).or_default();
                let worst = place.entry(kernel.target).or_insert(access);
                *worst = std::cmp::max_by(*worst, access, |a, b| by_waste(a, b));
            }
        }
    }
    let hints = places.into_iter().map(|((position, _), targets)| {
        let tooltips = targets.iter().map(|(&target, access)| {
            format!(
                "{} on {target}: {}",
                access::title(access, target),
                access::summary(access, target)
            )
        });
        InlayHint {
            position,
            label: InlayHintLabel::String(label(&targets, view.outcome.targets.len())),
            kind: None,
            text_edits: None,
            tooltip: Some(InlayHintTooltip::String(tooltips.collect::<Vec<_>>().join("\n"))),
            padding_left: Some(true),
            padding_right: None,
            data: None,
        }
    });
    Ok(hints.collect())
}

/// Each cost after its targets, unless all the targets agree.
fn label(accesses: &BTreeMap<Target, &AccessReport>, targets: usize) -> String {
    let cost = |(&target, access): (_, &&AccessReport)| Some((target, access::inline(access, target)?));
    let costs: Vec<_> = accesses.iter().filter_map(cost).collect();
    let labels = distinct(costs.iter().map(|(_, cost)| cost)).into_iter().map(|cost| {
        let owners = costs.iter().filter(|(_, own)| own == cost);
        match owners.map(|(target, _)| target.to_string()).collect::<Vec<_>>() {
            all if all.len() >= targets => cost.clone(),
            some => format!("{}: {cost}", some.join(", ")),
        }
    });
    labels.collect::<Vec<_>>().join(" · ")
}
