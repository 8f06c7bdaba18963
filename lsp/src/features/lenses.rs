//! Code lenses: one line of figures above each kernel.

use std::collections::BTreeMap;

use gpulint_engine::hardware::Vendor;
use gpulint_engine::{Cancellable, KernelReport, Target};
use gpulint_present::{distinct, kernel, time};
use tower_lsp::lsp_types::{
    CodeLens, Command, Range, TextDocumentIdentifier, TextDocumentPositionParams,
};

use crate::protocol::{SHOW_ASSEMBLY, SHOW_KERNEL};
use crate::view::View;

pub(crate) fn all(view: &View) -> Cancellable<Vec<CodeLens>> {
    if !view.display.lenses {
        return Ok(Vec::new());
    }
    let mut definitions = BTreeMap::<_, BTreeMap<Target, Vec<_>>>::new();
    for kernel in view.outcome.kernels.iter().filter(|it| view.is_here(&it.span)) {
        let targets = definitions.entry((&kernel.definition, &kernel.span)).or_default();
        targets.entry(kernel.target).or_default().push(kernel);
    }
    let mut lenses = Vec::new();
    for ((definition, name), targets) in definitions {
        let name = view.range(name)?.start;
        let top = if view.is_here(definition) { view.range(definition)?.start } else { name };
        let document = TextDocumentIdentifier::new(view.document.uri.clone());
        let place = serde_json::to_value(TextDocumentPositionParams::new(document, name)).ok();
        let lens = |title: String, command: &str| CodeLens {
            range: Range::new(top, top),
            command: Some(Command::new(
                title,
                command.into(),
                place.clone().map(|place| vec![place]),
            )),
            data: None,
        };
        for (target, instances) in &targets {
            let figures = figures(instances);
            let title = if targets.len() > 1 { format!("{target}: {figures}") } else { figures };
            lenses.push(lens(title, SHOW_KERNEL));
        }
        if let Some(compiled) = targets.values().flatten().find(|it| !kernel::is_estimate(it)) {
            let title = match compiled.target.vendor() {
                Vendor::Nvidia => "PTX and SASS",
                Vendor::Amd => "ISA",
            };
            lenses.push(lens(title.into(), SHOW_ASSEMBLY));
        }
    }
    Ok(lenses)
}

/// The time where the instances of one target agree on it, their range of occupancy, and the most of each resource.
fn figures(instances: &[&KernelReport]) -> String {
    let most = |amount: fn(&KernelReport) -> u64| {
        instances.iter().copied().max_by_key(|it| amount(it)).filter(|it| amount(it) > 0)
    };
    let names = distinct(instances.iter().map(|kernel| &kernel.template_arguments)).len();
    let alike = |part: fn(&KernelReport) -> Option<String>| match &distinct(
        instances.iter().map(|it| part(it)),
    )[..]
    {
        [only] => only.clone(),
        _ => None,
    };
    let parts = [
        alike(time::microseconds),
        alike(|it| time::bound(it).map(|bound| format!("bound by {bound}"))),
        Some(format!("{} occupancy", kernel::occupancy_range(instances))),
        most(|it| it.resources.registers.into())
            .map(|it| format!("{} {}s", kernel::registers(it), it.target.words().register)),
        most(|it| it.resources.known_shared()).map(|it| {
            format!(
                "{} {}",
                kernel::shared_total(it),
                it.target.words().shared_memory.trim_end_matches(" memory")
            )
        }),
        most(|it| it.resources.spilled_bytes())
            .and_then(kernel::spills)
            .map(|bytes| format!("{bytes} spilled")),
        (names > 1).then(|| format!("{names} instances")),
        most(|it| it.incomplete.len() as u64).map(|_| "partly analysed".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
