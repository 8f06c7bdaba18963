//! Sizes, alignments and field offsets, by the Itanium ABI on a 64-bit machine.
//!
//! A member of unknown type is given eight bytes, so that values still flow through the other
//! members. The class is then inexact, and its size is never used for an address.

use std::rc::Rc;

use gpulint_syntax::Symbol;
use gpulint_syntax::ast::{
    self, Attribute, AttributeKind, DeclarationKind, Initializer, Specifiers,
};

use super::{ClassId, Kind, Length, Ty};
use crate::context::Context;
use crate::templates::ResolvedArgument;

/// Larger than any real object, and small enough that sums of sizes cannot overflow.
const MAX_SIZE: u64 = 1 << 44;
const MAX_ALIGN: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub size: u64,
    pub align: u32,
    pub is_exact: bool,
}

impl Extent {
    const UNKNOWN: Self = Self { size: 8, align: 8, is_exact: false };
    const EMPTY: Self = Self { size: 0, align: 1, is_exact: true };
}

/// The bits of its storage unit that a member has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    pub start: u8,
    pub width: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldLayout<'a> {
    /// `None` for a base, and empty for an anonymous union or struct.
    pub name: Option<Symbol>,
    pub ty: Ty,
    pub offset: u64,
    pub bits: Option<BitField>,
    pub initializer: Option<&'a Initializer>,
}

impl FieldLayout<'_> {
    pub fn new(name: Option<Symbol>, ty: Ty) -> Self {
        Self { name, ty, offset: 0, bits: None, initializer: None }
    }
}

pub struct Layout<'a> {
    pub extent: Extent,
    /// The bases, then the members.
    pub fields: Vec<FieldLayout<'a>>,
    /// It holds no data, though its size is 1.
    pub is_empty: bool,
    /// It or a base has a virtual function.
    is_polymorphic: bool,
}

impl Layout<'_> {
    fn without_fields(extent: Extent) -> Self {
        Self { extent, fields: Vec::new(), is_empty: false, is_polymorphic: false }
    }
}

/// Places fields one after another, counting in bits.
struct Placer<'a> {
    layout: Layout<'a>,
    end: u64,
    is_union: bool,
}

impl<'a> Placer<'a> {
    fn new(is_union: bool) -> Self {
        Self { layout: Layout::without_fields(Extent::EMPTY), end: 0, is_union }
    }

    /// Starts with the pointer to the table of virtual functions.
    fn place_table_pointer(&mut self) {
        self.end = 64;
        self.layout.extent.align = 8;
    }

    fn place(&mut self, mut field: FieldLayout<'a>, extent: Extent, width: Option<u64>) {
        let after = if self.is_union { 0 } else { self.end };
        let unit = extent.size * 8;
        let aligned = after.next_multiple_of(u64::from(extent.align) * 8);
        let (start, bits) = match width {
            Some(width) if (1..=unit.min(64)).contains(&width) => {
                let start = if after % unit + width <= unit { after } else { aligned };
                field.bits = Some(BitField { start: (start % unit) as u8, width: width as u8 });
                field.offset = start / unit * extent.size;
                (start, width)
            }
            _ => {
                field.offset = aligned / 8;
                (aligned, if width == Some(0) { 0 } else { unit })
            }
        };
        self.end = self.end.max(start + bits).min(MAX_SIZE * 8);
        let whole = &mut self.layout.extent;
        whole.is_exact &= extent.is_exact;
        // A bit-field without a name is only padding, and does not align its class.
        if width.is_none() || field.name.is_some_and(|name| !name.is_empty()) {
            whole.align = whole.align.max(extent.align);
            self.layout.fields.push(field);
        }
    }

    fn finish(mut self, align: u32) -> Layout<'a> {
        let extent = &mut self.layout.extent;
        extent.align = extent.align.max(align);
        extent.size = self.end.div_ceil(8).max(1).next_multiple_of(extent.align.into());
        self.layout.is_empty = self.end == 0;
        self.layout
    }
}

impl<'a> Context<'a> {
    pub fn extent(&mut self, ty: Ty) -> Extent {
        match self.types.kind(ty) {
            Kind::Class(class) => self.layout(class).extent,
            Kind::Array(element, length) => {
                let element = self.extent(element);
                let size = match length {
                    Length::Known(length) => element.size.checked_mul(length),
                    _ => None,
                };
                match size.filter(|&size| size <= MAX_SIZE) {
                    Some(size) => Extent { size, ..element },
                    None => Extent { is_exact: false, ..element },
                }
            }
            Kind::Void => Extent { size: 1, ..Extent::EMPTY },
            _ if self.types.is_unknown(ty) => Extent::UNKNOWN,
            _ => {
                let bytes = self.types.ir(ty).bytes();
                Extent { size: bytes.into(), align: bytes, is_exact: true }
            }
        }
    }

    pub fn size_of(&mut self, ty: Ty) -> Option<u64> {
        let extent = self.extent(ty);
        extent.is_exact.then_some(extent.size)
    }

    pub fn is_empty_class(&mut self, ty: Ty) -> bool {
        self.types.class(ty).is_some_and(|class| self.layout(class).is_empty)
    }

    fn is_polymorphic(&mut self, ty: Ty) -> bool {
        self.types.class(ty).is_some_and(|class| self.layout(class).is_polymorphic)
    }

    pub fn layout(&mut self, class: ClassId) -> Rc<Layout<'a>> {
        if let Some(layout) = &self.classes[class].layout {
            return layout.clone();
        }
        let unknown = Layout::without_fields(Extent::UNKNOWN);
        let unknown = self.classes[class].layout.insert(Rc::new(unknown)).clone();
        let layout = self.class_definition(class).and_then(|definition| {
            self.within(definition.scope, |this| {
                this.sfinae(|this| this.bounded(|this| this.lay_out(class, definition.syntax))).0
            })
        });
        self.classes[class].layout.insert(layout.map_or(unknown, Rc::new)).clone()
    }

    /// Gives a class that has no syntax, such as a closure, these members.
    pub fn lay_out_as(&mut self, class: ClassId, members: impl IntoIterator<Item = (Symbol, Ty)>) {
        let mut placer = Placer::new(false);
        for (name, ty) in members {
            placer.place(FieldLayout::new(Some(name), ty), self.extent(ty), None);
        }
        self.classes[class].layout = Some(Rc::new(placer.finish(1)));
    }

    fn lay_out(&mut self, class: ClassId, syntax: &'a ast::Class) -> Layout<'a> {
        let mut placer = Placer::new(syntax.is_union);
        let most_align = self.packing(&syntax.attributes).unwrap_or(u32::MAX);
        let bases = self.bases(class);
        let is_virtual =
            |function: &ast::FunctionDeclaration| function.specifiers.has(Specifiers::VIRTUAL);
        let has_virtual =
            self.member_declarations(class).any(|member| member.function().is_some_and(is_virtual));
        let inherits_table = bases.iter().any(|&base| self.is_polymorphic(base));
        placer.layout.is_polymorphic = has_virtual || inherits_table;
        if has_virtual && !inherits_table {
            placer.place_table_pointer();
        }
        for &base in bases.iter() {
            let mut extent = self.extent(base);
            if self.is_empty_class(base) {
                extent.size = 0;
            }
            let base = self.unless_incomplete(base);
            placer.place(FieldLayout::new(None, base), extent, None);
        }
        for member in self.member_declarations(class) {
            let DeclarationKind::Variable(variable) = member.kind else { continue };
            if variable.specifiers.has(Specifiers::STATIC) {
                continue;
            }
            let ty = self.resolve_type(&variable.ty);
            let mut extent = self.extent(ty);
            if matches!(variable.ty.kind, ast::TypeKind::Array(_, None)) {
                extent = Extent { size: 0, ..self.extent(self.types.innermost(ty)) };
            }
            extent.align = self.alias_alignment(&variable.ty, ty).unwrap_or(extent.align);
            if is_packed(&syntax.attributes) || is_packed(&variable.attributes) {
                extent.align = 1;
            }
            extent.align = extent.align.min(most_align);
            extent.align = extent.align.max(self.stated_alignment(&variable.attributes));
            let width = variable.bit_width.as_ref().and_then(|width| self.constant_integer(width));
            let mut field =
                FieldLayout::new(Some(variable.name.last().name), self.unless_incomplete(ty));
            field.initializer = variable.initializer.as_ref();
            placer.place(field, extent, width.map(|width| width as u64));
        }
        let mut layout = placer.finish(self.stated_alignment(&syntax.attributes));
        // An alias adds no padding, so its alignment may not hold for a next element.
        let (extent, align) = (&mut layout.extent, self.classes[class].alias_align);
        if extent.size.is_multiple_of(align.into()) {
            extent.align = extent.align.max(align);
        }
        layout
    }

    /// The limit that `#pragma pack` puts on the alignment of members.
    fn packing(&mut self, attributes: &'a [Attribute]) -> Option<u32> {
        let bytes = attributes.iter().find_map(|attribute| match &attribute.kind {
            AttributeKind::Other(name, arguments) if *name == "gpulint_pack" => arguments.first(),
            _ => None,
        });
        u32::try_from(self.constant_integer(bytes?)?).ok().filter(|bytes| bytes.is_power_of_two())
    }

    /// Makes a class unknown if it has no layout yet, so that no class holds itself.
    fn unless_incomplete(&mut self, ty: Ty) -> Ty {
        let Some(class) = self.types.class(self.types.innermost(ty)) else { return ty };
        let layout = self.layout(class);
        match layout.fields.is_empty() && !layout.extent.is_exact {
            true => self.types.unknown(&self.classes[class].name),
            false => ty,
        }
    }

    /// The largest `__align__` or `alignas` among the attributes, else 1.
    pub fn stated_alignment(&mut self, attributes: &'a [Attribute]) -> u32 {
        let alignments = attributes.iter().filter_map(|attribute| {
            let AttributeKind::Align(argument) = &attribute.kind else { return None };
            let align = match self.template_argument(argument) {
                ResolvedArgument::Type(ty) => self.extent(ty).align.into(),
                argument => argument.as_integer()? as u64,
            };
            (align.is_power_of_two() && align <= MAX_ALIGN).then_some(align as u32)
        });
        alignments.max().unwrap_or(1)
    }

    /// Remembers the alignment of an alias for `ty`, if it has one of its own.
    pub fn note_alignment(&mut self, alias: &'a ast::Alias, ty: Ty) {
        let stated = Some(self.stated_alignment(&alias.attributes)).filter(|&align| align > 1);
        if let Some(align) = stated.or_else(|| self.alias_alignment(&alias.ty, ty)) {
            self.types.aligned_aliases.insert((alias.name.name, ty.unqualified()), align);
        }
    }

    /// The alignment of the alias through which `ty` is written. It is no part of the type, so it
    /// reaches neither a template nor the target of a pointer.
    pub fn alias_alignment(&self, syntax: &ast::TypeExpr, ty: Ty) -> Option<u32> {
        match &syntax.kind {
            ast::TypeKind::Array(inner, _) => {
                self.alias_alignment(inner, self.types.element(ty)?.0)
            }
            ast::TypeKind::Named(path) => {
                self.types.aligned_aliases.get(&(path.last().name, ty.unqualified())).copied()
            }
            _ => None,
        }
    }

    /// A data member of a class, of its bases or of its anonymous members, with its whole offset.
    pub fn field(&mut self, class: ClassId, name: Symbol) -> Option<FieldLayout<'a>> {
        let layout = self.layout(class);
        if let Some(field) = layout.fields.iter().find(|field| field.name == Some(name)) {
            return Some(*field);
        }
        let mut unnamed =
            layout.fields.iter().filter(|field| field.name.is_none_or(|own| own.is_empty()));
        unnamed.find_map(|outer| {
            let class = self.types.class(outer.ty)?;
            let inner = self.bounded(|this| this.field(class, name))??;
            Some(FieldLayout { offset: outer.offset + inner.offset, ..inner })
        })
    }

    /// Where `base` lies in `derived`; 0 for the same class.
    pub fn base_offset(&mut self, derived: Ty, base: Ty) -> Option<u64> {
        if derived.is(base) {
            return Some(0);
        }
        self.base_distance(derived, base)?;
        let layout = self.layout(self.types.class(derived)?);
        let mut bases = layout.fields.iter().filter(|field| field.name.is_none());
        bases.find_map(|field| Some(field.offset + self.base_offset(field.ty, base)?))
    }
}

fn is_packed(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| attribute.kind == AttributeKind::Packed)
}
