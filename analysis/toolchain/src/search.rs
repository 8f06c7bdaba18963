//! Finds the vendors' programs, without running any of them.

use std::path::{Path, PathBuf};

use crate::ToolError;
use crate::environment::{Environment, versions};
use crate::files::{absolute, children, name_of};

/// The wheels of the `cuda` extra in pyproject.toml, which must all be of one release.
const GET_NVCC: &str = "name a toolkit with --nvcc or CUDA_HOME, or run `pip install \
    'nvidia-cuda-nvcc==13.0.*' 'nvidia-cuda-crt==13.0.*' 'nvidia-cuda-runtime==13.0.*' \
    'nvidia-cuda-cccl==13.0.*' 'nvidia-nvvm==13.0.*' nvidia-cuda-nvdisasm`";
const GET_HOST_COMPILER: &str = "nvcc needs one: install g++, or name one with --host-compiler";
const GET_NVDISASM: &str = "run `pip install nvidia-cuda-nvdisasm`, or install a full CUDA toolkit";
const GET_ROCM: &str = "install ROCm, and set ROCM_PATH if it is not in /opt/rocm";
const GET_NCU: &str = "install Nsight Compute, or pass its CSV export of the source page";

/// Where a ROCm installation keeps its LLVM programs, from the newest layout to the oldest.
const ROCM_LLVM_FOLDERS: [&str; 3] = ["lib/llvm/bin", "llvm/bin", "bin"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Executable {
    pub path: PathBuf,
    /// What led to it, such as `CUDA_HOME`.
    pub origin: &'static str,
}

pub(crate) type Found = Result<Executable, ToolError>;

type Folders = Vec<(PathBuf, &'static str)>;

pub(crate) fn nvcc(named: Option<&Path>, environment: &Environment) -> Found {
    let found = match named {
        Some(path) if path.is_dir() => by_name(&path.join("bin/nvcc"), "--nvcc", environment)?,
        Some(path) => by_name(path, "--nvcc", environment)?,
        None => first("nvcc", cuda_folders(environment), GET_NVCC)?,
    };
    // nvcc looks for the rest of its toolkit beside the path that it was started by.
    Ok(Executable { path: behind_links(&found.path, "nvcc").unwrap_or(found.path), ..found })
}

/// Another program of the toolkit: beside nvcc, so that the versions match, or else anywhere.
pub(crate) fn cuda_tool(name: &'static str, nvcc: &Found, environment: &Environment) -> Found {
    let mut folders = beside(nvcc, "beside nvcc");
    folders.extend(cuda_folders(environment));
    let triton = environment.site_packages().into_iter();
    folders.extend(triton.map(|site| (site.join("triton/backends/nvidia/bin"), "Triton's wheel")));
    let advice = match name {
        "nvdisasm" => GET_NVDISASM,
        "ncu" => GET_NCU,
        _ => GET_NVCC,
    };
    first(name, folders, advice)
}

pub(crate) fn host_compiler(named: Option<&Path>, environment: &Environment) -> Found {
    if let Some(path) = named {
        return by_name(path, "--host-compiler", environment);
    }
    let from_variable = |name| Some(Executable { path: environment.path(name)?, origin: name });
    let on_path = |name| first(name, path_folders(environment), GET_HOST_COMPILER).ok();
    let found = from_variable("NVCC_CCBIN").or_else(|| on_path("g++")).or_else(|| on_path("gcc"));
    // Conda's compilers have prefixed names, and announce themselves in `CXX`.
    found
        .or_else(|| from_variable("CXX").filter(|program| is_executable(&program.path)))
        .or_else(|| on_path("clang++"))
        .ok_or(ToolError::MissingHostCompiler { advice: GET_HOST_COMPILER })
}

/// The root of a ROCm installation, and its clang.
///
/// hipcc only marks the installation: it is a wrapper around that clang, which adds a shell.
pub(crate) fn rocm(environment: &Environment) -> Result<(PathBuf, Executable), ToolError> {
    let named = ["ROCM_PATH", "HIP_PATH"].map(|name| Some((environment.path(name)?, name)));
    let hipcc = first("hipcc", path_folders(environment), GET_ROCM).ok().and_then(|hipcc| {
        Some((hipcc.path.canonicalize().ok()?.parent()?.parent()?.to_owned(), "hipcc on PATH"))
    });
    let installed = environment.installed("rocm").into_iter().map(|root| (root, "install folder"));
    let mut roots = named.into_iter().chain([hipcc]).flatten().chain(installed);
    let found = roots.find_map(|(root, origin)| {
        let folders = ROCM_LLVM_FOLDERS.iter().map(|folder| root.join(folder));
        let mut clangs = folders.flat_map(|folder| versions(children(&folder), "clang++"));
        let path = clangs.find(|path| is_executable(path))?;
        Some((root, Executable { path, origin }))
    });
    found.ok_or(ToolError::Missing { tool: "ROCm's clang", advice: GET_ROCM })
}

pub(crate) fn llvm_objdump(clang: &Found, environment: &Environment) -> Found {
    let mut folders = beside(clang, "beside clang");
    folders.extend(path_folders(environment));
    let found = folders.into_iter().find_map(|(folder, origin)| {
        let path = versions(children(&folder), "llvm-objdump").into_iter().next()?;
        Some(Executable { path, origin })
    });
    found.ok_or(ToolError::Missing { tool: "llvm-objdump", advice: GET_ROCM })
}

fn beside(program: &Found, origin: &'static str) -> Folders {
    let real = program.iter().filter_map(|program| program.path.canonicalize().ok());
    real.filter_map(|path| Some((path.parent()?.to_owned(), origin))).collect()
}

fn path_folders(environment: &Environment) -> Folders {
    environment.paths("PATH").into_iter().map(|folder| (folder, "PATH")).collect()
}

fn cuda_folders(environment: &Environment) -> Folders {
    let named =
        ["CUDA_HOME", "CUDA_PATH"].map(|name| Some((environment.path(name)?.join("bin"), name)));
    let installed = environment.installed("cuda").into_iter();
    let wheels = environment
        .site_packages()
        .into_iter()
        .flat_map(|site| versions(children(&site.join("nvidia")), "cu"));
    (named.into_iter().flatten())
        .chain(path_folders(environment))
        .chain(installed.map(|root| (root.join("bin"), "install folder")))
        .chain(wheels.map(|root| (root.join("bin"), "Python environment")))
        .collect()
}

fn first(name: &'static str, folders: Folders, advice: &'static str) -> Found {
    let mut candidates =
        folders.into_iter().map(|(folder, origin)| Executable { path: folder.join(name), origin });
    // A link to a compiler cache would store our compilations among the user's.
    let is_real =
        |path: &Path| ["ccache", "sccache"].iter().all(|cache| behind_links(path, cache).is_none());
    candidates
        .find(|program| is_executable(&program.path) && is_real(&program.path))
        .ok_or(ToolError::Missing { tool: name, advice })
}

/// A program that the user named: a bare name is looked for on `PATH`, as a shell would.
fn by_name(name: &Path, option: &'static str, environment: &Environment) -> Found {
    let candidates = match name.components().count() {
        1 => environment.paths("PATH").iter().map(|folder| folder.join(name)).collect(),
        _ => vec![absolute(name)],
    };
    match candidates.into_iter().find(|path| is_executable(path)) {
        Some(path) => Ok(Executable { path, origin: option }),
        None => Err(ToolError::Unusable(format!("{option}: {} is not a program", name.display()))),
    }
}

/// The file that a path leads to, if it has this name.
fn behind_links(path: &Path, name: &str) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| name_of(real) == name)
}

fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn install(root: &Path, folder: &str) -> PathBuf {
        let path = root.join(folder).join("bin/nvcc");
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    #[test]
    fn places_are_tried_in_order() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let wheel = "venv/lib/python3.12/site-packages/nvidia/cu13";
        let order =
            ["home", "path", "listed", "opt/cuda", "opt/cuda-12.10", "opt/cuda-12.9", wheel];
        let programs = order.map(|name| install(&root, name));
        let environment =
            Environment { install_folders: vec![root.join("opt")], ..Default::default() }
                .with("CUDA_HOME", root.join("home"))
                .with("CUDA_PATH", root.join("path"))
                .with("PATH", root.join("listed/bin"))
                .with("VIRTUAL_ENV", root.join("venv"));
        assert_eq!(nvcc(Some(&root.join(wheel)), &environment).unwrap().path, programs[6]);
        for program in programs {
            assert_eq!(nvcc(None, &environment).unwrap().path, program);
            fs::remove_file(program).unwrap();
        }
        assert!(matches!(nvcc(None, &environment), Err(ToolError::Missing { .. })));
    }

    #[test]
    fn relative_entries_are_not_searched() {
        let folder = tempfile::tempdir().unwrap();
        install(folder.path(), "project");
        let depth = std::env::current_dir().unwrap().components().count();
        let relative = format!("{}{}/project", "../".repeat(depth), folder.path().display());
        assert!(is_executable(&Path::new(&relative).join("bin/nvcc")));
        let environment = Environment::default()
            .with("CUDA_HOME", &relative)
            .with("PATH", format!(":{relative}/bin"));
        assert!(matches!(nvcc(None, &environment), Err(ToolError::Missing { .. })));
        assert!(nvcc(Some(Path::new("nvcc")), &environment).is_err());
    }

    #[test]
    fn a_named_compiler_is_never_replaced_by_another() {
        let folder = tempfile::tempdir().unwrap();
        install(folder.path(), "home");
        let environment = Environment::default().with("CUDA_HOME", folder.path().join("home"));
        let error = nvcc(Some(Path::new("/no/nvcc")), &environment).unwrap_err();
        assert_eq!(error.to_string(), "--nvcc: /no/nvcc is not a program");
    }
}
