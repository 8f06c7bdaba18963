//! Device functions that one unit declares and another defines, as under `nvcc -rdc`.
//!
//! Where it is only declared, such a function is lowered with no blocks and with its *symbol* for a
//! name: `geometry::scale<4>(float*, int)`. The unit that defines it finds it by that symbol.

use gpulint_ir::{FunctionId, Lowered};
use gpulint_syntax::ast::{FunctionBody, Specifiers};

use super::link::Linker;
use crate::Sema;
use crate::context::{Context, Side};
use crate::names::{Entity, Found, Owner};

/// The word that a file must hold to define a symbol: its unqualified name, or `operator`.
pub fn symbol_word(symbol: &str) -> &str {
    let is_outside_word = |c: char| !c.is_alphanumeric() && c != '_';
    let mut parts = symbol.split(['(', '<']).next().unwrap_or(symbol).split("::");
    let last = parts.clone().last().unwrap_or(symbol);
    let name = parts.find(|part| part.starts_with("operator ")).unwrap_or(last);
    name.split(is_outside_word).next().unwrap_or(name)
}

impl Sema<'_> {
    /// The device function of this symbol with all that it calls, if the unit defines it for others.
    pub fn lower_export(&mut self, symbol: &str) -> Option<Lowered> {
        self.context.begin(Side::Device);
        let function = self.context.export(symbol)?;
        let mut linker = Linker::new(&mut self.context);
        linker.add_entry(function);
        Some(linker.finish().lowered)
    }
}

impl<'a> Context<'a> {
    /// Whether it is a device function without a body here, which another unit may define.
    pub fn is_import(&self, function: FunctionId) -> bool {
        let overload = self.functions.declaration(function);
        self.side == Side::Device
            && overload.body.is_none()
            && overload.specifiers.has(Specifiers::DEVICE)
            && !overload.is_deleted
            && !self.is_prelude_function(function)
            && self.has_symbol(function)
    }

    /// A symbol does not spell the arguments of a class template, so its members have none.
    fn has_symbol(&self, function: FunctionId) -> bool {
        let overload = self.functions.declaration(function);
        match overload.owner {
            Owner::Class(class) => self.classes[class].template.is_none(),
            _ => !overload.specifiers.has(Specifiers::STATIC) && !overload.is_kernel(),
        }
    }

    pub fn symbol(&self, function: FunctionId) -> String {
        let (overload, instance) =
            (self.functions.declaration(function), &self.functions[function]);
        let arguments = match self.argument_names(&instance.arguments).as_slice() {
            [] => String::new(),
            names => format!("<{}>", names.join(", ")),
        };
        let parameters = instance.parameters.iter().map(|ty| self.type_name(ty.unqualified()));
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        let qualifier = if overload.signature.qualifiers.is_const { " const" } else { "" };
        format!("{}{arguments}({parameters}){qualifier}", self.function_name(function))
    }

    fn export(&mut self, symbol: &str) -> Option<FunctionId> {
        let (unit, word) = (self.index.unit, symbol_word(symbol));
        for (position, item) in unit.items.iter().enumerate() {
            if !item.declares().iter().any(|name| symbol_word(name) == word) {
                continue;
            }
            for found in self.item_declarations(self.index.user_item(position)) {
                let exported = self.defined_by(found).into_iter().find(|&function| {
                    self.functions.declaration(function).body.is_some()
                        && self.has_symbol(function)
                        && self.symbol(function) == symbol
                });
                if exported.is_some() {
                    return exported;
                }
            }
        }
        None
    }

    /// The function that a declaration defines or instantiates; for a method, all its overloads.
    fn defined_by(&mut self, found: Found<'a>) -> Vec<FunctionId> {
        let Some(function) = found.function() else { return Vec::new() };
        if found.instantiation == Some(false) || found.is_specialization() {
            return Vec::from_iter(self.named_instance(&found));
        }
        if !matches!(function.body, FunctionBody::Block(_)) || found.parameters.is_some() {
            return Vec::new();
        }
        let mut overloads = Vec::new();
        match self.within(found.scope, |this| this.resolve_qualifier(&function.name)) {
            Some(Entity::Type(ty)) => {
                let Some(class) = self.types.class(ty) else { return Vec::new() };
                for member in self.member_declarations(class) {
                    if let Some(method) = member.function()
                        && member.name() == found.name()
                    {
                        overloads.push(self.overload(Owner::Class(class), &member, method));
                    }
                }
            }
            _ => overloads.extend(self.namespace_overload(found)),
        }
        overloads.retain(|&overload| !self.functions[overload].is_generic());
        let defined = |overload| {
            let declared = self.instance_with(overload, &[])?;
            Some(self.definition(declared))
        };
        overloads.into_iter().filter_map(defined).collect()
    }
}
