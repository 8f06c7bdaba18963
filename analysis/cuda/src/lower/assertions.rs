//! `static_assert` as a check on ourselves: in code that compiles, one that fails proves that we misread it.

use gpulint_syntax::ast::{DeclarationKind, Expr};

use super::Lowerer;
use crate::context::Side;
use crate::types::Ty;

impl<'a> Lowerer<'_, 'a> {
    pub fn check_assertion(&mut self, condition: &'a Expr) {
        if self.checks_assertions() && self.fails(condition) {
            let site = self.cx.site(condition.range);
            self.at(site, |this| {
                this.doubt("a `static_assert` fails, so the code does not compile or was misread")
            });
        }
    }

    /// Checks those of the class of a variable.
    pub fn check_class_assertions(&mut self, ty: Ty) {
        let Some(class) = self.cx.types.class(ty).filter(|_| self.checks_assertions()) else {
            return;
        };
        if self.cx.classes[class].fails_assertion.is_none() {
            let fails = self.cx.member_declarations(class).any(|member| match member.kind {
                DeclarationKind::StaticAssert(it) => {
                    self.within(member.scope, |this| this.fails(it))
                }
                _ => false,
            });
            self.cx.classes[class].fails_assertion = Some(fails);
        }
        if self.cx.classes[class].fails_assertion == Some(true) {
            let name = self.cx.classes[class].name;
            self.doubt(&format!(
                "a `static_assert` of `{name}` fails, so the code does not compile or was misread"
            ));
        }
    }

    fn checks_assertions(&self) -> bool {
        self.cx.side == Side::Device && !self.body.is_scratch && self.body.is_live()
    }

    fn fails(&mut self, condition: &'a Expr) -> bool {
        self.sfinae(|this| this.cx.constant_integer(condition)) == (Some(0), true)
    }
}
