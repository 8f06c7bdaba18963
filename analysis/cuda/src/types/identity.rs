//! The template arguments of an instance as a demangler spells them.
//!
//! The names that users are shown are cut short and may be shared by several instances. These are
//! for comparing with a compiler's symbols.

use gpulint_ir::{FunctionId, Identity, Name, Operand};

use super::{ClassId, Kind, Length, Ty};
use crate::context::Context;
use crate::names::{Owner, Scope, ScopeKind};
use crate::templates::ResolvedArgument;

/// Templates can nest a type in itself until its name is of astronomical length.
const MAX_BYTES: usize = 1 << 16;
const MAX_NESTING: u32 = 256;
const UNKNOWN: &str = "?";

impl Context<'_> {
    pub fn identity(&self, kernel: FunctionId) -> Identity {
        let mut printer =
            Printer { context: self, text: String::new(), inline_namespaces: Vec::new(), depth: 0 };
        printer.note_inline_namespaces(self.functions.declaration(kernel).scope);
        let arguments = ResolvedArgument::spliced(&self.functions[kernel].arguments).into_iter();
        let arguments = arguments.map(|argument| {
            printer.argument(&argument);
            std::mem::take(&mut printer.text).into()
        });
        Identity { arguments: arguments.collect(), inline_namespaces: printer.inline_namespaces }
    }
}

struct Printer<'c, 'a> {
    context: &'c Context<'a>,
    text: String,
    inline_namespaces: Vec<Name>,
    depth: u32,
}

impl Printer<'_, '_> {
    fn push(&mut self, text: impl ToString) {
        self.text += &text.to_string();
    }

    fn nested(&mut self, print: impl FnOnce(&mut Self)) {
        if self.depth >= MAX_NESTING || self.text.len() >= MAX_BYTES {
            return self.push(UNKNOWN);
        }
        self.depth += 1;
        print(self);
        self.depth -= 1;
    }

    fn list(&mut self, open: &str, arguments: &[ResolvedArgument], close: &str) {
        self.push(open);
        for (index, argument) in ResolvedArgument::spliced(arguments).iter().enumerate() {
            self.push(if index > 0 { ", " } else { "" });
            self.nested(|this| this.argument(argument));
        }
        self.push(close);
    }

    fn argument(&mut self, argument: &ResolvedArgument) {
        let context = self.context;
        match *argument {
            ResolvedArgument::Type(ty) => self.ty(ty),
            ResolvedArgument::Value(ty, Operand::Int(value)) if context.types.is_signed(ty) => {
                self.push(value)
            }
            ResolvedArgument::Value(_, Operand::Int(value)) => self.push(value as u64),
            ResolvedArgument::Value(_, Operand::Function(id)) => self.function(id),
            ResolvedArgument::Value(_, Operand::Kernel(id)) => self.function(FunctionId(id.0)),
            ResolvedArgument::Value(_, Operand::Object(id)) => {
                self.push(&context.objects[id.index()].object.name)
            }
            ResolvedArgument::Object(..) => {
                self.push(context.argument_names(std::slice::from_ref(argument)).concat())
            }
            ResolvedArgument::Template(id) => {
                let template = &context.templates[id];
                self.qualified(template.primary.scope, template.name.as_str());
            }
            _ => self.push(UNKNOWN),
        }
    }

    fn ty(&mut self, ty: Ty) {
        let context = self.context;
        match context.types.kind(ty) {
            Kind::Void | Kind::Arithmetic(_) | Kind::Null | Kind::Unknown(_) => {
                self.push(context.type_name(ty.unqualified()))
            }
            Kind::Pointer(target) => self.indirection(target, "*"),
            Kind::Reference { target, is_rvalue } => {
                self.indirection(target, if is_rvalue { "&&" } else { "&" })
            }
            Kind::Array(..) | Kind::Function(..) => return self.declarator(ty, ""),
            Kind::Class(class) => self.class(class),
            Kind::Enum(id) => {
                self.qualified(context.enums[id].outer, context.enums[id].name.as_str())
            }
            Kind::Placeholder(_) | Kind::Specialization(..) | Kind::Dependent => self.push(UNKNOWN),
        }
        self.push(if ty.is_const { " const" } else { "" });
        self.push(if ty.is_volatile { " volatile" } else { "" });
    }

    fn indirection(&mut self, target: Ty, sign: &str) {
        if let Kind::Array(..) | Kind::Function(..) = self.context.types.kind(target) {
            return self.declarator(target, &format!("({sign})"));
        }
        self.nested(|this| this.ty(target));
        self.push(sign);
    }

    /// An array or a function, with `inner` where a declaration would have the name.
    fn declarator(&mut self, mut ty: Ty, inner: &str) {
        if let Kind::Function(result, parameters) = self.context.types.kind(ty) {
            self.nested(|this| this.ty(result));
            return self.list(&format!(" {inner}("), &parameters, ")");
        }
        let mut bounds = String::new();
        while let Kind::Array(element, length) = self.context.types.kind(ty) {
            bounds += &match length {
                Length::Known(length) => format!("[{length}]"),
                _ => "[]".to_owned(),
            };
            ty = element;
        }
        self.nested(|this| this.ty(ty));
        self.push(format_args!(" {inner}{bounds}"));
    }

    fn class(&mut self, id: ClassId) {
        let class = &self.context.classes[id];
        if let Some(closure) = &class.closure {
            match closure.enclosing {
                Some(function) => self.nested(|this| this.function(function)),
                None => self.push(UNKNOWN),
            }
            return self.push("::{lambda}");
        }
        self.qualified(class.outer, class.name.as_str());
        if let Some((_, arguments)) = &class.template {
            self.list("<", arguments, ">");
        }
    }

    fn function(&mut self, id: FunctionId) {
        let context = self.context;
        let overload = context.functions.declaration(id);
        match overload.owner {
            Owner::Class(class) if context.classes[class].closure.is_some() => {
                self.class(class);
                self.push("::operator()");
            }
            _ => self.qualified(overload.scope, overload.name.as_str()),
        }
        let arguments = &context.functions[id].arguments;
        if !arguments.is_empty() {
            self.list("<", arguments, ">");
        }
        self.push("()");
    }

    fn qualified(&mut self, mut scope: Scope, name: &str) {
        let context = self.context;
        self.note_inline_namespaces(scope);
        loop {
            match *context.scopes.kind(scope) {
                ScopeKind::Namespace(namespace) => {
                    break self.push(context.index.prefix(namespace));
                }
                ScopeKind::Class(class) => {
                    self.nested(|this| this.class(class));
                    break self.push("::");
                }
                _ => scope = context.scopes.parent(scope),
            }
        }
        self.push(if name.is_empty() { UNKNOWN } else { name });
    }

    fn note_inline_namespaces(&mut self, scope: Scope) {
        let item = self.context.index.item(self.context.scopes.item(scope));
        for name in item.inline_namespaces().iter().map(|name| Name::from(name.as_str())) {
            if !self.inline_namespaces.contains(&name) {
                self.inline_namespaces.push(name);
            }
        }
    }
}
