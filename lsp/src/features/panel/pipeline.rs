//! The roles of a warp-specialised kernel, and the rings of barriers between them.

use gpulint_engine::{BarrierReport, Cancellable, PipelineReport, RoleReport, Span, phrase};
use gpulint_present::{capitalised, pipeline};

use crate::protocol::{Pipeline, Ring, Role};
use crate::view::View;

pub(super) fn of(view: &View, report: &PipelineReport) -> Cancellable<Pipeline> {
    let location = |span: &Option<Span>| span.as_ref().map(|span| view.location(span)).transpose();
    let role = |role: &RoleReport| {
        Ok(Role {
            threads: phrase::threads(&role.threads),
            work: capitalised(&pipeline::tasks(role)),
            registers: role.registers,
            location: location(&role.span)?,
        })
    };
    let ring = |ring: &BarrierReport| {
        Ok(Ring {
            name: name(view, ring)?,
            stages: ring.stages,
            phase: pipeline::phase(ring),
            arriving: ring.arriving.clone(),
            waiting: ring.waiting.clone(),
            location: location(&ring.span)?,
        })
    };
    Ok(Pipeline {
        summary: pipeline::summary(report),
        roles: report.roles.iter().map(role).collect::<Cancellable<_>>()?,
        rings: report.barriers.iter().map(ring).collect::<Cancellable<_>>()?,
    })
}

/// A barrier inside a struct is known only by its offset, but its `init` often spells it.
fn name(view: &View, ring: &BarrierReport) -> Cancellable<String> {
    let Some(span) = ring.span.as_ref().filter(|_| !ring.is_named && !ring.name.starts_with('`'))
    else {
        return Ok(ring.name.clone());
    };
    let text = view.snapshot.text(&span.file)?;
    let spelled = text.as_ref().and_then(|text| first_address(text.snippet(span)));
    Ok(spelled.map_or_else(|| ring.name.clone(), |name| format!("`{name}`")))
}

/// `sm.full` in `init(&sm.full[s], 1)`, if the call takes no other address.
fn first_address(call: &str) -> Option<&str> {
    let (_, arguments) = call.split_once("(&").filter(|(_, rest)| !rest.contains('&'))?;
    let (path, _) = arguments.split_once(',')?;
    let path = path.strip_suffix(']').and_then(|it| it.rsplit_once('[')).map_or(path, |it| it.0);
    let is_plain = path.chars().all(|it| it.is_alphanumeric() || "_.->[]".contains(it));
    (is_plain && !path.is_empty()).then_some(path)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_barrier_is_named_only_where_its_call_leaves_no_doubt() {
        let calls = ["init(&sm.full[s], 1)", "init(&sm->ready, 4)", "init(&a, &b)", "Ring r(sm, 2)"];
        assert_eq!(calls.map(super::first_address), [Some("sm.full"), Some("sm->ready"), None, None]);
    }
}
