//! `static_assert` as a check on ourselves: in code that compiles, one that fails proves that we misread it.

use gpulint_syntax::ast::{DeclarationKind, Expr};

use crate::context::{Context, Side};
use crate::types::Ty;

impl<'a> Context<'a> {
    pub fn check_assertion(&mut self, condition: &'a Expr) {
        if self.checks_assertions() && self.fails(condition) {
            let site = self.site(condition.range);
            self.at(site, |this| {
                this.doubt("a `static_assert` fails, so the code does not compile or was misread")
            });
        }
    }

    /// Checks those of the class of a variable.
    pub fn check_class_assertions(&mut self, ty: Ty) {
        let Some(class) = self.types.class(ty).filter(|_| self.checks_assertions()) else { return };
        if self.classes[class].fails_assertion.is_none() {
            let fails = self.member_declarations(class).any(|member| match member.kind {
                DeclarationKind::StaticAssert(it) => {
                    self.within(member.scope, |this| this.fails(it))
                }
                _ => false,
            });
            self.classes[class].fails_assertion = Some(fails);
        }
        if self.classes[class].fails_assertion == Some(true) {
            let name = self.classes[class].name;
            self.doubt(&format!(
                "a `static_assert` of `{name}` fails, so the code does not compile or was misread"
            ));
        }
    }

    fn checks_assertions(&self) -> bool {
        self.side == Side::Device && !self.body.is_scratch && self.body.is_live()
    }

    fn fails(&mut self, condition: &'a Expr) -> bool {
        self.sfinae(|this| this.constant_integer(condition)) == (Some(0), true)
    }
}
