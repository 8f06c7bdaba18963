//! The kernels that inactive branches define.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use gpulint_hardware::CudaArch;
use gpulint_ir::Span;
use rustc_hash::FxHashSet;

use super::Conditionals;
use crate::items::Splitter;
use crate::token::{Kind, Token, kind_at};
use crate::{SourceFile, Symbol, name};

#[derive(Clone, Debug, PartialEq)]
pub struct HiddenKernel {
    /// Its own, or that of the macro which defines it.
    pub name: Symbol,
    pub is_macro: bool,
    /// Its definition, or the name of the macro.
    pub span: Span,
    /// What would show it, as the object of "needs".
    pub needs: String,
    /// The architectures that the conditions around it test for.
    pub architectures: BTreeSet<CudaArch>,
}

impl Conditionals<'_> {
    pub fn hidden_kernels(&self) -> Vec<HiddenKernel> {
        let mut hidden = Vec::new();
        for file in self.unit.files.iter().filter(|file| self.may_define_kernels(file)) {
            for branch in self.inactive(file) {
                if self.item_at(file, branch.body.start).is_some() {
                    continue;
                }
                let tokens = file.conditionals().tokens(&file.text, &branch.body);
                for (name, is_macro, bytes) in self.kernels_in(file, &tokens) {
                    hidden.push(HiddenKernel {
                        name,
                        is_macro,
                        needs: self.needs(file, branch),
                        architectures: self.architectures_deciding(file, bytes.start),
                        span: file.span(bytes),
                    });
                }
            }
        }
        hidden
    }

    /// Spares the outlines of the many headers that have nothing to do with kernels.
    fn may_define_kernels(&self, file: &SourceFile) -> bool {
        file.key == self.unit.files[0].key
            || file.path.extension().is_some_and(|extension| extension == "cuh")
            || file.mentions_kernel()
    }

    fn kernels_in(
        &self,
        file: &Arc<SourceFile>,
        tokens: &[Token],
    ) -> Vec<(Symbol, bool, Range<u32>)> {
        let (mut splitter, mut found) = (Splitter::default(), Vec::new());
        let outer = splitter.enter(Some(file));
        for (index, token) in tokens.iter().enumerate() {
            if token.kind != Kind::Identifier || !self.expands_to_kernel(token.text) {
                splitter.push(*token);
            } else if kind_at(tokens, index + 1) == Kind::OpenParen {
                found.push((token.text, true, token.start..token.end));
            } else {
                splitter.push(token.respelled(name!("__global__")));
            }
        }
        splitter.leave(outer);
        for item in splitter.items.iter().filter(|item| item.is_kernel() && !item.is_prototype()) {
            let name = item.declares().last().filter(|_| item.is_function());
            found.extend(name.map(|&name| (name, false, super::extent(item.all_tokens()))));
        }
        found
    }

    fn expands_to_kernel(&self, name: Symbol) -> bool {
        let definitions = self.definitions();
        if !definitions.contains_key(&name) {
            return false;
        }
        let (mut pending, mut seen) = (vec![name], FxHashSet::default());
        while let Some(name) = pending.pop() {
            if name == "__global__" {
                return true;
            }
            let bodies = definitions.get(&name).into_iter().flatten();
            pending.extend(bodies.flat_map(|(_, it)| &it.words).filter(|&&word| seen.insert(word)));
        }
        false
    }
}
