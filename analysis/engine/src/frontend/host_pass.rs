//! The host code of a unit, as the host compiler sees it: without `__CUDA_ARCH__`.
//!
//! Most units read no macro that tells the passes apart, and many only inside device functions. The
//! device pass then serves for the host code too.

use gpulint_cuda::{LoweredHost, Sema, SourceInstance, SourceKernel};
use gpulint_syntax::Pass;

use super::lowered_unit::preprocess_pass;
use super::memos::with_unit;
use super::{Home, InstanceKey, UnitSummary};
use crate::inputs::{Session, UnitSpec};

/// The lowered host code, and the key of each instance that it names.
#[derive(Default)]
pub(super) struct HostProgram {
    pub host: LoweredHost,
    pub keys: Vec<InstanceKey>,
    /// Its instances belong to the device pass's unit, which can lower them as they are.
    pub is_of_device_pass: bool,
}

/// Also adds to the summary what only the host pass reads.
pub(super) fn lower(
    session: Session<'_>,
    spec: &UnitSpec,
    syntax: &gpulint_syntax::TranslationUnit,
    unit: &mut Sema<'_>,
    summary: &mut UnitSummary,
) -> Result<HostProgram, String> {
    if syntax.depends_on_pass {
        let mut own = preprocess_pass(session, spec, Pass::Host)?;
        summary.add_pass(session, &own);
        if own.share_device_code(syntax) {
            return Ok(with_unit(session, spec, Pass::Host, &own, |unit| {
                let host = unit.host();
                let key = |instance| key_across_passes(summary, unit.kernels(), instance);
                let keys = host.instances.iter().map(key).collect();
                HostProgram { host, keys, is_of_device_pass: false }
            }));
        }
    }
    let host = unit.host();
    let keys = host.instances.iter().map(|instance| summary.key_of(instance)).collect();
    Ok(HostProgram { host, keys, is_of_device_pass: true })
}

/// The device pass has the same definition, another of the same name, or none.
fn key_across_passes(
    summary: &UnitSummary,
    kernels: &[SourceKernel],
    instance: &SourceInstance,
) -> InstanceKey {
    let (name, arguments) = (&instance.signature.name, &instance.signature.template_arguments);
    let own = instance.kernel.map(|kernel| &kernels[kernel]);
    let name = own.map_or(name, |kernel| &kernel.qualified_name);
    let namesakes = || summary.definitions.iter().filter(|it| it.qualified_name == *name);
    let same = namesakes().find(|it| own.is_some_and(|own| own.name_span == it.name_span));
    let only = || namesakes().next().filter(|_| namesakes().count() == 1);
    match same.or_else(only) {
        Some(definition) => definition.key(arguments.clone()),
        None => InstanceKey {
            name: name.clone(),
            home: Home::Elsewhere,
            template_arguments: arguments.clone(),
        },
    }
}
