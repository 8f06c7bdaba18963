//! Code lenses: one line of figures above each kernel, for each target.

use std::collections::BTreeMap;

use gpulint_engine::hardware::Vendor;
use gpulint_engine::{Cancellable, KernelReport, Target};
use gpulint_present::{distinct, kernel};
use tower_lsp::lsp_types::{CodeLens, Command, Range, TextDocumentIdentifier};

use super::summary;
use crate::protocol::{Place, SHOW_ASSEMBLY, SHOW_KERNEL};
use crate::view::View;

pub(crate) fn all(view: &View) -> Cancellable<Vec<CodeLens>> {
    if !view.settings.display.lenses {
        return Ok(Vec::new());
    }
    let mut definitions = BTreeMap::<_, BTreeMap<Target, Vec<_>>>::new();
    for kernel in view.outcome.kernels.iter().filter(|it| view.is_here(&it.span)) {
        let targets = definitions.entry((&kernel.definition, &kernel.span)).or_default();
        targets.entry(kernel.target).or_default().push(kernel);
    }
    let mut lenses = Vec::new();
    for ((definition, name), targets) in definitions {
        let position = view.range(name)?.start;
        let top = if view.is_here(definition) { view.range(definition)?.start } else { position };
        let lens = |title: String, command: &str, target: Option<Target>| {
            let text_document = TextDocumentIdentifier::new(view.document.uri.clone());
            let place = Place { text_document, position, target: target.map(|it| it.to_string()) };
            let arguments = serde_json::to_value(place).ok().map(|place| vec![place]);
            let command = Some(Command::new(title, command.into(), arguments));
            CodeLens { range: Range::new(top, top), command, data: None }
        };
        for (&target, instances) in &targets {
            let figures = figures(view, instances);
            let title = if targets.len() > 1 { format!("{target}: {figures}") } else { figures };
            lenses.push(lens(title, SHOW_KERNEL, Some(target)));
        }
        let compiled = targets.values().flatten().filter(|it| !kernel::is_estimate(it));
        let languages = distinct(compiled.map(|it| match it.target.vendor() {
            Vendor::Nvidia => "PTX and SASS",
            Vendor::Amd => "ISA",
        }));
        if !languages.is_empty() {
            lenses.push(lens(languages.join(", "), SHOW_ASSEMBLY, None));
        }
    }
    Ok(lenses)
}

/// The instances' times and bounds, their range of occupancy, and the most of each resource.
fn figures(view: &View, instances: &[&KernelReport]) -> String {
    let most = |amount: fn(&KernelReport) -> u64| {
        instances.iter().copied().max_by_key(|it| amount(it)).filter(|it| amount(it) > 0)
    };
    let names = distinct(instances.iter().map(|kernel| &kernel.template_arguments)).len();
    let parts = [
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
    summary::lead(view, instances).into_iter().chain(parts.into_iter().flatten()).collect::<Vec<_>>().join(" · ")
}
