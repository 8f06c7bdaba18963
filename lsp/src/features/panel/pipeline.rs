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
            name: ring.name.clone(),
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
