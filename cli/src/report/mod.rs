//! The formats of `gpulint report`.

pub mod html;
pub mod json;
pub mod text;

use gpulint_engine::KernelReport;
use gpulint_present::kernel::full_name;

/// The reports in groups that differ only in their target, which are shown side by side.
fn across_targets(kernels: &[KernelReport]) -> Vec<Vec<&KernelReport>> {
    let mut groups: Vec<Vec<&KernelReport>> = Vec::new();
    for kernel in kernels {
        let same_definition =
            groups.iter_mut().rev().take_while(|group| group[0].span == kernel.span);
        let group = same_definition
            .filter(|group| group.iter().all(|other| other.target != kernel.target))
            .filter(|group| {
                full_name(group[0]) == full_name(kernel) && group[0].block == kernel.block
            })
            .last();
        match group {
            Some(group) => group.push(kernel),
            None => groups.push(vec![kernel]),
        }
    }
    groups
}
