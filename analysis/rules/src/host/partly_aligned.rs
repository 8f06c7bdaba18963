//! The part of `misaligned-vector` that reads host code: a launcher that tests only some of its pointers.

use gpulint_ir::Space;

use crate::{Findings, HostContext, Severity};

pub(crate) fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    for (launch, analysis) in host.launches() {
        let (Some(test), Some(analysis)) = (&launch.alignment_test, analysis) else { continue };
        let Some(parameters) = analysis.instance.program.entry_parameters() else { continue };
        let widest = |&position: &usize| {
            let name = &parameters.get(position)?.name;
            let accesses = analysis.facts.accesses.iter();
            let own = accesses.filter(|access| {
                access.space == Space::Global && access.name.as_ref() == Some(name)
            });
            // Eight bytes may be one `double` or `int64_t`.
            own.max_by_key(|access| access.width)
                .filter(|access| access.width > 8)
                .map(|access| (name, access))
        };
        let Some((tested, _)) = test.tested.iter().find_map(widest) else { continue };
        let Some((name, access)) = test.untested.iter().find_map(widest) else { continue };
        let width = access.width;
        host.at_launch(findings, launch, |kernel| {
            format!("the alignment of `{tested}` is tested before `{kernel}` runs, but not that of `{name}`")
        })
        .label(format!("faults unless `{name}` is a multiple of {width}"))
        .related(host.code.span(&test.place), "the test")
        .related(analysis.instance.map.stack(&access.place).next(), format!("a {width}-byte access to `{name}`"))
        .help("test every pointer that the kernel uses as a vector")
        .at_most(Severity::Hint);
    }
}
