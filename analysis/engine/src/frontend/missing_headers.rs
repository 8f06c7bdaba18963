//! The notes on headers that were not found.

use std::path::Path;

use gpulint_ir::{Problem, Span};
use gpulint_rules::phrase;
use gpulint_syntax::TranslationUnit;

use crate::inputs::project::{self, Submodule};
use crate::inputs::{Session, files, folder_of};

/// Nearly every header of CuTe or CUTLASS includes one of these.
const CUTLASS_ROOTS: [&str; 2] = ["cute/config.hpp", "cutlass/cutlass.h"];

/// PyTorch's headers of device code that `pytorch.h` in the prelude stands for.
const KNOWN_TORCH_DEVICE_HEADERS: [&str; 12] = [
    "ATen/cuda/Atomic.cuh",
    "ATen/cuda/CUDAGraphsUtils.cuh",
    "ATen/cuda/DeviceUtils.cuh",
    "ATen/cuda/NumericLimits.cuh",
    "ATen/cuda/PhiloxUtils.cuh",
    "ATen/cuda/detail/PhiloxCudaStateRaw.cuh",
    "ATen/cuda/detail/UnpackRaw.cuh",
    "ATen/native/cuda/KernelUtils.cuh",
    "ATen/native/cuda/MemoryAccess.cuh",
    "THC/THC.h",
    "THC/THCAtomics.cuh",
    "THC/THCDeviceUtils.cuh",
];

/// One for each header, but one for all of a missing CUTLASS, and none where the prelude stands in.
pub(super) fn notes(session: Session<'_>, syntax: &TranslationUnit) -> Vec<Problem> {
    let note = |span: &Span, message: String| Problem::at(&span.file, span.start, message);
    let has_cutlass = || {
        syntax.files.iter().any(|file| CUTLASS_ROOTS.iter().any(|root| file.path.ends_with(root)))
    };
    let missing = syntax
        .missing_headers
        .iter()
        .filter(|(header, _)| !is_known_of_torch(header) && !is_of_python_framework(header));
    let (of_cutlass, others): (Vec<_>, Vec<_>) =
        missing.partition(|(header, _)| is_of_cutlass(header) && !has_cutlass());
    let others = others.into_iter().map(|(header, span)| {
        let header = phrase::names([header]);
        note(span, format!("header {header} was not found; `-I` or `includes` can say where"))
    });
    let cutlass = of_cutlass.first().zip(syntax.files.first()).map(|((_, span), main)| {
        note(span, format!("CUTLASS was not found; {}", cutlass_advice(session, &main.path)))
    });
    cutlass.into_iter().chain(others).collect()
}

/// CuPy and PyCUDA find these themselves. A kernel that needs what they declare says so.
fn is_of_python_framework(header: &str) -> bool {
    header.starts_with("cupy/") || header.starts_with("pycuda-")
}

fn is_of_cutlass(header: &str) -> bool {
    header.starts_with("cute/") || header.starts_with("cutlass/")
}

/// Outside `ATen/native`, PyTorch's `.h` files hold its host API and scalar types.
fn is_known_of_torch(header: &str) -> bool {
    let is_of_torch = ["torch/", "ATen/", "c10/"].iter().any(|folder| header.starts_with(folder));
    is_of_torch && header.ends_with(".h") && !header.starts_with("ATen/native/")
        || KNOWN_TORCH_DEVICE_HEADERS.contains(&header)
}

fn cutlass_advice(session: Session<'_>, main: &Path) -> String {
    let root = &project::root(session.db, folder_of(main)).folder;
    let is_empty_cutlass = |Submodule { path, url }: &Submodule| {
        let is_named = |text: &str| {
            let name = Path::new(text).file_name().unwrap_or_default();
            name.to_string_lossy().to_lowercase().contains("cutlass")
        };
        (is_named(path) || is_named(url))
            && !files::exists(session.db, &root.join(path).join("include/cutlass/cutlass.h"))
    };
    let mut submodules = project::submodules(session, root).into_iter();
    match submodules.find(|it| is_empty_cutlass(it) && is_plain_word(&it.path)) {
        Some(Submodule { path, .. }) => {
            format!("run `git submodule update --init {path}` in the project's root")
        }
        None => "name its `include` folder with `-I` or `includes`; `pip install nvidia-cutlass` \
                 puts one in `cutlass_library/source`"
            .to_owned(),
    }
}

/// Whether the project's text is safe in a command that the user will paste into a shell.
fn is_plain_word(text: &str) -> bool {
    !text.starts_with('-') && text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+".contains(c))
}
