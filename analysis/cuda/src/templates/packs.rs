//! Pack expansions. The pattern is read once for each element, while lookup gives that element of
//! any pack that it finds.

use gpulint_syntax::Symbol;

use super::ResolvedArgument;
use crate::context::Context;
use crate::lower::Lowerer;
use crate::names::Entity;

#[derive(Clone, Copy, Default)]
pub struct PackExpansion {
    position: usize,
    /// The length of the packs met so far.
    length: Option<usize>,
    /// The element at this position stands for any number of them.
    is_open: bool,
}

impl<'a> Context<'a> {
    pub fn current_element(&mut self, elements: &[Entity]) -> Option<Entity> {
        let expansion = self.expansion.as_mut()?;
        expansion.length = Some(elements.len());
        match elements.get(expansion.position)? {
            Entity::PackExpansion(pattern) => {
                expansion.is_open = true;
                Some(Entity::clone(pattern))
            }
            element => Some(element.clone()),
        }
    }

    pub fn for_element<T>(
        &mut self,
        element: PackExpansion,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.expansion.replace(element);
        let result = read(self);
        self.expansion = outer;
        result
    }

    /// Expands a pattern into a list of arguments. One that holds placeholders stays an expansion.
    pub fn expand_arguments(
        &mut self,
        arguments: &mut Vec<ResolvedArgument>,
        mut read: impl FnMut(&mut Self) -> ResolvedArgument,
    ) {
        let mut element_at = |this: &mut Self, position| {
            this.for_element(PackExpansion { position, ..PackExpansion::default() }, |this| {
                let element = read(this);
                let PackExpansion { length, is_open, .. } = this.expansion.unwrap_or_default();
                match (is_open || length.is_none()) && element.is_dependent(&this.types) {
                    true => (ResolvedArgument::PackExpansion(element.into()), length),
                    false => (element, length),
                }
            })
        };
        // Reading an argument emits no code, so the reading that shows the packs also gives the first element.
        let ((first, length), is_valid) = self.sfinae(|this| element_at(this, 0));
        if length != Some(0) {
            self.reject_if(!is_valid);
            arguments.push(first);
            arguments.extend((1..length.unwrap_or(1)).map(|position| element_at(self, position).0));
        }
    }

    pub fn pack_length(&mut self, name: Symbol) -> Option<usize> {
        match self.lookup_whole(name)? {
            Entity::Pack(elements) => Some(elements.len()),
            _ => None,
        }
    }

    /// One for each element of the packs in a pattern, and one in all if it names no known pack.
    pub fn expansions<T>(
        &mut self,
        read: impl FnOnce(&mut Lowerer<'_, 'a>) -> T,
    ) -> Vec<PackExpansion> {
        let length = self.for_element(PackExpansion::default(), |this| {
            // Only reading the pattern shows its packs, and they may be empty.
            this.sfinae(|this| this.scratch(read));
            this.expansion?.length
        });
        let positions = 0..length.unwrap_or(1);
        positions.map(|position| PackExpansion { position, ..PackExpansion::default() }).collect()
    }
}
