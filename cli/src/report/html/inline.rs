//! The small pieces that stand in a line of text: prose, chips, gains and kernels' names.

use gpulint_engine::phrase::count;
use gpulint_engine::{Gain, KernelReport, Severity};
use gpulint_present::{self as present, Grade};
use maud::{Markup, html};

use super::contents::ListedInstance;
use crate::output::printable;

/// A message, with what it puts between backticks as code.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in printable(text).split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

pub fn chip(grade: Grade, text: &str) -> Markup {
    let class = match grade {
        Grade::Unknown => "unknown",
        Grade::Good => "good",
        Grade::Fair => "fair",
        Grade::Poor => "poor",
    };
    html! { span.chip.(class) { (text) } }
}

pub fn severity(severity: Severity) -> Markup {
    html! { span.chip.(severity.as_str()) { (severity) } }
}

/// A chip such as `2 warnings` for each severity that occurs, the worst first.
pub fn tally(severities: impl Iterator<Item = Severity> + Clone) -> Markup {
    html! {
        @for severity in [Severity::Error, Severity::Warning, Severity::Hint] {
            @let total = severities.clone().filter(|&each| each == severity).count();
            @if total > 0 { span.chip.(severity.as_str()) { (count(total, severity.as_str())) } " " }
        }
    }
}

/// The figure, beside a bar as long as the share of the time that would be saved.
pub fn gain(gain: Gain) -> Markup {
    html! {
        @if let Some(figure) = present::time::gain(gain) {
            span.gain { b { (figure) } (meter(1.0 - 1.0 / gain.upper_bound())) }
        }
    }
}

/// A bar that is filled to a share from 0 to 1.
pub fn meter(share: f64) -> Markup {
    html! { span.meter { i style=(format!("width:{:.0}%", share.clamp(0.0, 1.0) * 100.0)) {} } }
}

/// The name, and then template arguments that give way when there is no room.
pub fn kernel_name(instance: &ListedInstance) -> Markup {
    let label = printable(&instance.name);
    let (code, launch) = label.trim_start_matches('`').rsplit_once('`').unwrap_or((&label, ""));
    let (name, arguments) = code.split_at(code.find('<').unwrap_or(code.len()));
    html! {
        span.name title=(printable(&instance.report.display_name())) {
            code { (name) }
            @if !arguments.is_empty() { code.arguments { (arguments) } }
            @if !launch.is_empty() { small { (launch) } }
        }
    }
}

/// The block and the target, where they tell an instance from the others of its kernel.
pub fn variant(kernel: &KernelReport, all: &[KernelReport]) -> String {
    let siblings = || all.iter().filter(|it| it.template_arguments == kernel.template_arguments);
    let parts = [
        siblings().any(|it| it.target != kernel.target).then(|| kernel.target.to_string()),
        (siblings().any(|it| it.target == kernel.target && it.block != kernel.block)).then(|| {
            format!("{} {}", kernel.target.words().block, present::kernel::block_shape(kernel))
        }),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
