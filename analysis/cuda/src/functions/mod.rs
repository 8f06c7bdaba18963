//! Functions. An [`Overload`] is one declaration; with template arguments it makes an instance, which
//! has a type and is lowered at most once for each side. Instances are numbered for the whole unit.

mod definitions;
mod instances;
mod overloads;
mod ranking;

use crate::names::ItemId;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use gpulint_ir::{FunctionId, index_type};
use gpulint_syntax::Symbol;
use gpulint_syntax::ast::{
    self, Attribute, AttributeKind, Expr, FunctionBody, FunctionKind, Initializer, Path, Signature,
    Specifiers, TemplateParameter, TokenRange,
};
pub use overloads::Arguments;
pub use ranking::Rank;
use rustc_hash::FxHashMap;

use crate::context::{Context, Side};
use crate::names::{Found, Owner, Scope};
use crate::templates::ResolvedArgument;
use crate::types::{ClassId, Ty};

index_type!(pub OverloadId);

/// What a function's name means: its overloads, and the template arguments written after it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Overloads {
    pub candidates: Rc<[OverloadId]>,
    pub explicit: Option<Rc<[ResolvedArgument]>>,
}

impl From<Rc<[OverloadId]>> for Overloads {
    fn from(candidates: Rc<[OverloadId]>) -> Self {
        Self { candidates, explicit: None }
    }
}

/// A declared function, function template or lambda.
#[derive(Clone, Copy)]
pub struct Overload<'a> {
    pub name: Symbol,
    pub name_range: TokenRange,
    pub owner: Owner,
    pub scope: Scope,
    pub kind: FunctionKind,
    pub template_parameters: &'a [TemplateParameter],
    pub signature: &'a Signature,
    pub specifiers: Specifiers,
    pub attributes: &'a [Attribute],
    pub member_initializers: &'a [(Path, Initializer)],
    pub body: Option<&'a ast::CompoundStatement>,
    pub is_deleted: bool,
}

impl<'a> Overload<'a> {
    /// The class of `this`, if it has one.
    pub fn object_class(&self) -> Option<ClassId> {
        match self.owner {
            Owner::Class(class) if !self.specifiers.has(Specifiers::STATIC) => Some(class),
            _ => None,
        }
    }

    pub fn is_kernel(&self) -> bool {
        self.specifiers.has(Specifiers::GLOBAL)
    }

    /// The arguments of the attribute with this name.
    pub fn attribute(&self, wanted: &str) -> Option<&'a [Expr]> {
        self.attributes.iter().find_map(|attribute| match &attribute.kind {
            AttributeKind::Other(name, arguments) if *name == wanted => Some(arguments.as_slice()),
            _ => None,
        })
    }
}

pub struct FunctionInstance {
    pub overload: OverloadId,
    /// One for each template parameter, then one for each parameter that is declared `auto`.
    pub arguments: Rc<[ResolvedArgument]>,
    /// Binds the template parameters.
    pub scope: Scope,
    /// Adjusted, with packs expanded.
    pub parameters: Rc<[Ty]>,
    /// How many of `parameters` each declared parameter became.
    pub counts: Rc<[usize]>,
    /// Holds `auto` until the body has been read.
    pub result: Ty,
    /// The first argument is the address for the result. A function that deduces its result always
    /// takes one, because its parameters are numbered before its result is known.
    pub takes_result_address: bool,
    /// Substituting the arguments met no error.
    pub is_valid: bool,
    /// One of its constraints could not be worked out.
    pub is_doubtful: bool,
    /// `extern template` says that another unit holds it.
    pub is_elsewhere: bool,
    definition: Option<FunctionId>,
}

/// The parameter types of a template, with placeholders for its parameters.
struct Pattern {
    first_placeholder: u32,
    /// One for each declared parameter.
    parameters: Vec<Ty>,
    result: Ty,
}

#[derive(Default)]
pub struct Functions<'a> {
    overloads: Vec<Overload<'a>>,
    declared: FxHashMap<(Scope, TokenRange), OverloadId>,
    patterns: FxHashMap<OverloadId, Rc<Pattern>>,
    instances: Vec<FunctionInstance>,
    /// By the arguments as deduced and as completed.
    by_arguments: FxHashMap<(OverloadId, Vec<Option<ResolvedArgument>>), Option<FunctionId>>,
    /// How many instances of each template have a value argument that is not known.
    vague_instances: FxHashMap<OverloadId, usize>,
    /// `None` while it is being lowered.
    pub bodies: FxHashMap<(FunctionId, Side), Option<Rc<gpulint_ir::Function>>>,
}

impl<'a> Functions<'a> {
    pub fn add(&mut self, overload: Overload<'a>) -> OverloadId {
        self.overloads.push(overload);
        OverloadId::new(self.overloads.len() - 1)
    }

    pub fn declaration(&self, function: FunctionId) -> Overload<'a> {
        self[self[function].overload]
    }
}

impl<'a> Index<OverloadId> for Functions<'a> {
    type Output = Overload<'a>;

    fn index(&self, id: OverloadId) -> &Overload<'a> {
        &self.overloads[id.index()]
    }
}

impl Index<FunctionId> for Functions<'_> {
    type Output = FunctionInstance;

    fn index(&self, id: FunctionId) -> &FunctionInstance {
        &self.instances[id.index()]
    }
}

impl IndexMut<FunctionId> for Functions<'_> {
    fn index_mut(&mut self, id: FunctionId) -> &mut FunctionInstance {
        &mut self.instances[id.index()]
    }
}

impl<'a> Context<'a> {
    pub fn overload(
        &mut self,
        owner: Owner,
        found: &Found<'a>,
        syntax: &'a ast::FunctionDeclaration,
    ) -> OverloadId {
        let key = (found.scope, syntax.name.range);
        if let Some(&id) = self.functions.declared.get(&key) {
            return id;
        }
        let id = self.functions.add(Overload {
            name: syntax.name.last().name,
            name_range: syntax.name.range,
            owner,
            scope: found.scope,
            kind: syntax.kind,
            template_parameters: found.parameters.unwrap_or_default(),
            signature: &syntax.signature,
            specifiers: syntax.specifiers,
            attributes: &syntax.attributes,
            member_initializers: &syntax.member_initializers,
            body: match &syntax.body {
                FunctionBody::Block(block) => Some(block),
                _ => None,
            },
            is_deleted: matches!(syntax.body, FunctionBody::Deleted),
        });
        self.functions.declared.insert(key, id);
        id
    }

    /// Takes the body of the one function that an item defines from the item as it is now.
    pub fn replace_body(&mut self, item: ItemId) {
        let Some(new) = self.item_declarations(item).find_map(|found| found.function()) else {
            return;
        };
        let FunctionBody::Block(body) = &new.body else { return };
        let Functions { overloads, instances, bodies, .. } = &mut self.functions;
        let is_edited =
            |it: &Overload| it.name_range == new.name.range && self.scopes.item(it.scope) == item;
        overloads.iter_mut().filter(|it| is_edited(it)).for_each(|it| it.body = Some(body));
        bodies.retain(|(function, _), _| {
            !is_edited(&overloads[instances[function.index()].overload.index()])
        });
    }

    /// With its namespaces and class, without template arguments.
    pub fn function_name(&self, function: FunctionId) -> String {
        let overload = self.functions.declaration(function);
        format!("{}{}", self.scope_prefix(overload.scope), overload.name)
    }

    pub fn is_prelude_function(&self, function: FunctionId) -> bool {
        self.index.is_prelude(self.scopes.item(self.functions[function].scope))
    }
}
