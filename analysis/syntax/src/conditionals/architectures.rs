//! The NVIDIA architectures that a piece of source tests for, through any chain of macros.
//!
//! The answer is a list of candidates, from the names and numbers alone. Preprocessing for one of
//! them tells what it really changes.

use std::collections::BTreeSet;

use gpulint_hardware::{CudaArch, Target, Variant};
use gpulint_ir::Span;
use rustc_hash::FxHashSet;

use super::{Conditionals, Outline, extent};
use crate::token::Kind;
use crate::{SourceFile, Symbol};

impl Conditionals<'_> {
    /// Those in and around a function, which is given by the name in its definition.
    pub fn architectures_of(&self, function: &Span) -> BTreeSet<CudaArch> {
        let Some((file, offset)) = self.locate(function) else { return BTreeSet::new() };
        let outline = file.conditionals();
        let mut words: Vec<Symbol> = conditions_at(outline, offset).collect();
        // A function that a macro defines has only the macro's name in the text.
        let bytes = self.body_after(file, offset).map_or(0..0, extent);
        words.extend(outline.tokens(&file.text, &bytes).iter().map(|token| token.text));
        let conditions = outline.within(&bytes).iter().flat_map(|branch| &branch.condition);
        words.extend(conditions.map(|token| token.text));
        self.architectures_behind(words)
    }

    /// Those that decide whether the text at an offset is read.
    pub(super) fn architectures_deciding(
        &self,
        file: &SourceFile,
        offset: u32,
    ) -> BTreeSet<CudaArch> {
        self.architectures_behind(conditions_at(file.conditionals(), offset).collect())
    }

    fn architectures_behind(&self, mut pending: Vec<Symbol>) -> BTreeSet<CudaArch> {
        let mut words = FxHashSet::default();
        while let Some(word) = pending.pop() {
            if !words.insert(word) {
                continue;
            }
            for (outline, definition) in self.definitions().get(&word).into_iter().flatten() {
                pending.extend(&definition.words);
                pending.extend(conditions_at(outline, definition.offset));
            }
        }
        let has = |test: fn(&str) -> bool| words.iter().any(|word| test(word));
        let mut found: BTreeSet<_> = words.iter().filter_map(|word| named_in(word)).collect();
        if has(|word| word.starts_with("__CUDA_ARCH") || word.starts_with("__CUDA_HAS_ARCH")) {
            let is_strict = has(|word| matches!(word, ">" | "<="));
            let is_suffixed = has(|word| word.starts_with("__CUDA") && word.contains("SPECIFIC"));
            let numbers = words.iter().filter(|word| word.kind() == Kind::Number);
            let numbers = numbers.filter_map(|word| word.trim_end_matches(['u', 'U']).parse().ok());
            let bounds =
                numbers.flat_map(|number: u32| [number, number.saturating_add(is_strict.into())]);
            for capability in bounds.filter_map(first_capability_from) {
                found.insert(CudaArch { capability, variant: Variant::Plain });
                found.extend(CudaArch::named(&format!("sm_{capability}a")).filter(|_| is_suffixed));
            }
            if is_suffixed {
                found.extend(["sm_90a", "sm_100a"].into_iter().filter_map(CudaArch::named));
            }
        }
        found
    }
}

fn conditions_at(outline: &Outline, offset: u32) -> impl Iterator<Item = Symbol> {
    outline.deciding(offset).flat_map(|branch| &branch.condition).map(|token| token.text)
}

/// 90 for a `__CUDA_ARCH__` of at least 900, or of at least 891.
fn first_capability_from(least: u32) -> Option<u32> {
    let mut capabilities = Target::architectures().filter_map(Target::compute_capability);
    capabilities.find(|capability| capability * 10 >= least)
}

/// The architecture in `__CUDA_ARCH_FEAT_SM90_ALL` or `NV_PROVIDES_SM_90`.
fn named_in(word: &str) -> Option<CudaArch> {
    let version = match word.strip_prefix("__CUDA_ARCH_FEAT_SM") {
        Some(rest) => rest.replace("_ALL", "a"),
        None => word.strip_prefix("NV_")?.split_once("_SM_")?.1.to_owned(),
    };
    CudaArch::named(&format!("sm_{version}"))
}
