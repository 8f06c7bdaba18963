//! Classes, each completed only as far as some question needs: first its definition among the
//! specialisations, then its bases, then its layout.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use gpulint_ir::index_type;
use gpulint_syntax::ast::{self, DeclarationKind, FunctionBody, FunctionKind, TokenRange};
use gpulint_syntax::{Symbol, name};
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::{Kind, Ty};
use crate::context::Context;
use crate::functions::OverloadId;
use crate::lower::Closure;
use crate::names::{Entity, Found, Owner, Scope, ScopeKind};
use crate::templates::{ResolvedArgument, TemplateId};

index_type!(pub ClassId);

pub struct ClassInfo<'a> {
    /// Empty if it has none.
    pub name: Symbol,
    pub ty: Ty,
    /// The scope of its declaration, without template parameters.
    pub outer: Scope,
    /// For an instance of a template, all its arguments with packs spliced in.
    pub template: Option<(TemplateId, Rc<[ResolvedArgument]>)>,
    pub closure: Option<Rc<Closure>>,
    /// `None` until it is asked for.
    pub needs_destruction: Option<bool>,
    pub fails_assertion: Option<bool>,
    /// What the `typedef` that defines it asks for, else 1.
    pub(super) alias_align: u32,
    pub(super) layout: Option<Rc<Layout<'a>>>,
    /// `None` until it is asked for.
    definition: Option<Option<ClassDefinition<'a>>>,
    bases: Option<Rc<[Ty]>>,
    constructors: Option<Rc<[OverloadId]>>,
}

#[derive(Clone)]
pub struct ClassDefinition<'a> {
    pub syntax: &'a ast::Class,
    /// The scope of its members.
    pub scope: Scope,
    /// The values of the parameters of the template or specialisation that defines it.
    pub arguments: Rc<[ResolvedArgument]>,
}

#[derive(Default)]
pub struct Classes<'a> {
    all: Vec<ClassInfo<'a>>,
    declared: FxHashMap<(Scope, TokenRange), Ty>,
}

impl Classes<'_> {
    /// The instances of templates of which an object may have been made.
    pub fn laid_out_instances(&self) -> Vec<ClassId> {
        let all = self.all.iter().enumerate();
        all.filter(|(_, class)| class.template.is_some() && class.layout.is_some())
            .map(|(index, _)| ClassId::new(index))
            .collect()
    }
}

impl<'a> Index<ClassId> for Classes<'a> {
    type Output = ClassInfo<'a>;

    fn index(&self, id: ClassId) -> &ClassInfo<'a> {
        &self.all[id.index()]
    }
}

impl IndexMut<ClassId> for Classes<'_> {
    fn index_mut(&mut self, id: ClassId) -> &mut Self::Output {
        &mut self.all[id.index()]
    }
}

impl<'a> Context<'a> {
    pub fn new_class(&mut self, name: Symbol, outer: Scope) -> ClassId {
        let id = ClassId::new(self.classes.all.len());
        self.classes.all.push(ClassInfo {
            name,
            ty: self.types.intern(Kind::Class(id)),
            outer,
            template: None,
            closure: None,
            needs_destruction: None,
            fails_assertion: None,
            alias_align: 1,
            layout: None,
            definition: None,
            bases: None,
            constructors: None,
        });
        id
    }

    /// The type of a class that is no template, declared in the current scope.
    pub fn declare_class(&mut self, syntax: &'a ast::Class) -> Ty {
        let key = (self.scope, syntax.range);
        if let Some(&ty) = self.classes.declared.get(&key) {
            return ty;
        }
        let name = syntax.name.as_ref().map_or(name!(""), |path| path.last().name);
        let id = self.new_class(name, self.scope);
        self.define_class(id, syntax, self.scope, Rc::default());
        self.classes.declared.insert(key, self.classes[id].ty);
        self.classes[id].ty
    }

    fn define_class(
        &mut self,
        id: ClassId,
        syntax: &'a ast::Class,
        scope: Scope,
        arguments: Rc<[ResolvedArgument]>,
    ) {
        let scope = self.scopes.push(scope, ScopeKind::Class(id));
        let definition =
            syntax.members.as_ref().map(|_| ClassDefinition { syntax, scope, arguments });
        self.classes[id].definition = Some(definition);
    }

    pub fn class_definition(&mut self, id: ClassId) -> Option<ClassDefinition<'a>> {
        if self.classes[id].definition.is_none() {
            self.classes[id].definition = Some(None);
            let (template, arguments) = self.classes[id].template.clone()?;
            let (found, arguments) = self.bounded(|this| this.select(template, &arguments))??;
            if let DeclarationKind::Class(syntax) = found.kind {
                self.define_class(id, syntax, found.scope, arguments.into());
            }
        }
        self.classes[id].definition.clone()?
    }

    pub fn member_declarations(
        &mut self,
        id: ClassId,
    ) -> impl Iterator<Item = Found<'a>> + use<'a> {
        self.class_definition(id).into_iter().flat_map(
            |ClassDefinition { syntax, scope, .. }| {
                syntax.members.iter().flatten().map(move |member| Found::new(scope, member))
            },
        )
    }

    pub fn is_union(&mut self, id: ClassId) -> bool {
        self.class_definition(id).is_some_and(|definition| definition.syntax.is_union)
    }

    /// The direct bases. One that would make a cycle is unknown.
    pub fn bases(&mut self, id: ClassId) -> Rc<[Ty]> {
        if let Some(bases) = &self.classes[id].bases {
            return bases.clone();
        }
        self.classes[id].bases = Some(Rc::default());
        let Some(ClassDefinition { syntax, scope, .. }) = self.class_definition(id) else {
            return Rc::default();
        };
        let (mut bases, _) = self.within(self.scopes.parent(scope), |this| {
            this.sfinae(|this| this.resolve_types(&syntax.bases))
        });
        let own = self.classes[id].ty;
        for base in &mut bases {
            if self.bounded(|this| this.base_distance(*base, own)) != Some(None) {
                *base = Ty::UNKNOWN;
            }
        }
        self.classes[id].bases.insert(bases.into()).clone()
    }

    pub fn has_unknown_base(&mut self, id: ClassId) -> bool {
        self.bases(id).iter().any(|&base| match self.types.class(base) {
            Some(base) => self.bounded(|this| this.has_unknown_base(base)).unwrap_or(true),
            None => true,
        })
    }

    /// How many steps of inheritance lead from `derived` to `base`; 0 for the same class.
    pub fn base_distance(&mut self, derived: Ty, base: Ty) -> Option<u32> {
        if derived.is(base) {
            return Some(0);
        }
        self.types.class(base)?;
        let bases = self.bases(self.types.class(derived)?);
        bases
            .iter()
            .find_map(|&next| Some(self.bounded(|this| this.base_distance(next, base))?? + 1))
    }

    /// The constructors that the user wrote or inherited, but not those that are defaulted or deleted.
    pub fn constructors(&mut self, id: ClassId) -> Rc<[OverloadId]> {
        if let Some(known) = &self.classes[id].constructors {
            return known.clone();
        }
        self.classes[id].constructors = Some(Rc::default());
        let mut constructors = Vec::new();
        for member in self.member_declarations(id) {
            match member.kind {
                DeclarationKind::Function(function)
                    if function.kind == FunctionKind::Constructor
                        && matches!(function.body, FunctionBody::None | FunctionBody::Block(_)) =>
                {
                    constructors.push(self.overload(Owner::Class(id), &member, function));
                }
                DeclarationKind::Using(path) => {
                    let [.., qualifier, last] = path.segments.as_slice() else { continue };
                    if qualifier.name != last.name {
                        continue;
                    }
                    let base = self.within(member.scope, |this| {
                        let entity = this.lookup(qualifier.name)?;
                        this.apply_arguments(entity, qualifier)
                    });
                    if let Some(Entity::Type(base)) = base
                        && let Some(base) = self.types.class(base)
                    {
                        let inherited = self.bounded(|this| this.constructors(base));
                        constructors.extend(inherited.iter().flat_map(|all| all.iter()));
                    }
                }
                _ => {}
            }
        }
        self.classes[id].constructors.insert(constructors.into()).clone()
    }

    pub fn is_prelude_class(&self, id: ClassId) -> bool {
        self.index.is_prelude(self.scopes.item(self.classes[id].outer))
    }

    /// The `T` of `std::initializer_list<T>`, also in a pattern.
    pub fn list_element(&self, ty: Ty) -> Option<Ty> {
        let (template, arguments) = match self.types.kind(self.types.without_reference(ty)) {
            Kind::Class(class) => self.classes[class].template.clone()?,
            Kind::Specialization(head, arguments) if let ResolvedArgument::Template(id) = *head => {
                (id, arguments)
            }
            _ => return None,
        };
        arguments
            .first()?
            .as_type()
            .filter(|_| self.templates[template].name == name!("initializer_list"))
    }

    pub fn closure_of(&self, ty: Ty) -> Option<Rc<Closure>> {
        self.classes[self.types.class(ty)?].closure.clone()
    }
}
