//! The caches that Triton and TorchInductor leave. Only their files are read: no Python is run.
//!
//! An entry is a folder, named by a hash, with one specialisation of one kernel: its metadata as
//! `NAME.json`, its first IR, and the compiler's outputs. `TRITON_STORE_BINARY_ONLY` leaves out
//! the assembly, and in Triton 3.3 the IR too.

mod caches;
mod embedded;
mod inlining;
mod origin;
mod python;
mod staleness;
mod statements;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;

use crate::files::{self, children, name_of};
use crate::{CompilerOutput, normalize, read_resources, resources};
pub use origin::Origin;
pub use python::{PythonFunction, PythonModule};

/// The extensions of the assembly and of the binary, each for NVIDIA and for AMD.
const ASSEMBLY: [&str; 2] = ["ptx", "amdgcn"];
const BINARY: [&str; 2] = ["cubin", "hsaco"];
const SHORTEST_HASH: usize = 32;

#[derive(Deserialize)]
struct Metadata {
    target: MetadataTarget,
    num_warps: u32,
    shared: u64,
    triton_version: Option<String>,
}

#[derive(Deserialize)]
struct MetadataTarget {
    /// 90 or `"gfx942"`.
    arch: serde_json::Value,
    warp_size: u32,
}

/// One entry of a cache, by the path of its assembly, or of its binary if it has only that.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TritonEntry(PathBuf);

#[derive(Clone, Debug)]
pub struct TritonKernel {
    /// `sm_90` or `gfx942`.
    pub arch: String,
    pub threads: u32,
    /// Triton's shared memory is all dynamic, so only its metadata gives the size.
    pub shared_bytes: u64,
    pub compiled: CompilerOutput,
}

impl TritonEntry {
    /// The entries of a Triton cache or a TorchInductor cache, or the one that `folder` is.
    pub fn find(folder: &Path) -> impl Iterator<Item = Self> {
        // TorchInductor has a Triton cache for each device.
        let devices = [children(&folder.join("triton")), children(folder)].concat();
        let devices = devices.into_iter().filter(|path| name_of(path).parse::<u8>().is_ok());
        let caches = std::iter::once(folder.to_owned()).chain(devices);
        let is_hash =
            |path: &PathBuf| name_of(path).len() >= SHORTEST_HASH && !name_of(path).contains('.');
        let own = Some(folder.to_owned()).filter(is_hash);
        own.into_iter()
            .chain(caches.flat_map(|cache| children(&cache)).filter(is_hash))
            .filter_map(|folder| Self::in_folder(&folder))
    }

    fn in_folder(folder: &Path) -> Option<Self> {
        let files = children(folder);
        let output = ASSEMBLY.iter().chain(&BINARY).find_map(|extension| {
            files.iter().find(|path| {
                path.extension().is_some_and(|own| own == *extension)
                    && files.contains(&path.with_extension("json"))
            })
        });
        output.cloned().map(Self)
    }

    fn is_binary_only(&self) -> bool {
        self.0.extension().is_some_and(|own| BINARY.iter().any(|binary| own == *binary))
    }

    /// The name of its Python function.
    pub fn name(&self) -> &str {
        self.0.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn written(&self) -> Option<SystemTime> {
        self.0.metadata().ok()?.modified().ok()
    }

    /// `None` if Triton was told to keep no line information.
    pub fn origin(&self) -> Option<Origin> {
        let of_ir = |(extension, is_optimised)| {
            let ir = files::read_text(&self.0.with_extension(extension), 64).ok()?;
            Origin::of_ir(&ir, self.name(), is_optimised)
        };
        let of_binary = |extension| {
            Origin::of_binary(
                &files::read(&self.0.with_extension(extension), 256).ok()?,
                self.name(),
            )
        };
        let from_ir = [("source", false), ("ttir", true)].into_iter().find_map(of_ir);
        from_ir.or_else(|| BINARY.into_iter().find_map(of_binary))
    }

    /// The Python file. A cache that was copied from another machine names a path that is not here,
    /// so the same end of that path is then looked for in the folders around the cache.
    pub fn locate(&self, recorded: &Path) -> Option<PathBuf> {
        const LEVELS: usize = 6;
        let parts: Vec<_> = recorded.components().collect();
        let ends = (1..parts.len()).map(|start| parts[start..].iter().collect::<PathBuf>());
        let moved = ends.flat_map(|end| {
            self.0.ancestors().skip(1).take(LEVELS).map(move |folder| folder.join(&end))
        });
        let own = Some(recorded.to_owned()).filter(|path| path.is_absolute());
        own.into_iter().chain(moved).find(|path| path.is_file()).map(|path| normalize(&path))
    }

    /// The error names the file and the cause.
    pub fn read(&self) -> Result<TritonKernel, String> {
        let failure =
            |path: &Path, cause: &dyn std::fmt::Display| format!("{}: {cause}", name_of(path));
        let text = |path: &Path| files::read_text(path, 256).map_err(|error| failure(path, &error));
        let json = self.0.with_extension("json");
        let metadata: Metadata =
            serde_json::from_str(&text(&json)?).map_err(|error| failure(&json, &error))?;
        let binary = |extension| {
            let path = self.0.with_extension(extension);
            let code = files::read(&path, 256).map_err(|error| failure(&path, &error))?;
            let kernels = read_resources(&code).map_err(|error| failure(&path, &error))?;
            Ok::<_, String>((code, kernels))
        };
        let stored = (!self.is_binary_only()).then(|| text(&self.0)).transpose()?;
        let stored = stored.as_deref().map(inlining::with_callers);
        let (arch, (cubin, kernels)) = match (metadata.target.arch.as_str(), &stored) {
            (Some(arch), Some(assembly)) => {
                (arch.to_owned(), (Vec::new(), resources::from_amd_assembly(assembly)))
            }
            (Some(arch), None) => (arch.to_owned(), binary("hsaco")?),
            (None, _) => (format!("sm_{}", metadata.target.arch), binary("cubin")?),
        };
        let assembly = stored.or_else(|| embedded::ptx(&cubin)).unwrap_or_default();
        let compiler = metadata
            .triton_version
            .map_or("Triton".to_owned(), |version| format!("Triton {version}"));
        Ok(TritonKernel {
            arch,
            threads: metadata.num_warps.saturating_mul(metadata.target.warp_size),
            shared_bytes: metadata.shared,
            compiled: CompilerOutput { compiler, assembly, cubin: cubin.into(), kernels },
        })
    }
}
