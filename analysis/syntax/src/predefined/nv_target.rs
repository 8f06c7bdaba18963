//! `<nv/target>`, which picks code by pass and architecture while preprocessing.
//!
//! Each query expands to 0 or 1, which is pasted into the name of the macro that picks a branch.

use gpulint_hardware::{CudaArch, Variant};

use super::{ON_DEVICE, ON_HOST, ON_OTHER_DEVICE};

const CAPABILITIES: [u32; 24] = [
    35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 107, 110,
    120, 121,
];

/// The most pairs of a query and a branch that `NV_DISPATCH_TARGET` takes.
const MOST_CASES: usize = 17;

/// A branch may or may not stand in parentheses. `__gpulint_open` takes those off, and leaves its
/// own name in front either way, which `__gpulint_drop` pastes into that of an empty macro.
const SELECTION: [&str; 12] = [
    "NV_ANY_TARGET=1",
    "NV_NO_TARGET=0",
    "NV_IF_TARGET(query,...)={ __gpulint_select(query, __VA_ARGS__, ()) }",
    "NV_IF_ELSE_TARGET(query,then,otherwise)={ __gpulint_select(query, then, otherwise) }",
    "NV_DISPATCH_TARGET(...)={ __gpulint_case_0(__VA_ARGS__) }",
    "__gpulint_select(bit,then,otherwise,...)=__gpulint_select_##bit(then, otherwise)",
    "__gpulint_select_1(then,otherwise)=__gpulint_unwrap(__gpulint_open then)",
    "__gpulint_select_0(then,otherwise)=__gpulint_unwrap(__gpulint_open otherwise)",
    "__gpulint_open(...)=__gpulint_open __VA_ARGS__",
    "__gpulint_unwrap(...)=__gpulint_drop(__VA_ARGS__)",
    "__gpulint_drop(...)=__gpulint_drop##__VA_ARGS__",
    "__gpulint_drop__gpulint_open=",
];

/// `arch` is `None` for AMD, whose GPUs provide no `sm`.
pub(super) fn macros(arch: Option<CudaArch>) -> Vec<String> {
    let mut macros = Vec::from(SELECTION.map(str::to_owned));
    macros.extend([format!("NV_IS_DEVICE={ON_DEVICE}"), format!("NV_IS_HOST={ON_HOST}")]);
    macros.extend(arch.map(|arch| format!("NV_TARGET_MINIMUM_SM_INTEGER={}", arch.capability)));
    macros.extend((0..MOST_CASES).map(|case| {
        format!(
            "__gpulint_case_{case}(query,then,...)=\
             __gpulint_select(query, then, (__VA_OPT__(__gpulint_case_{}(__VA_ARGS__))))",
            case + 1
        )
    }));
    for capability in CAPABILITIES {
        let mut query = |name: String, holds: &dyn Fn(CudaArch) -> bool| {
            let value = if arch.is_some_and(holds) { ON_DEVICE } else { ON_OTHER_DEVICE };
            macros.push(format!("NV_{name}={value}"));
        };
        query(format!("PROVIDES_SM_{capability}"), &|arch| arch.capability >= capability);
        query(format!("IS_EXACTLY_SM_{capability}"), &|arch| arch.capability == capability);
        if capability >= 90 {
            let specific = CudaArch { capability, variant: Variant::Specific };
            query(format!("HAS_FEATURE_SM_{capability}a"), &|arch| arch == specific);
            query(format!("HAS_FEATURE_SM_{capability}f"), &|arch| {
                arch.variant != Variant::Plain && specific.family_includes(arch)
            });
        }
    }
    macros
}
