//! The device code that a binary holds.

use std::collections::BTreeMap;

use gpulint_engine::{BinaryContents, ImageKind, Target};

use crate::count;

pub fn image_kind(kind: ImageKind) -> &'static str {
    match kind {
        ImageKind::MachineCode => "machine code",
        ImageKind::Ptx => "PTX",
        ImageKind::Intermediate => "link-time IR",
    }
}

/// A line for each architecture and kind of code in a binary: `sm_90 machine code: 3 kernels`.
pub fn contents(binary: &BinaryContents) -> impl Iterator<Item = String> {
    let mut totals = BTreeMap::new();
    for image in &binary.images {
        let order = image.arch.parse::<Target>().ok();
        *totals.entry((image.kind, order, &image.arch)).or_insert(0) += image.kernels;
    }
    totals.into_iter().map(|((kind, _, arch), kernels)| match kind {
        ImageKind::Intermediate => format!("{arch} {}", image_kind(kind)),
        _ => format!("{arch} {}: {}", image_kind(kind), count(kernels, "kernel")),
    })
}
