//! Kernel definitions and their instances.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use gpulint_ir::{BlockSize, Function, FunctionId, KernelAttributes, KernelSignature};
use gpulint_syntax::ast::{AttributeKind, Expr, FunctionBody, Specifiers, TemplateArgument};
use gpulint_syntax::{AnnotationKind, Symbol, parse_template_arguments};
use rustc_hash::FxHashSet;

use super::link::{Linked, Linker};
use crate::SourceKernel;
use crate::context::{Context, NO_SITE, Side};
use crate::functions::OverloadId;
use crate::names::{Entity, Found, ItemId, Owner};

/// What the unit keeps of a [`Kernel`].
#[derive(Clone, Copy)]
pub struct KernelDefinition<'a> {
    pub overload: OverloadId,
    found: Found<'a>,
}

/// Parses `<float, 128>`. Instances refer to their syntax, so each text is kept, as names are.
fn parsed_arguments(text: &str) -> Option<&'static [TemplateArgument]> {
    static PARSED: Mutex<BTreeMap<Symbol, &'static [TemplateArgument]>> =
        Mutex::new(BTreeMap::new());
    let (key, mut parsed) =
        (Symbol::new(text), PARSED.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some(&known) = parsed.get(&key) {
        return Some(known);
    }
    let arguments = parse_template_arguments(text).ok()?.leak();
    parsed.insert(key, arguments);
    Some(arguments)
}

impl<'a> Context<'a> {
    /// The overload of a function that is declared at namespace scope, as lookup would find it.
    pub fn namespace_overload(&mut self, mut found: Found<'a>) -> Option<OverloadId> {
        let function = found.function()?;
        let mut namespace = self.scopes.namespace(found.scope);
        if found.qualifier().is_some() {
            let qualifier = self.within(found.scope, |this| this.resolve_qualifier(&function.name));
            let Entity::Namespace(qualifier) = qualifier? else { return None };
            namespace = qualifier;
            found.scope = self.scopes.root(self.scopes.item(found.scope), namespace);
        }
        Some(self.overload(Owner::Namespace(namespace), &found, function))
    }

    pub fn kernel_definitions(&mut self) -> (Vec<SourceKernel>, Vec<KernelDefinition<'a>>) {
        let items = self.index.unit.items.iter().enumerate().filter(|(_, item)| item.is_kernel());
        let mut kernels = Vec::new();
        for (position, _) in items {
            for found in self.item_declarations(self.index.user_item(position)) {
                kernels.extend(self.kernel_definition(position, found));
            }
        }
        kernels.into_iter().unzip()
    }

    fn kernel_definition(
        &mut self,
        position: usize,
        found: Found<'a>,
    ) -> Option<(SourceKernel, KernelDefinition<'a>)> {
        let function = found.function().filter(|function| {
            function.specifiers.has(Specifiers::GLOBAL)
                && matches!(function.body, FunctionBody::Block(_))
        })?;
        let (item, overload) = (&self.index.unit.items[position], self.namespace_overload(found)?);
        let name = function.name.last().name;
        let kernel = SourceKernel {
            name: name.as_str().into(),
            qualified_name: format!("{}{name}", self.scope_prefix(self.functions[overload].scope))
                .into(),
            name_span: item.site(function.name.range).span?,
            span: item.site(item.range()).span?,
            is_template: self.functions[overload].is_generic(),
            is_internal: function.specifiers.has(Specifiers::STATIC),

            item: position,
        };
        Some((kernel, KernelDefinition { overload, found }))
    }

    pub fn declared_instances(&mut self, definition: KernelDefinition<'a>) -> Vec<FunctionId> {
        let overload = self.functions[definition.overload];
        if !overload.is_generic() {
            let special = definition
                .found
                .is_specialization()
                .then(|| self.named_instance(&definition.found));
            return special
                .flatten()
                .or_else(|| self.instance_with(definition.overload, &[]))
                .into_iter()
                .collect();
        }
        let mut instances = Vec::new();
        for other in self.declarations(overload.owner, overload.name) {
            if other.instantiation == Some(false) {
                instances.extend(self.named_instance(&other));
            }
        }
        for annotation in self.index.item(self.scopes.item(overload.scope)).annotations() {
            if let AnnotationKind::Instantiate(text) = annotation.kind {
                instances.extend(self.spelled_instance(definition.overload, &text));
            }
        }
        let mut seen = FxHashSet::default();
        instances.retain(|&function| {
            self.functions[function].overload == definition.overload && seen.insert(function)
        });
        instances
    }

    /// The instance whose arguments are spelled as `<float, 128>`.
    pub fn spelled_instance(&mut self, overload: OverloadId, text: &str) -> Option<FunctionId> {
        let written = parsed_arguments(text)?;
        // The tokens belong to no item, so they are read as the prelude's are: without sites.
        let namespace = self.scopes.namespace(self.functions[overload].scope);
        let scope = self.scopes.root(ItemId(0), namespace);
        let arguments = self.within(scope, |this| this.template_arguments(written));
        let function = self.instance_with(overload, &arguments)?;
        Some(self.definition(function))
    }

    /// Its parameters have no sites, so that the signatures of different units compare.
    pub fn kernel_signature(&mut self, function: FunctionId) -> KernelSignature {
        let Function { name, mut parameters, .. } = self.empty_body(function).builder.finish();
        parameters.iter_mut().for_each(|parameter| parameter.site = NO_SITE);
        let arguments = self.argument_names(&self.functions[function].arguments);
        KernelSignature {
            name,
            template_arguments: arguments.into_iter().map(Into::into).collect(),
            parameters,
            block_size: self
                .within(self.functions[function].scope, |this| this.block_size(function)),
        }
    }

    fn block_size(&mut self, function: FunctionId) -> Option<BlockSize> {
        let mut attributes = self.functions.declaration(function).attributes.iter();
        let shapes = attributes.find_map(|attribute| match &attribute.kind {
            AttributeKind::BlockSize(shapes) => Some(shapes),
            _ => None,
        })?;
        let cluster = shapes.get(1).and_then(|sizes| self.shape_of(sizes));
        Some(BlockSize { block: self.shape_of(shapes.first()?)?, cluster })
    }

    pub fn kernel_program(&mut self, function: FunctionId) -> Linked {
        self.begin(Side::Device);
        let attributes =
            self.within(self.functions[function].scope, |this| this.kernel_attributes(function));
        let mut linker = Linker::new(self);
        linker.program.attributes = attributes;
        linker.program.identity = linker.context.identity(function).into();
        linker.add_entry(function);
        linker.finish()
    }

    fn kernel_attributes(&mut self, function: FunctionId) -> KernelAttributes {
        let mut attributes = KernelAttributes::default();
        for attribute in self.functions.declaration(function).attributes {
            match &attribute.kind {
                AttributeKind::LaunchBounds(bounds) => {
                    attributes.max_threads = bounds.first().and_then(|bound| self.positive(bound));
                    attributes.min_blocks = bounds.get(1).and_then(|bound| self.positive(bound));
                }
                AttributeKind::MaxRegisters(count) => {
                    attributes.max_registers = self.positive(count)
                }
                AttributeKind::ClusterDims(sizes) => attributes.cluster = self.shape_of(sizes),
                _ => {}
            }
        }
        if let Some(BlockSize { block, cluster }) = self.block_size(function) {
            attributes.required_block = Some(block);
            attributes.cluster = cluster.or(attributes.cluster);
        }
        attributes
    }

    fn positive(&mut self, expression: &'a Expr) -> Option<u32> {
        u32::try_from(self.constant_integer(expression)?).ok().filter(|&value| value > 0)
    }

    fn shape_of(&mut self, sizes: &'a [Expr]) -> Option<[u32; 3]> {
        let [x, y, z] =
            [0, 1, 2].map(|axis| sizes.get(axis).map_or(Some(1), |size| self.positive(size)));
        Some([x?, y?, z?])
    }
}
