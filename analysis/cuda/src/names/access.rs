//! Private and protected members, which matter only because naming one is a substitution failure.

use gpulint_syntax::Symbol;
use gpulint_syntax::ast::DeclarationKind;

use super::{Found, ScopeKind};
use crate::context::Context;
use crate::types::ClassId;

impl Context<'_> {
    /// Counts an error if code here may not name this member. A class with any friend lets all code in.
    pub fn check_access(&mut self, class: ClassId, name: Symbol) {
        let is_hidden = match self.lookups.hidden.get(&(class, name)) {
            Some(&known) => known,
            None => {
                let is_hidden = self.is_hidden(class, name);
                self.lookups.hidden.insert((class, name), is_hidden);
                is_hidden
            }
        };
        let is_denied = is_hidden && !self.is_inside(class);
        self.reject_if(is_denied);
    }

    fn is_hidden(&mut self, class: ClassId, name: Symbol) -> bool {
        let Some(definition) =
            self.class_definition(class).filter(|it| !it.syntax.hidden.is_empty())
        else {
            return false;
        };
        let members = || definition.syntax.members.iter().flatten();
        let mut own =
            members().filter(|it| Found::new(definition.scope, it).name() == Some(name)).peekable();
        let hidden = &definition.syntax.hidden;
        own.peek().is_some()
            && own.all(|it| {
                hidden.iter().any(|part| (part.start..part.end).contains(&it.range.start))
            })
            && !members().any(|it| matches!(it.kind, DeclarationKind::Friend(_)))
    }

    /// Whether the current scope lies in the class, or in one that derives from it.
    fn is_inside(&mut self, class: ClassId) -> bool {
        let mut scope = self.scope;
        loop {
            match self.scopes.kind(scope).clone() {
                ScopeKind::Namespace(_) => return false,
                ScopeKind::Class(own)
                    if self
                        .base_distance(self.classes[own].ty, self.classes[class].ty)
                        .is_some() =>
                {
                    return true;
                }
                _ => scope = self.scopes.parent(scope),
            }
        }
    }
}
