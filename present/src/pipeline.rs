//! A pipeline's roles and barriers, in words.

use gpulint_engine::phrase::{bytes, count, list, threads};
use gpulint_engine::{BarrierReport, PipelineReport, RoleReport, RoleWork, Span};

/// Its name in JSON, and what a role with it does.
pub fn work(work: RoleWork) -> (&'static str, &'static str) {
    match work {
        RoleWork::CopiesIn => ("copy-in", "copy in"),
        RoleWork::Multiplies => ("multiply", "multiply"),
        RoleWork::Reads => ("read", "read"),
        RoleWork::Writes => ("write", "write"),
        RoleWork::CopiesOut => ("copy-out", "copy out"),
    }
}

/// A row for each role and then for each ring of barriers: its name, its place and a description.
pub fn rows(pipeline: &PipelineReport) -> Vec<(String, Option<&Span>, String)> {
    let roles = pipeline.roles.iter().map(|it| (threads(&it.threads), it.span.as_ref(), role(it)));
    let barriers = pipeline
        .barriers
        .iter()
        .map(|it| (it.name.clone(), it.span.as_ref(), barrier(pipeline, it)));
    roles.chain(barriers).collect()
}

/// `2 roles, 4 stages, in clusters of 2 blocks`.
pub fn summary(pipeline: &PipelineReport) -> String {
    let stages = pipeline.barriers.iter().map(|ring| ring.stages).max().unwrap_or(1);
    let mut text = format!("{}, {}", count(pipeline.roles.len(), "role"), count(stages, "stage"));
    if pipeline.blocks > 1 {
        text += &format!(", in clusters of {} blocks", pipeline.blocks);
    }
    if pipeline.assumes_bytes {
        text += "; copies of unknown size are taken to deliver the bytes that are expected";
    }
    text
}

/// What a role's threads do with shared memory: `read and multiply`.
pub fn tasks(role: &RoleReport) -> String {
    match role.work.as_slice() {
        [] => "use no shared memory".to_owned(),
        all => list(all.iter().map(|&each| work(each).1)),
    }
}

/// What completes a phase: `1 arrival and 8 KB`.
pub fn phase(ring: &BarrierReport) -> String {
    let arrivals = count(ring.arrivals, if ring.is_named { "thread" } else { "arrival" });
    match ring.bytes {
        0 => arrivals,
        amount => format!("{arrivals} and {}", bytes(amount.into())),
    }
}

fn role(role: &RoleReport) -> String {
    let does = tasks(role);
    match role.registers {
        Some(registers) => format!("{does}, with {registers} registers"),
        None => does,
    }
}

fn barrier(pipeline: &PipelineReport, ring: &BarrierReport) -> String {
    let ends = [("from", &ring.arriving), ("to", &ring.waiting)];
    let ends = ends.into_iter().filter(|(_, roles)| !roles.is_empty()).map(|(word, roles)| {
        if roles.len() == pipeline.roles.len() {
            return format!("{word} all");
        }
        format!("{word} {}", list(roles.iter().map(|&role| threads(&pipeline.roles[role].threads))))
    });
    let stages = format!("{} of {}", count(ring.stages, "stage"), phase(ring));
    match ends.collect::<Vec<_>>().join(" ") {
        way if way.is_empty() => stages,
        way => format!("{stages}, {way}"),
    }
}
