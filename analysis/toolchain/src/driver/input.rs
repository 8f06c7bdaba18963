//! The files that carry a project's text, macros and paths to a compiler.
//!
//! nvcc builds shell commands from its arguments, so none of these may be one. The source is copied
//! to a fixed name behind a `#line`, the macros become a header, and the paths go in a response file
//! that only the preprocessor opens.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::CompileRequest;
use crate::workspace::Workspace;
use crate::{Macro, ToolError};

pub(super) const SOURCE: &str = "gpulint-input.cu";
pub(super) const RESPONSE_ARGUMENT: &str = "@gpulint-paths.rsp";
pub(super) const DEPENDENCIES: &str = "gpulint-headers.d";
const MACROS: &str = "gpulint-macros.h";

/// `predefined` come before the project's own macros, and `extra` is appended to the response file.
pub(super) fn write(
    request: &CompileRequest,
    predefined: &[Macro],
    extra: &str,
    workspace: &Workspace,
) -> Result<(), ToolError> {
    workspace.write(SOURCE, source(request))?;
    let macros = predefined.iter().chain(&request.flags.macros);
    workspace.write(MACROS, macros.filter_map(directive).collect::<String>())?;
    workspace.write(&RESPONSE_ARGUMENT[1..], response(request) + extra)
}

/// The project's folders in the order that a quoted include tries them.
pub(super) fn search_path<'a>(request: &CompileRequest<'a>) -> Vec<&'a Path> {
    let flags = request.flags;
    let listed = [&flags.include_dirs, &flags.system_include_dirs, &flags.fallback_include_dirs];
    request
        .path
        .parent()
        .into_iter()
        .chain(listed.into_iter().flatten().map(PathBuf::as_path))
        .collect()
}

fn source(request: &CompileRequest) -> String {
    let text = request.text.strip_prefix('\u{feff}').unwrap_or(request.text);
    let path = quoted(request.path).replace('\n', "\\n").replace('\r', "\\r");
    let mut source = format!("#line 1 {path}\n{text}\n\n#line 1 \"forced instances\"\n");
    // Taking its address instantiates a kernel, and keeps a static one, without its parameter list.
    for (index, instance) in request.instances.iter().enumerate() {
        let _ = writeln!(source, "void* gpulint_instance_{index} = (void*)&{instance};");
    }
    source
}

/// Nothing for a macro that would not stay on its line.
fn directive(Macro { name, value }: &Macro) -> Option<String> {
    let identifier = name.split('(').next().unwrap_or(name);
    let is_identifier = identifier.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && identifier.chars().all(|c| c.is_alphanumeric() || c == '_');
    let definition =
        value.as_ref().map(|value| format!("#define {name} {value}")).unwrap_or_default();
    (is_identifier && !definition.contains(['\n', '\r']))
        .then(|| format!("#undef {identifier}\n{definition}\n\n"))
}

fn response(request: &CompileRequest) -> String {
    let flags = request.flags;
    let options = (request.path.parent().into_iter().map(|folder| ("-iquote", folder)))
        .chain(flags.include_dirs.iter().map(|folder| ("-I", folder.as_path())))
        .chain(flags.system_include_dirs.iter().map(|folder| ("-isystem", folder.as_path())))
        .chain(flags.fallback_include_dirs.iter().map(|folder| ("-idirafter", folder.as_path())))
        .chain(flags.forced_includes.iter().map(|header| ("-include", header.as_path())));
    let mut text = format!("-include {MACROS}\n");
    for (option, path) in options {
        // An absolute path cannot be mistaken for an option or a further response file.
        let _ = writeln!(text, "{option} {}", quoted(&crate::files::absolute(path)));
    }
    text
}

fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}
