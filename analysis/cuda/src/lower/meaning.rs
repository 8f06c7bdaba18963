//! What a function without a body means: from the prelude's attributes, or else from its name.

use gpulint_ir::{Allocator, External, FunctionRole, HostEffect, Intrinsic, Library};
use gpulint_syntax::{Symbol, name};

use super::Lowerer;
use super::inlining::word;
use crate::functions::Overload;
use crate::names::{Entity, NamespaceId};

/// The variant of an enum that a word names, among those listed.
macro_rules! variant {
    ($word:expr, $name:ident: $($variant:ident)*) => {
        match $word {
            $(stringify!($variant) => Some($name::$variant),)*
            _ => None,
        }
    };
}

pub(super) use variant;

fn attribute_word(overload: &Overload, attribute: &str) -> Option<&'static str> {
    word(overload.attribute(attribute)?.first()?)
}

pub(super) fn intrinsic(overload: &Overload) -> Option<Intrinsic> {
    variant!(attribute_word(overload, "gpulint_intrinsic")?, Intrinsic:
        Ceil Floor Round Rint Trunc Abs Min Max Sin Cos Sqrt Log Log2 Pow Multiply MultiplyAdd DotProduct
        Rsqrt Exp Tanh Erf Divide FastDivide FastExp Approximate)
}

pub(super) fn effect(overload: &Overload) -> Option<HostEffect> {
    if let Some(word) = attribute_word(overload, "gpulint_allocator") {
        return variant!(word, Allocator: Device Managed Pinned OtherDevice Heap AlignedHeap Vector)
            .map(HostEffect::Allocate);
    }
    intrinsic(overload).map(HostEffect::Math).or_else(|| {
        variant!(attribute_word(overload, "gpulint_effect")?, HostEffect: EncodeTensorMap
            Free FreePinned Register Copy CopyAsync SynchronizeDevice SynchronizeStream SynchronizeEvent
            RecordEvent BeginCapture EndCapture SetDevice QueryDevice QueryProperties SetKernelAttribute
            ShareKernel FetchError ReadClock FillAsync WaitForEvent MakeTensor ReadStrides FetchTensor)
    })
}

impl Lowerer<'_, '_> {
    /// `effect` is what the caller knows of it already.
    pub(super) fn external(
        &mut self,
        name: &str,
        effect: Option<HostEffect>,
        read_only: u64,
    ) -> External {
        let effect =
            effect.or_else(|| self.listed_effect(name)).unwrap_or_else(|| guessed_effect(name));
        External { name: name.into(), library: library(name), effect, read_only }
    }

    /// From `host_calls.h`, or from a function of the maths library whose arguments fitted no overload.
    fn listed_effect(&mut self, name: &str) -> Option<HostEffect> {
        let name = Some(name.trim_start_matches("std::"))
            .filter(|name| !name.contains(':'))
            .map(Symbol::new)?;
        let Entity::Namespace(table) =
            self.cx.lookup_in_namespace(NamespaceId::GLOBAL, name!("__host_calls"))?
        else {
            return None;
        };
        [table, NamespaceId::GLOBAL].into_iter().find_map(|namespace| {
            match self.cx.lookup_in_namespace(namespace, name)? {
                Entity::Functions(overloads) => {
                    overloads.iter().find_map(|&id| effect(&self.cx.functions[id]))
                }
                _ => None,
            }
        })
    }
}

/// The runtimes reserve their prefixes.
fn library(name: &str) -> Library {
    let has_prefix =
        |prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    match name {
        _ if has_prefix("cuda") => Library::Cuda,
        _ if has_prefix("hip") => Library::Hip,
        _ if name.starts_with("std::") || name.starts_with("operator ") => Library::Standard,
        _ => Library::Other,
    }
}

/// Projects wrap these in helpers of their own, which another file defines. A wrong guess here only
/// keeps a rule quiet, or has a 32-bit product count as a size.
fn guessed_effect(name: &str) -> HostEffect {
    const CLOCKS: [&str; 8] = [
        "time",
        "timeofday",
        "now",
        "second",
        "seconds",
        "time_ms",
        "time_us",
        "performancecounter",
    ];
    let lower = name.to_lowercase();
    if name.contains("Last") && name.contains("Error") {
        HostEffect::FetchError
    } else if chooses_device(name) {
        HostEffect::SetDevice
    } else if is_timer(&lower) || CLOCKS.iter().any(|word| lower.ends_with(word)) {
        HostEffect::ReadClock
    } else if ["alloc", "mem", "new"].iter().any(|word| lower.contains(word)) {
        HostEffect::TouchMemory
    } else {
        HostEffect::Other
    }
}

/// Whether a function or a type is named like `set_device` or `CUDAGuard`.
pub(super) fn chooses_device(name: &str) -> bool {
    let name = name.to_lowercase().replace('_', "");
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has(&["setdevice"]) || has(&["guard"]) && has(&["device", "cuda", "hip", "gpu"])
}

/// Whether it is one of CUB's device-wide algorithms, or runs one of CUTLASS's. All take a stream last,
/// which defaults to 0.
pub(super) fn enqueues(name: &str) -> bool {
    let runs = name.ends_with("::run") || name.ends_with("::operator()");
    ["cub::Device", "hipcub::Device"].iter().any(|prefix| name.starts_with(prefix))
        || runs && name.starts_with("cutlass::") && name.contains("::device::")
}

fn is_timer(lowercase_name: &str) -> bool {
    ["clock", "timer", "elapsed", "stopwatch"].iter().any(|word| lowercase_name.contains(word))
}

/// The role of a host function that has a body and is no lambda.
pub(super) fn role(name: &str) -> FunctionRole {
    match name {
        "main" => FunctionRole::Main,
        _ if is_timer(&name.to_lowercase()) => FunctionRole::Timer,
        _ => FunctionRole::Plain,
    }
}
