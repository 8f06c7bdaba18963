//! The half of the front end that emits code, and the two ways into it.
//!
//! A [`Context`] has no body, so nothing that resolves a name, a type or an overload can emit an
//! instruction. Where it needs an expression, it starts a [`Lowerer`] with a body of its own.

use std::rc::Rc;

use gpulint_ir::{Function, SiteId};

use super::Body;
use crate::context::{Context, NO_SITE};
use crate::names::Scope;
use crate::templates::PackExpansion;

pub struct Lowerer<'l, 'a> {
    pub cx: &'l mut Context<'a>,
    pub body: &'l mut Body,
}

impl<'a> Context<'a> {
    pub fn next_body(&mut self) -> u32 {
        self.bodies += 1;
        self.bodies
    }

    /// Fills a body, apart from whatever is being lowered now.
    pub fn build(
        &mut self,
        mut body: Body,
        scope: Scope,
        fill: impl FnOnce(&mut Lowerer<'_, 'a>),
    ) -> Rc<Function> {
        let outer =
            (std::mem::replace(&mut self.current_site, body.builder.site), self.expansion.take());
        self.open_functions += 1;
        self.sfinae(|cx| cx.within(scope, |cx| fill(&mut Lowerer { cx, body: &mut body })));
        self.open_functions -= 1;
        (self.current_site, self.expansion) = outer;
        Rc::new(body.finish())
    }

    /// Runs `work` with a body that is then dropped. It sees the types of the variables around it,
    /// but not their values.
    pub fn scratch<T>(&mut self, work: impl FnOnce(&mut Lowerer<'_, 'a>) -> T) -> T {
        let body = &mut Body::scratch(self.next_body(), self.current_site);
        self.within(self.scope, |cx| work(&mut Lowerer { cx, body }))
    }
}

impl<'a> Lowerer<'_, 'a> {
    /// Runs `work` with instructions placed at `site`, if that is one.
    pub fn at<T>(&mut self, site: SiteId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.body.builder.site, self.cx.current_site);
        if site != NO_SITE {
            (self.body.builder.site, self.cx.current_site) = (site, site);
        }
        let result = work(self);
        (self.body.builder.site, self.cx.current_site) = outer;
        result
    }

    /// [`Context::within`], with the same body.
    pub fn within<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Lowerer<'_, 'a>) -> T) -> T {
        self.cx.within(scope, |cx| work(&mut Lowerer { cx, body: self.body }))
    }

    /// [`Context::sfinae`], with the same body.
    pub fn sfinae<T>(&mut self, work: impl FnOnce(&mut Lowerer<'_, 'a>) -> T) -> (T, bool) {
        self.cx.sfinae(|cx| work(&mut Lowerer { cx, body: self.body }))
    }

    /// [`Context::bounded`], with the same body.
    pub fn bounded<T>(&mut self, step: impl FnOnce(&mut Lowerer<'_, 'a>) -> T) -> Option<T> {
        self.cx.bounded(|cx| step(&mut Lowerer { cx, body: self.body }))
    }

    /// [`Context::for_element`], with the same body.
    pub fn for_element<T>(
        &mut self,
        element: PackExpansion,
        read: impl FnOnce(&mut Lowerer<'_, 'a>) -> T,
    ) -> T {
        self.cx.for_element(element, |cx| read(&mut Lowerer { cx, body: self.body }))
    }
}
