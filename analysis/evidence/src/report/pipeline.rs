//! A kernel's pipeline, with its places in the source.

use std::ops::Range;

use gpulint_ir::Span;
use gpulint_rules::{Analysis, phrase};
use gpulint_warp::{BarrierName, RoleWork};

#[derive(Clone, Debug, PartialEq)]
pub struct PipelineReport {
    pub roles: Vec<RoleReport>,
    pub barriers: Vec<BarrierReport>,
    /// The blocks of a cluster.
    pub blocks: u32,
    /// Whether copies of unknown size were taken to deliver what their barriers expect.
    pub assumes_bytes: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RoleReport {
    pub threads: Range<u32>,
    pub span: Option<Span>,
    pub work: Vec<RoleWork>,
    /// What `setmaxnreg` leaves it.
    pub registers: Option<u32>,
}

/// A ring of barriers, one for each stage.
#[derive(Clone, Debug, PartialEq)]
pub struct BarrierReport {
    /// Of the first, with backticks around code.
    pub name: String,
    pub span: Option<Span>,
    pub is_named: bool,
    pub stages: u32,
    pub arrivals: u32,
    pub bytes: u32,
    /// Indices into [`PipelineReport::roles`].
    pub arriving: Vec<usize>,
    pub waiting: Vec<usize>,
}

pub(super) fn describe(analysis: &Analysis) -> Option<PipelineReport> {
    let (pipeline, instance) = (analysis.facts.pipeline.as_ref()?, &analysis.instance);
    let outermost = |place: &[_]| instance.map.stack(place).last().cloned();
    let roles = pipeline.roles.iter().map(|role| {
        let mut counts = analysis.facts.hazards.reallocations.iter();
        RoleReport {
            threads: role.threads.clone(),
            span: role.place.as_deref().and_then(outermost),
            work: role.work.clone(),
            registers: counts
                .find(|each| each.threads.contains(&role.threads.start))
                .map(|each| each.registers),
        }
    });
    let barriers = pipeline.barriers.iter().map(|ring| BarrierReport {
        name: match ring.first {
            BarrierName::Mbarrier(byte) => {
                phrase::element(&instance.program, byte.object, byte.offset)
            }
            BarrierName::Numbered(number) => format!("barrier {number}"),
        },
        span: outermost(&ring.place),
        is_named: matches!(ring.first, BarrierName::Numbered(_)),
        stages: ring.stages,
        arrivals: ring.arrivals,
        bytes: ring.bytes,
        arriving: ring.arriving.clone(),
        waiting: ring.waiting.clone(),
    });
    Some(PipelineReport {
        roles: roles.collect(),
        barriers: barriers.collect(),
        blocks: pipeline.blocks,
        assumes_bytes: pipeline.assumes_bytes,
    })
}
