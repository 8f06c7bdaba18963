//! The parts of a value, each with the path by which a user would name it.

use gpulint_ir::DataMember;
use gpulint_syntax::name;

use super::{ClassId, Kind, Length, Ty};
use crate::context::Context;
use crate::templates::ResolvedArgument;

impl Context<'_> {
    /// Calls `visit` with the path, offset and type of each scalar in a value, until it gives `None`.
    /// A union counts as its first member.
    pub fn visit_scalars(
        &mut self,
        ty: Ty,
        path: &mut String,
        offset: u64,
        visit: &mut dyn FnMut(&str, u64, Ty) -> Option<()>,
    ) -> Option<()> {
        let length = path.len();
        match self.types.kind(ty) {
            Kind::Array(element, Length::Known(count)) => {
                let size = self.extent(element).size;
                for position in 0..count {
                    path.push_str(&format!("[{position}]"));
                    let offset = offset + position * size;
                    self.bounded(|this| this.visit_scalars(element, path, offset, visit))??;
                    path.truncate(length);
                }
            }
            Kind::Array(..) => {}
            Kind::Class(class) if let Some(elements) = self.tuple_elements(class) => {
                for (position, start, element) in elements {
                    path.push_str(&format!("[{position}]"));
                    self.bounded(|this| this.visit_scalars(element, path, offset + start, visit))??;
                    path.truncate(length);
                }
            }
            Kind::Class(class) => {
                let count = if self.is_union(class) { 1 } else { usize::MAX };
                for field in self.layout(class).fields.iter().take(count) {
                    if let Some(name) = field.name.filter(|name| !name.is_empty()) {
                        // The prelude's own members have reserved names, which the user never wrote.
                        if !name.starts_with("__") {
                            path.extend([".", &name]);
                        }
                    }
                    let offset = offset + field.offset;
                    self.bounded(|this| this.visit_scalars(field.ty, path, offset, visit))??;
                    path.truncate(length);
                }
            }
            _ => visit(path, offset, ty)?,
        }
        Some(())
    }

    /// The members that a user can name. Those of a union share their bytes, so it has none.
    pub fn data_members(&mut self, class: ClassId) -> Vec<DataMember> {
        let (layout, is_union) = (self.layout(class), self.is_union(class));
        let members = layout.fields.iter().filter(|_| !is_union).filter_map(|field| {
            let name = field.name.filter(|name| !name.is_empty() && !name.starts_with("__"))?;
            let element = self.types.element(field.ty).map(|(element, _)| element);
            let element = element.filter(|&it| self.types.element(it).is_none());
            Some(DataMember {
                name: name.as_str().into(),
                bytes: field.offset..field.offset + self.extent(field.ty).size,
                element_size: element.map(|it| self.extent(it).size.max(1)),
            })
        });
        members.collect()
    }

    /// The position, offset and type of each element that a tuple stores. Its fields have names such as
    /// `rest_.first_`, which mean nothing to its user.
    fn tuple_elements(&mut self, class: ClassId) -> Option<Vec<(usize, u64, Ty)>> {
        let (_, arguments) = self.classes[class]
            .template
            .clone()
            .filter(|_| self.classes[class].name == name!("tuple"))?;
        let types = arguments.iter().flat_map(|argument| match argument {
            ResolvedArgument::Pack(all) => &all[..],
            one => std::slice::from_ref(one),
        });
        let types: Vec<Ty> = types.map(ResolvedArgument::as_type).collect::<Option<_>>()?;
        let (mut elements, mut next) = (Vec::new(), 0);
        let mut pending: Vec<_> =
            self.layout(class).fields.iter().rev().map(|it| (it.offset, it.ty)).collect();
        while let Some((offset, ty)) = pending.pop() {
            if let Some(skipped) = types[next..].iter().position(|it| it.is(ty)) {
                elements.push((next + skipped, offset, ty));
                next += skipped + 1;
            } else {
                let storage = self.layout(self.types.class(ty)?);
                pending.extend(storage.fields.iter().rev().map(|it| (offset + it.offset, it.ty)));
            }
        }
        Some(elements)
    }
}
