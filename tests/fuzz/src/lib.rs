//! One function for each parser, which must return for any bytes at all.
//!
//! `scripts/fuzz` feeds them through libFuzzer. An input that found a fault is kept in
//! `seeds/TARGET/`, and the test below runs it again.

use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use gpulint_hardware::Target;
use gpulint_syntax::{Frontend, PreprocessOptions, SourceFile, TranslationUnit};
use gpulint_toolchain::{
    CompileDatabase, Disassembly, Profile, PythonModule, TritonEntry, read_images, read_resources,
};
use gpulint_warp::Launch;

pub type FuzzTarget = fn(&[u8]);

pub fn target(name: &str) -> Option<FuzzTarget> {
    Some(match name {
        "preprocessor" => preprocessor,
        "lowering" => |bytes| lower(bytes, false),
        "evaluator" => |bytes| lower(bytes, true),
        "python" => python,
        "triton" => triton,
        "ptx" => ptx,
        "fatbin" => fatbin,
        "database" => database,
        "profile" => profile,
        _ => return None,
    })
}

/// Form feeds split the input into `k.cu`, `a.h` and `b.h`.
fn unit(frontend: &Frontend, bytes: &[u8]) -> Option<TranslationUnit> {
    let (text, _) = gpulint_syntax::decode(bytes).ok()?;
    let parts = ["/k.cu", "/a.h", "/b.h"].into_iter().zip(text.splitn(3, '\x0c'));
    let files: Vec<_> =
        parts.map(|(path, text)| SourceFile::new(Path::new(path).into(), text.into())).collect();
    let options = PreprocessOptions::new("sm_90".parse().unwrap());
    Some(frontend.unit(&files, &files[0], &options))
}

fn preprocessor(bytes: &[u8]) {
    let Some(unit) = unit(&Frontend::new(&[]), bytes) else { return };
    for file in &unit.files {
        file.annotations();
        gpulint_syntax::scan(&file.text);
    }
    for item in &unit.items {
        item.annotations();
        item.site(item.range());
        item.text(item.range());
    }
}

fn lower(bytes: &[u8], and_evaluate: bool) {
    static FRONTEND: LazyLock<Frontend> = LazyLock::new(|| Frontend::new(gpulint_cuda::PRELUDE));
    let Some(syntax) = unit(&FRONTEND, bytes) else { return };
    let mut unit = gpulint_cuda::Sema::new(&syntax);
    let host = unit.host();
    if and_evaluate {
        gpulint_warp::evaluate_host(&host.lowered.program, &[]);
    }
    let mut instances = host.instances;
    for kernel in 0..unit.kernels().len() {
        instances.extend(unit.declared_instances(kernel));
        instances.extend(unit.fallback_instance(kernel));
    }
    for instance in instances {
        let program = unit.lower(&instance).program;
        if and_evaluate {
            gpulint_warp::evaluate(&program, &Launch::of_block([32, 2, 1]), Target::default());
        }
    }
}

fn python(bytes: &[u8]) {
    let text: std::sync::Arc<str> = String::from_utf8_lossy(bytes).into();
    let (embedded, host) =
        (gpulint_python::read(&text), SourceFile::new(Path::new("/k.py").into(), text));
    assert_eq!(embedded.masked(&host.text).len(), host.text.len());
    embedded.comments.iter().for_each(|comment| drop(host.host_annotations(comment)));
    let options = PreprocessOptions::new("sm_90".parse().unwrap());
    for (number, unit) in embedded.units.iter().enumerate() {
        let main = SourceFile::embedded(&host, number, unit);
        for item in &Frontend::new(&[]).unit(&Vec::new(), &main, &options).items {
            item.annotations();
            item.site(item.range());
        }
    }
}

/// Reads an entry of a Triton cache that has these files, and compares it with `python`.
fn triton_entry(files: &[(&str, &[u8])], python: &[u8]) {
    const METADATA: &[u8] =
        br#"{"target": {"arch": 90, "warp_size": 32}, "num_warps": 4, "shared": 0}"#;
    let cache = tempfile::tempdir().expect("a temporary folder can be made");
    let folder = cache.path().join("A".repeat(32));
    std::fs::create_dir(&folder).expect("a temporary folder can be made");
    for (extension, bytes) in files.iter().chain(&[("json", METADATA)]) {
        let path = folder.join("add").with_extension(extension);
        std::fs::write(path, bytes).expect("a temporary file can be written");
    }
    let entry = TritonEntry::find(&folder).next().expect("the entry has code");
    let module = PythonModule::parse(String::from_utf8_lossy(python).into());
    module.kernels();
    drop(entry.read());
    if let Some(origin) = entry.origin() {
        origin.function_in(&module);
        origin.fits(&module, python.len() as u64);
    }
}

/// Form feeds split the input into the Python, Triton's first IR and the assembly.
fn triton(bytes: &[u8]) {
    let mut parts = bytes.splitn(3, |&byte| byte == b'\x0c');
    let [python, ir, assembly] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    for extension in ["source", "ttir"] {
        triton_entry(&[(extension, ir), ("ptx", assembly)], python);
    }
    Disassembly::from_amd_text(&String::from_utf8_lossy(assembly));
}

fn ptx(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    gpulint_ptx::Module::parse(&text).lower(&gpulint_ptx::LowerOptions::default());
}

fn in_file(bytes: &[u8], read: impl FnOnce(&Path)) {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    file.write_all(bytes).expect("a temporary file can be written");
    read(file.path());
}

/// Also cubins with their line tables, objects, archives, and AMD's bundles and code objects.
fn fatbin(bytes: &[u8]) {
    triton_entry(&[("cubin", bytes)], b"");
    in_file(bytes, |path| {
        for image in read_images(path).unwrap_or_default() {
            drop(image.contents().and_then(|code| read_resources(&code)));
        }
    });
}

fn database(bytes: &[u8]) {
    in_file(bytes, |path| {
        let Ok(database) = CompileDatabase::load(path) else { return };
        database.device_files().for_each(|file| drop(database.command(file)));
        database.nearest_command(Path::new("/project/new.cuh"));
    });
}

fn profile(bytes: &[u8]) {
    drop(Profile::parse(&String::from_utf8_lossy(bytes)));
}

#[cfg(test)]
mod tests {
    use std::{fs, thread};

    use super::*;

    #[test]
    fn no_seed_panics() {
        let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut failed = Vec::new();
        for folder in entries(&root.join("seeds")) {
            let run = target(folder.file_name().unwrap().to_str().unwrap()).unwrap();
            for input in entries(&folder) {
                let bytes = fs::read(&input).unwrap();
                let builder = thread::Builder::new().stack_size(gpulint_cuda::STACK_BYTES);
                if builder.spawn(move || run(&bytes)).unwrap().join().is_err() {
                    failed.push(input);
                }
            }
        }
        assert!(failed.is_empty(), "these panic: {failed:#?}");
    }
}
