//! Lowers files and says what was not understood: `survey [--ir] [--hip] [-I DIR] FILE...`.
//!
//! Prints a line for each kernel instance with its reasons, or with `--ir` the programs themselves.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_cuda::{PRELUDE, STACK_BYTES, Sema};
use gpulint_ir::{Lowered, Op};
use gpulint_syntax::{Files, Frontend, PreprocessOptions, SourceFile, decode};

#[derive(Default)]
struct Disk(RefCell<HashMap<PathBuf, Option<Arc<SourceFile>>>>);

impl Files for Disk {
    fn read(&self, path: &Path) -> Option<Arc<SourceFile>> {
        let read = || {
            let (text, _) = decode(&std::fs::read(path).ok()?).ok()?;
            Some(SourceFile::new(path.into(), text.into()))
        };
        self.0.borrow_mut().entry(path.into()).or_insert_with(read).clone()
    }
}

fn reasons(lowered: &Lowered) -> BTreeSet<String> {
    let instructions =
        lowered.program.functions.iter().flat_map(|function| function.instructions());
    let reasons = instructions.filter_map(|instruction| {
        let Op::Unsupported { reason, .. } = &instruction.op else { return None };
        let place = lowered
            .map
            .span(instruction.site)
            .map(|span| format!("{}:{}", span.file.display(), span.start.line));
        Some(format!("{}: {reason}", place.unwrap_or_default()))
    });
    reasons.collect()
}

fn survey(syntax: &gpulint_syntax::TranslationUnit, prints_ir: bool) {
    let mut unit = Sema::new(syntax);
    let host = unit.host();
    if prints_ir {
        println!("{}", host.lowered.program);
    }
    for (position, kernel) in unit.kernels().to_vec().iter().enumerate() {
        let mut instances: Vec<_> =
            host.instances.iter().filter(|each| each.kernel == Some(position)).cloned().collect();
        let origin = if instances.is_empty() { "unlaunched" } else { "launched" };
        if instances.is_empty() {
            instances = unit.declared_instances(position);
        }
        if instances.is_empty() && kernel.span.file == syntax.files[0].path {
            instances.extend(unit.fallback_instance(position));
        }
        for instance in instances {
            let lowered = unit.lower(&instance);
            let (arguments, reasons) =
                (instance.signature.template_arguments.join(", "), reasons(&lowered));
            let state = if reasons.is_empty() { "whole" } else { "incomplete" };
            let origin = if instance.is_assumed { "assumed" } else { origin };
            println!(
                "{state} {origin} {}:{} {}<{arguments}>",
                kernel.span.file.display(),
                kernel.span.start.line,
                kernel.name
            );
            reasons.iter().for_each(|reason| println!("  {reason}"));
            if prints_ir {
                println!("{}", lowered.program);
            }
        }
    }
}

fn run() -> std::io::Result<()> {
    let (frontend, disk) = (Frontend::new(PRELUDE), Disk::default());
    let mut options = PreprocessOptions::new("sm_90".parse().unwrap());
    let mut prints_ir = false;
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--ir" => prints_ir = true,
            "--hip" => options.dialect = "gfx942".parse().unwrap(),
            "-I" => options
                .include_paths
                .push(std::fs::canonicalize(arguments.next().unwrap_or_default())?),
            path => match disk.read(&std::fs::canonicalize(path)?) {
                Some(file) => survey(&frontend.unit(&disk, &file, &options), prints_ir),
                None => eprintln!("{path} cannot be read"),
            },
        }
    }
    Ok(())
}

fn main() -> std::io::Result<()> {
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run)?;
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
