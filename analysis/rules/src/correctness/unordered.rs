//! How the rules word what the replay of a pipeline finds.

use gpulint_ir::{AsyncUnit, SiteId};
use gpulint_warp::{Location, Operation, PartialWarpgroup, Party, SharedByte, Unordered};

use super::witness;
use crate::{Finding, Findings, KernelContext, Severity, phrase};

/// ` of block 1`, where a cluster has several.
pub(super) fn of_block(kernel: &KernelContext<'_>, rank: u32) -> String {
    let is_alone =
        kernel.launch.cluster_of(kernel.code.program).is_none_or(|sizes| sizes == [1; 3]);
    if is_alone { String::new() } else { format!(" of block {rank}") }
}

pub(super) fn shared_byte(kernel: &KernelContext<'_>, byte: SharedByte) -> String {
    witness::element(kernel, byte.object, Some(byte.offset)) + &of_block(kernel, byte.block)
}

/// `` `tile` ``.
pub(super) fn storage(kernel: &KernelContext<'_>, location: Location) -> String {
    match location {
        Location::Shared(byte) => witness::variable(kernel, byte.object),
        Location::Column(_) => "tensor memory".to_owned(),
        Location::Accumulator => "the accumulators".to_owned(),
    }
}

/// `` `tile[3]` ``.
pub(super) fn element(kernel: &KernelContext<'_>, location: Location) -> String {
    match location {
        Location::Shared(byte) => shared_byte(kernel, byte),
        Location::Column(column) => format!("column {column}"),
        Location::Accumulator => "an accumulator".to_owned(),
    }
}

/// `bulk copy`, or `read` for a thread's own access.
pub(super) fn noun(party: &Party) -> &'static str {
    match (party.unit, party.operation) {
        (Some(AsyncUnit::Copy), _) => "asynchronous copy",
        (Some(AsyncUnit::BulkCopy), _) => "bulk copy",
        (Some(AsyncUnit::GroupProduct), _) => "`wgmma`",
        (Some(AsyncUnit::TensorProduct), _) => "`tcgen05` product",
        (None, Operation::Load) => "read",
        (None, _) => "write",
    }
}

/// `read of `tile``, `bulk copy into `tile``.
pub(super) fn use_of(kernel: &KernelContext<'_>, party: &Party, memory: Location) -> String {
    let preposition = match (party.unit, party.operation) {
        (Some(AsyncUnit::GroupProduct | AsyncUnit::TensorProduct), _) => "on",
        (Some(_), Operation::Load) => "from",
        (Some(_), _) => "into",
        (None, Operation::Load) => "of",
        (None, _) => "to",
    };
    format!("{} {preposition} {}", noun(party), storage(kernel, memory))
}

/// `thread 5 reads`, `the bulk copy of thread 0 writes`.
pub(super) fn act(kernel: &KernelContext<'_>, party: &Party) -> String {
    let thread = witness::thread(kernel, party.thread) + &of_block(kernel, party.block);
    let verb = if party.operation == Operation::Load { "reads" } else { "writes" };
    match party.unit {
        Some(_) => format!("the {} of {thread} {verb}", noun(party)),
        None => format!("{thread} {verb}"),
    }
}

/// Reports at the later of the two, and points at the earlier.
pub(super) fn report<'f>(
    kernel: &KernelContext<'_>,
    findings: &'f mut Findings<'_>,
    found: &Unordered,
    message: String,
) -> &'f mut Finding {
    let subject = found.later.as_ref().unwrap_or(&found.earlier);
    let finding = findings.at(&subject.place, message);
    finding.label(format!("{} {}", act(kernel, subject), element(kernel, found.storage)));
    if let Some(later) = &found.later {
        for (party, other) in [(later, &found.earlier), (&found.earlier, later)] {
            point_at(
                finding,
                kernel,
                [&party.place, &other.place],
                format!("{} it here", act(kernel, party)),
            );
        }
    }
    qualify(finding, kernel, found.premise.as_ref());
    finding
}

pub(super) fn partial_warpgroup<'f>(
    kernel: &KernelContext<'_>,
    findings: &'f mut Findings<'_>,
    partial: &PartialWarpgroup,
    instruction: &str,
) -> &'f mut Finding {
    let threads = phrase::count(partial.threads, "thread");
    let finding = findings
        .at(&partial.place, format!("only a part of a warpgroup runs this `{instruction}`"))
        .label(format!("run by {threads} of warpgroup {}", partial.group));
    qualify(finding, kernel, None);
    finding
}

/// Pipelines are written with small wrappers, which say less than the calls of them do. So this points at the
/// outermost call on the way to `place` that `other` does not share.
pub(super) fn point_at(
    finding: &mut Finding,
    kernel: &KernelContext<'_>,
    [place, other]: [&[SiteId]; 2],
    message: String,
) {
    let [own, other] = [place, other].map(|place| kernel.code.map.stack(place).collect::<Vec<_>>());
    let shared =
        own.iter().rev().zip(other.iter().rev()).take_while(|(own, other)| own == other).count();
    let span = own.iter().nth_back(shared).or(own.first()).copied();
    finding.related.retain(|label| Some(&label.span) != span);
    finding.related(span, message);
}

/// Every count of a pipeline rests on the size of the block.
pub(super) fn qualify(
    finding: &mut Finding,
    kernel: &KernelContext<'_>,
    premise: Option<&gpulint_warp::Premise>,
) {
    witness::qualify(finding, kernel, premise);
    if !kernel.has_sure_block() && kernel.block_from != crate::BlockSource::LaunchBounds {
        finding.at_most(Severity::Hint);
    }
}
