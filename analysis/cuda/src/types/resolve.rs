//! From types as written to interned types.

use gpulint_syntax::ast::{self, AttributeKind, Builtin, Expr, ExprKind, Path, TypeKind};
use gpulint_syntax::{Symbol, name};

use super::{Kind, Length, Ty, path_name};
use crate::context::Context;
use crate::lower::{Value, ValueKind};
use crate::names::Entity;
use crate::templates::ResolvedArgument;

/// The most elements of a vector extension type.
const MAX_VECTOR: i64 = 256;

impl<'a> Context<'a> {
    /// `auto` gives [`Ty::AUTO`], which the caller deduces.
    pub fn resolve_type(&mut self, syntax: &'a ast::TypeExpr) -> Ty {
        let ty = self.bounded(|this| this.resolve_kind(&syntax.kind)).unwrap_or(Ty::UNKNOWN);
        self.types.qualified(ty, syntax.qualifiers.is_const, syntax.qualifiers.is_volatile)
    }

    /// Resolves a list, and expands the packs in it.
    pub fn resolve_types(&mut self, list: &'a [ast::TypeExpr]) -> Vec<Ty> {
        let mut arguments = Vec::new();
        for ty in list {
            self.push_type_argument(ty, &mut arguments);
        }
        arguments.iter().filter_map(ResolvedArgument::as_type).collect()
    }

    fn resolve_kind(&mut self, kind: &'a TypeKind) -> Ty {
        match kind {
            TypeKind::Builtin(builtin) => self.builtin_type(*builtin),
            TypeKind::Named(path) => match self.resolve_path(path) {
                Some(Entity::Type(ty)) => ty,
                // In `Layout Layout();` the member is declared only after its type.
                Some(Entity::Functions(_) | Entity::Field(_))
                    if let [only] = path.segments.as_slice()
                        && let Some(Entity::Type(ty)) = self.lookup_hidden(only.name) =>
                {
                    ty
                }
                _ => self.unknown_type(path),
            },
            TypeKind::Auto | TypeKind::DecltypeAuto => Ty::AUTO,
            TypeKind::Decltype(_) if self.scopes.is_pattern(self.scope) => Ty::DEPENDENT,
            TypeKind::Decltype(expression) => self.declared_type(expression),
            TypeKind::Pointer(target) => {
                let target = self.resolve_type(target);
                self.reject_if(
                    self.has_no_elements(target) || self.types.referent(target).is_some(),
                );
                self.types.pointer(target)
            }
            TypeKind::Reference(target) | TypeKind::RvalueReference(target) => {
                let target = self.resolve_type(target);
                self.reject_if(target.is(Ty::VOID) || self.has_no_elements(target));
                self.types.reference(target, matches!(kind, TypeKind::RvalueReference(_)))
            }
            TypeKind::Array(element, length) => {
                let element = self.resolve_type(element);
                let length = length.as_ref().map_or(Length::Unknown, |bound| self.length(bound));
                self.types.array(element, length)
            }
            TypeKind::Function(signature) => self.function_type(signature),
            TypeKind::Class(class) => self.declare_class(class),
            TypeKind::Enum(enumeration) => {
                let id = self.declare_enum(enumeration);
                self.enums[id].ty
            }
            TypeKind::Pack(pattern) => self.resolve_type(pattern),
            TypeKind::MemberPointer(class, member) => {
                let (class, member) = (self.resolve_path(class), self.resolve_type(member));
                let ty = match class {
                    Some(Entity::Type(class)) => self.member_pointer_type(class, member),
                    _ => None,
                };
                ty.unwrap_or_else(|| self.types.unknown("pointer to member"))
            }
            TypeKind::Error => Ty::UNKNOWN,
        }
    }

    fn has_no_elements(&self, ty: Ty) -> bool {
        matches!(self.types.element(ty), Some((_, Length::Known(0))))
    }

    /// A pointer to a data member is the prelude's struct that holds its offset. One to a method is not followed.
    pub fn member_pointer_type(&mut self, class: Ty, member: Ty) -> Option<Ty> {
        let is_dependent = self.types.is_dependent(class);
        self.reject_if(
            self.types.class(class).is_none() && !is_dependent && !self.types.is_unknown(class),
        );
        let Entity::Template(template) = self.lookup(name!("__member_pointer"))? else {
            return None;
        };
        let arguments = [class.unqualified(), member].map(ResolvedArgument::Type).into();
        match self.instantiate_template(template, arguments)? {
            Entity::Type(ty) if !self.types.is_function(member) => Some(ty),
            _ => None,
        }
    }

    pub fn function_type(&mut self, signature: &'a ast::Signature) -> Ty {
        let result = self.resolve_type(&signature.result);
        let mut parameters = Vec::new();
        for parameter in &signature.parameters {
            self.push_parameter_types(parameter, &mut parameters);
        }
        self.types.intern(Kind::Function(result, parameters.into()))
    }

    fn builtin_type(&mut self, builtin: Builtin) -> Ty {
        match builtin {
            Builtin::Void => Ty::VOID,
            Builtin::Bool => Ty::BOOL,
            Builtin::Char => Ty::CHAR,
            Builtin::SignedChar => Ty::SIGNED_CHAR,
            Builtin::UnsignedChar => Ty::UNSIGNED_CHAR,
            Builtin::Short => Ty::SHORT,
            Builtin::UnsignedShort => Ty::UNSIGNED_SHORT,
            Builtin::Int => Ty::INT,
            Builtin::UnsignedInt => Ty::UNSIGNED,
            Builtin::Long => Ty::LONG,
            Builtin::UnsignedLong => Ty::SIZE,
            Builtin::LongLong => Ty::LONG_LONG,
            Builtin::UnsignedLongLong => Ty::UNSIGNED_LONG_LONG,
            Builtin::Int128 => self.global_type(name!("__wide_signed")).unwrap_or(Ty::UNKNOWN),
            Builtin::UnsignedInt128 => {
                self.global_type(name!("__wide_unsigned")).unwrap_or(Ty::UNKNOWN)
            }
            Builtin::Float => Ty::FLOAT,
            Builtin::Double | Builtin::LongDouble => Ty::DOUBLE,
        }
    }

    pub fn unknown_type(&mut self, path: &Path) -> Ty {
        self.types.unknown(&path_name(path))
    }

    fn length(&mut self, bound: &'a Expr) -> Length {
        match self.value_argument(bound) {
            ResolvedArgument::Placeholder(id) => Length::Placeholder(id),
            argument => match argument.as_integer() {
                Some(length @ 0..) => Length::Known(length as u64),
                negative => {
                    self.reject_if(negative.is_some());
                    Length::Unknown
                }
            },
        }
    }

    /// The type of a parameter as the function's type has it: arrays and functions decay.
    pub fn adjusted(&mut self, ty: Ty) -> Ty {
        if self.types.referent(ty).is_some() { ty } else { self.types.decayed(ty) }
    }

    /// Adds the adjusted type of a parameter, or of each element of a pack.
    pub fn push_parameter_types(
        &mut self,
        syntax: &'a ast::ParameterDeclaration,
        types: &mut Vec<ResolvedArgument>,
    ) {
        self.push_adjusted_types(&syntax.ty, syntax.is_pack, types);
    }

    pub fn push_adjusted_types(
        &mut self,
        syntax: &'a ast::TypeExpr,
        is_pack: bool,
        types: &mut Vec<ResolvedArgument>,
    ) {
        let resolve = |this: &mut Self| {
            let ty = this.resolve_type(syntax);
            ResolvedArgument::Type(this.adjusted(ty))
        };
        match is_pack {
            true => self.expand_arguments(types, resolve),
            false => types.push(resolve(self)),
        }
    }

    /// `decltype(expression)`.
    fn declared_type(&mut self, expression: &'a Expr) -> Ty {
        let value = self.scratch(|this| {
            let value = this.expression(expression);
            this.cx.single_function(value)
        });
        self.declared_type_of(expression, &value)
    }

    /// What `decltype` gives for an expression that has this value.
    pub fn declared_type_of(&mut self, expression: &Expr, value: &Value) -> Ty {
        match expression.kind {
            ExprKind::Name(_) | ExprKind::Member { .. } => value.declared.unwrap_or(value.ty),
            ExprKind::Paren(ref inner)
                if matches!(
                    (&inner.kind, &value.kind),
                    (ExprKind::Member { .. }, ValueKind::Memory(_))
                ) =>
            {
                self.types.reference(value.ty, !value.is_lvalue())
            }
            _ => self.expression_type(value),
        }
    }

    /// A value's type, as a reference unless it is a prvalue.
    pub fn expression_type(&mut self, value: &Value) -> Ty {
        match value.declared.filter(|&ty| self.types.referent(ty).is_some()) {
            _ if value.is_lvalue() => self.types.reference(value.ty, false),
            Some(reference) => reference,
            None => value.ty,
        }
    }

    /// The type that an alias names. One with a vector attribute, as HIP code has, is a struct.
    pub fn resolve_alias(&mut self, alias: &'a ast::Alias) -> Ty {
        let ty = self.resolve_type(&alias.ty);
        if let Some(class) = self.types.class(ty)
            && self.classes[class].name.is_empty()
        {
            self.classes[class].name = alias.name.name;
        }
        if let (TypeKind::Class(_), Some(class)) = (&alias.ty.kind, self.types.class(ty)) {
            self.classes[class].alias_align = self.stated_alignment(&alias.attributes);
        }
        let count = alias.attributes.iter().find_map(|attribute| {
            let AttributeKind::Other(name, arguments) = &attribute.kind else { return None };
            let divisor = match name.as_str() {
                "ext_vector_type" => 1,
                "vector_size" => self.size_of(ty)? as i64,
                _ => return None,
            };
            self.constant_integer(arguments.first()?)?.checked_div(divisor)
        });
        let Some(count) = count else { return ty };
        let arguments =
            vec![ResolvedArgument::Type(ty), ResolvedArgument::integer(count.clamp(1, MAX_VECTOR))];
        let vector = match self.lookup(Symbol::new("__gpulint_vector")) {
            Some(Entity::Template(template)) => self.instantiate_template(template, arguments),
            _ => None,
        };
        match vector {
            Some(Entity::Type(vector)) => vector,
            _ => self.types.unknown(&alias.name.name),
        }
    }
}
