//! Plausible arguments for a template that nothing instantiates, chosen by the parameters' names.

use gpulint_ir::{FunctionId, Operand};
use gpulint_syntax::ast::{TemplateParameter, TemplateParameterKind};

use crate::context::Context;
use crate::functions::OverloadId;
use crate::templates::ResolvedArgument;
use crate::types::{Kind, Ty};

/// For an integer whose name holds one of the words, the value; the first row that fits counts.
const INTEGERS: [(&[&str], i64); 6] = [
    (&["warp_size", "warpsize", "wave"], 32),
    (&["per", "vec", "pack", "unroll", "warps", "items", "stage", "tm", "tn"], 4),
    (&["pad", "skew", "radius"], 1),
    (&["_x", "_y", "tile"], 16),
    (&["thread", "block"], 128),
    (&["dim", "head"], 64),
];
const OTHER_INTEGER: i64 = 32;
const INDEX_WORDS: [&str; 6] = ["idx", "index", "int", "size", "offset", "id"];

impl<'a> Context<'a> {
    /// An instance with the defaults, and assumed arguments where there are none; and whether any is.
    pub fn assumed_instance(&mut self, id: OverloadId) -> Option<(FunctionId, bool)> {
        let overload = self.functions[id];
        let slots: Vec<Option<ResolvedArgument>> = self.within(overload.scope, |this| {
            let slots = overload.template_parameters.iter().map(|parameter| {
                let slot = (parameter.default.is_none() && !parameter.is_pack)
                    .then(|| this.assumed_argument(parameter));
                this.bind_parameters(
                    std::slice::from_ref(parameter),
                    &[],
                    std::slice::from_ref(&slot),
                );
                slot
            });
            slots.collect()
        });
        let is_assumed = slots.iter().any(Option::is_some);
        Some((self.instantiate(id, slots)?, is_assumed))
    }

    fn assumed_argument(&mut self, parameter: &'a TemplateParameter) -> ResolvedArgument {
        let name =
            parameter.name.map_or_else(String::new, |identifier| identifier.name.to_lowercase());
        let holds = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let ty = match &parameter.kind {
            TemplateParameterKind::Type if holds(&INDEX_WORDS) || name == "i" => {
                return ResolvedArgument::Type(Ty::INT);
            }
            TemplateParameterKind::Type => return ResolvedArgument::Type(Ty::FLOAT),
            TemplateParameterKind::Template => return ResolvedArgument::Unknown,
            TemplateParameterKind::Value(ty) => self.resolve_type(ty).unqualified(),
        };
        let value = match self.types.kind(ty) {
            Kind::Enum(id) => self.enums[id].enumerators.first().and_then(|(_, value)| *value),
            _ if ty == Ty::BOOL => Some(0),
            _ if ty.is_integer() => Some(
                INTEGERS.iter().find(|(words, _)| holds(words)).map_or(OTHER_INTEGER, |row| row.1),
            ),
            _ => None,
        };
        value.map_or(ResolvedArgument::Unknown, |value| {
            ResolvedArgument::Value(ty, Operand::Int(value))
        })
    }
}
