//! Makes `threadIdx.x` and `threadIdx.y` change places.
//!
//! Swapping them, and `blockDim` with them, while each launch turns its block, only renumbers the
//! threads of a block. `blockIdx` and the grid stay as they are: `grid.y` has a far lower limit than
//! `grid.x`. The one thing that changes is which threads share a warp, so a kernel that relies on
//! that gets no fix.

use std::collections::BTreeSet;

use gpulint_ir::{ComputeClass, Op, Special, Sync};

use super::scan::{self, Region};
use super::unseen;
use crate::{Condition, Edit, Fix, KernelContext, LaunchSite, Safety};

const VARIABLES: [&str; 2] = ["threadIdx", "blockDim"];

pub(crate) fn fix(context: &KernelContext<'_>) -> Option<Fix> {
    let kernel = context.kernel();
    let is_whole = context.facts.incomplete.is_empty();
    let has_all_launches = !kernel.launches.is_empty() && !kernel.is_launched_elsewhere;
    let (code, program) = (&context.code, context.code.program);
    if context.launch.block[1] == 1
        || !is_whole
        || !has_all_launches
        || program.attributes.required_block.is_some()
    {
        return None;
    }
    // Code that this instance leaves out may call a helper that reads the indices, or use the warp.
    let helpers = program.functions.iter().filter_map(|function| unseen::body(code, function));
    let mut bodies = helpers.filter(|body| !kernel.holds(body)).chain([kernel.definition.clone()]);
    if bodies.any(|body| unseen::has_dropped_code(code, &body)) {
        return None;
    }
    let region = Region::new(context.code.sources, &kernel.definition)?;
    let mut edits = BTreeSet::new();
    for variable in VARIABLES {
        for name in scan::occurrences(&region.code, variable) {
            let other = match region.code.get(name.end..name.end + 2)? {
                ".x" => "y",
                ".y" => "x",
                ".z" => continue,
                _ => return None,
            };
            edits.insert(Edit::replace(&region.span(name.end + 1..name.end + 2), other));
        }
    }
    for instruction in context.code.program.functions.iter().flat_map(|each| each.instructions()) {
        if let Op::Special {
            which: Special::ThreadIndex(0 | 1) | Special::BlockSize(0 | 1), ..
        } = instruction.op
        {
            // A use in a helper or a macro may serve other kernels too, and that of a cooperative
            // group or an `asm` statement has no `.x` to change.
            let spelled = &region.code[region.range(code.spelling(instruction.site)?)?];
            VARIABLES.iter().find(|&variable| spelled.starts_with(variable))?;
        } else if relies_on_warps(&instruction.op) {
            return None;
        }
    }
    for launch in &kernel.launches {
        let edit = turn_block(context, launch)?;
        if code.snippet(&edit.span)?.replace(' ', "") != edit.text.replace(' ', "") {
            edits.insert(edit);
        }
    }
    let title = "Swap `threadIdx.x` and `threadIdx.y`".to_owned();
    let fix = Fix::new("swap-axes", Safety::Unsafe, title, edits.into_iter().collect());
    Some(fix.claiming(kernel.definition.clone()).only_if(Condition::AllLaunchesSeen))
}

fn relies_on_warps(op: &Op) -> bool {
    match op {
        Op::Load { access, .. } | Op::Store { access, .. } => access.is_volatile,

        _ => matches!(
            op,
            Op::Warp { .. }
                | Op::Matrix { .. }
                | Op::Fragment(_)
                | Op::Sync(Sync::Warp { .. })
                | Op::Async { .. }
                | Op::Special { which: Special::Lane | Special::WarpSize, .. }
                | Op::Compute { class: ComputeClass::TensorCore, .. }
        ),
    }
}

/// Rewrites the block at the launch, and not at its variable, from which the grid may be computed.
/// A square block is turned too, since another build or caller may give it other sides.
fn turn_block(context: &KernelContext<'_>, launch: &LaunchSite) -> Option<Edit> {
    let site = launch.configuration.get(1)?;
    let span = site.macro_body.as_ref().or(site.span.as_ref())?;
    let text = context.code.snippet(span)?;
    let sides: Vec<String> = if scan::is_word(&text) && launch.block[1] != Some(1) {
        "xyz".chars().map(|axis| format!("{text}.{axis}")).collect()
    } else {
        let inside = scan::bracketed(&text, text.starts_with("dim3").then_some(4)?, '(')?;
        if inside.end + 1 != text.len() || text.contains(['#', '<']) || text.contains("//") {
            return None;
        }
        scan::split(&text, inside, b',').into_iter().map(|side| text[side].to_owned()).collect()
    };
    let [x, y, rest @ ..] = sides.as_slice() else { return None };
    let turned: Vec<&str> = [y, x].into_iter().chain(rest).map(String::as_str).collect();
    Some(Edit::replace(span, format!("dim3({})", turned.join(", "))))
}
