use std::ops::Range;

use gpulint_ir::SiteId;

use crate::fixes::scan::{self, Region};
use crate::{Code, Edit, Findings, Fix, KernelContext, Safety, Severity, rule};

rule! {
    /// ## What it finds
    /// Inline PTX that writes memory, waits or fences, and has no `"memory"` clobber.
    ///
    /// `cp.async` and its commit need none. A wait is flagged only if C++ accesses memory after it with
    /// no barrier between, and a fence if it does so on either side. A write is only a hint unless C++
    /// uses the same array with no barrier between.
    ///
    /// ## Why it is wrong
    /// The compiler does not read the instructions of an `asm` statement. Without the clobber it may keep
    /// a stale value in a register across a store, or move a load ahead of the wait that makes it valid.
    /// `volatile` orders the statement only with other `volatile` ones.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void clear(float* out) {
    ///     asm volatile("st.global.cs.f32 [%0], %1;" :: "l"(out + threadIdx.x), "f"(0.0f));
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void clear(float* out) {
    ///     asm volatile("st.global.cs.f32 [%0], %1;" :: "l"(out + threadIdx.x), "f"(0.0f) : "memory");
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// Nothing but other `volatile` statements ever touches that memory in this kernel.
    ///
    /// ## Fix safety
    /// Adding the clobber is safe: it only takes freedom from the compiler.
    name: "asm-missing-clobber",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    for found in &kernel.facts.hazards.missing_clobbers {
        // A statement in a toolkit header has no span, and is not the user's to change.
        let Some(&site) = found.place.last().filter(|&&site| kernel.code.map.span(site).is_some())
        else {
            continue;
        };
        let (effect, risk) = match found.writes {
            true => ("writes memory", "keep values of that memory in registers across it"),
            false => ("orders memory", "move loads and stores across it"),
        };
        let message = format!("inline `{}` {effect}, but has no \"memory\" clobber", found.opcode);
        findings
            .at(&found.place, message)
            .note(format!("the compiler may {risk}"))
            .help("add `\"memory\"` to the statement's clobbers")
            .fixes(fix(&kernel.code, site))
            .at_most(if found.is_observed { Severity::Warning } else { Severity::Hint });
    }
}

fn fix(code: &Code<'_>, site: SiteId) -> Option<Fix> {
    /// The template, outputs, inputs and clobbers.
    const SECTIONS: usize = 4;
    let region = Region::new(code.sources, code.spelling(site)?)?;
    let inside = scan::bracketed(&region.code, region.code.find('(')?, '(')?;
    let sections = scan::split(&region.code, inside.clone(), b':');
    let written = code.snippet(&region.span(inside.clone()))?;
    // A macro may stand for further sections, and `%` is plain text until the first `:`.
    let has_macro = |section: &Range<usize>| {
        let operands = scan::split(&region.code, section.clone(), b',').into_iter();
        operands
            .map(|operand| &region.code[operand])
            .any(|text| text.starts_with(scan::is_word_character))
    };
    if sections[1..].iter().any(has_macro)
        || region.code.contains('#')
        || sections.len() == 1 && (written.contains('%') || !sections[0].is_empty())
    {
        return None;
    }
    let separator = match SECTIONS.checked_sub(sections.len())? {
        // The region has its literals blanked, so other clobbers show only in the source.
        0 => match &written[region.code[inside.clone()].rfind(':')?..] {
            clobbers if clobbers.contains('/') => return None,
            clobbers => if clobbers.contains('"') { "," } else { "" }.to_owned(),
        },
        missing => format!(" {}", ":".repeat(missing)),
    };
    let end = region.span(inside.end..inside.end);
    let edit = Edit::before(&end, format!("{separator} \"memory\""));
    Some(Fix::new("clobber", Safety::Safe, "Add the `\"memory\"` clobber".to_owned(), vec![edit]))
}
