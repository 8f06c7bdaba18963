//! Types and template arguments as a user would write them.

use gpulint_ir::{FunctionId, Operand};
use gpulint_syntax::ast::Path;

use super::{Kind, Length, Ty};
use crate::context::Context;
use crate::templates::ResolvedArgument;

/// Templates can nest a type in itself until its name is of astronomical length.
const MAX_NESTING: u32 = 6;

/// A path without its template arguments.
pub fn path_name(path: &Path) -> String {
    let names: Vec<&str> = path.segments.iter().map(|segment| segment.name.as_str()).collect();
    names.join("::")
}

impl Context<'_> {
    pub fn type_name(&self, ty: Ty) -> String {
        self.nested_type_name(ty, 0)
    }

    /// The names of the arguments, with packs spliced in.
    pub fn argument_names(&self, arguments: &[ResolvedArgument]) -> Vec<String> {
        self.nested_argument_names(arguments, 0)
    }

    fn nested_type_name(&self, ty: Ty, depth: u32) -> String {
        if depth > MAX_NESTING {
            return "...".into();
        }
        let inner = |ty| self.nested_type_name(ty, depth + 1);
        let list = |arguments| self.nested_argument_names(arguments, depth + 1).join(", ");
        let name = match &self.types.kind(ty) {
            Kind::Void => "void".into(),
            Kind::Arithmetic(arithmetic) => arithmetic.name.into(),
            Kind::Null => "decltype(nullptr)".into(),
            Kind::Pointer(target) if ty.is_const => return format!("{}* const", inner(*target)),
            Kind::Pointer(target) => return format!("{}*", inner(*target)),
            Kind::Reference { target, is_rvalue: false } => format!("{}&", inner(*target)),
            Kind::Reference { target, is_rvalue: true } => format!("{}&&", inner(*target)),
            Kind::Array(element, Length::Known(length)) => format!("{}[{length}]", inner(*element)),
            Kind::Array(element, _) => format!("{}[]", inner(*element)),
            Kind::Function(result, parameters) => {
                format!("{}({})", inner(*result), list(parameters))
            }
            Kind::Class(class) => {
                let class = &self.classes[*class];
                let name = format!("{}{}", self.scope_prefix(class.outer), class.name);
                match &class.template {
                    Some((_, arguments)) => format!("{name}<{}>", list(arguments)),
                    None if class.closure.is_some() => "lambda".into(),
                    None => name,
                }
            }
            Kind::Enum(id) => {
                format!("{}{}", self.scope_prefix(self.enums[*id].outer), self.enums[*id].name)
            }
            Kind::Unknown(name) => name.to_string(),
            Kind::Placeholder(_) | Kind::Specialization(..) | Kind::Dependent => "auto".into(),
        };
        let constant = if ty.is_const { "const " } else { "" };
        let volatile = if ty.is_volatile { "volatile " } else { "" };
        format!("{constant}{volatile}{name}")
    }

    fn nested_argument_names(&self, arguments: &[ResolvedArgument], depth: u32) -> Vec<String> {
        let names =
            ResolvedArgument::spliced(arguments).into_iter().map(|argument| match argument {
                ResolvedArgument::Type(ty) => self.nested_type_name(ty, depth),
                ResolvedArgument::Value(ty, Operand::Int(value)) => self.integer_name(ty, value),
                ResolvedArgument::Object(ty, image) => {
                    let cells =
                        self.constants.images[image.index()].cells.iter().map(|&(_, _, value)| {
                            match value {
                                Operand::Int(value) => value.to_string(),
                                Operand::Float(bits) => f64::from_bits(bits).to_string(),
                                _ => "?".to_owned(),
                            }
                        });
                    format!("{}{{{}}}", self.type_name(ty), cells.collect::<Vec<_>>().join(", "))
                }
                ResolvedArgument::Value(_, Operand::Float(bits)) => {
                    f64::from_bits(bits).to_string()
                }
                ResolvedArgument::Value(_, Operand::Function(id)) => self.instance_name(id, depth),
                ResolvedArgument::Value(_, Operand::Kernel(id)) => {
                    self.instance_name(FunctionId(id.0), depth)
                }
                ResolvedArgument::Value(_, Operand::Object(id)) => {
                    self.objects[id.index()].object.name.to_string()
                }
                ResolvedArgument::Template(id) => {
                    let template = &self.templates[id];
                    format!("{}{}", self.scope_prefix(template.primary.scope), template.name)
                }
                _ => "?".into(),
            });
        names.collect()
    }

    fn instance_name(&self, function: FunctionId, depth: u32) -> String {
        let name = self.function_name(function);
        let arguments = &self.functions[function].arguments;
        if arguments.is_empty() || depth > MAX_NESTING {
            return name;
        }
        format!("{name}<{}>", self.nested_argument_names(arguments, depth + 1).join(", "))
    }

    fn integer_name(&self, ty: Ty, value: i64) -> String {
        match self.types.kind(ty) {
            Kind::Enum(id) => {
                let enumeration = &self.enums[id];
                let prefix = match enumeration.is_scoped {
                    true => format!("{}::", self.type_name(ty.unqualified())),
                    false => self.scope_prefix(enumeration.outer),
                };
                let named = enumeration.enumerators.iter().find(|(_, own)| *own == Some(value));
                named.map_or_else(|| value.to_string(), |(name, _)| format!("{prefix}{name}"))
            }
            Kind::Pointer(_) | Kind::Null if value == 0 => "nullptr".into(),
            _ if ty.is(Ty::BOOL) => (value != 0).to_string(),
            _ if self.types.is_signed(ty) => value.to_string(),
            _ => (value as u64).to_string(),
        }
    }
}
