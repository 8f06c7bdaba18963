//! Finds the headers of an installed PyTorch, without running Python.

use std::path::{Path, PathBuf};

use crate::Environment;
use crate::environment::site_packages_of;
use crate::files::{children, read_text};

/// Whether an `#include` names one of PyTorch's headers.
pub fn is_torch_header(header: &str) -> bool {
    ["torch/", "ATen/", "c10/", "THC/"].iter().any(|folder| header.starts_with(folder))
}

/// Whether an include folder holds PyTorch's headers.
pub fn holds_torch(folder: &Path) -> bool {
    folder.join("ATen/ATen.h").is_file()
}

/// The folders that an extension is compiled with, from the first Python environment that has
/// PyTorch: the active one, the `.venv` of one of `projects`, or gpulint's own.
pub fn torch_include_dirs<'a>(
    environment: &Environment,
    projects: impl Iterator<Item = &'a Path>,
) -> Vec<PathBuf> {
    let mut prefixes = (environment.active_prefixes())
        .chain(projects.map(|project| project.join(".venv")))
        .chain(environment.own_prefix.clone());
    prefixes.find_map(|prefix| include_dirs(&prefix)).unwrap_or_default()
}

fn include_dirs(prefix: &Path) -> Option<Vec<PathBuf>> {
    let site = site_packages_of(prefix).find(|site| holds_torch(&site.join("torch/include")))?;
    let own = ["torch/include", "torch/include/torch/csrc/api/include"].map(|it| site.join(it));
    // `torch/extension.h` includes `Python.h`.
    let version = site.parent()?.file_name()?;
    let installations = [Some(prefix.to_owned()), base_installation(prefix)].into_iter().flatten();
    let mut python = installations.map(|root| root.join("include").join(version));
    let python = python.find(|folder| folder.join("Python.h").is_file());
    // `ATen/cuda/CUDAContext.h` includes cuBLAS, cuSPARSE and cuSOLVER, whose wheels torch depends on.
    let libraries = children(&site.join("nvidia")).into_iter().map(|wheel| wheel.join("include"));
    Some(own.into_iter().chain(python).chain(libraries).filter(|it| it.is_dir()).collect())
}

/// The Python installation that a virtual environment was made from.
fn base_installation(prefix: &Path) -> Option<PathBuf> {
    let settings = read_text(&prefix.join("pyvenv.cfg"), 1).ok()?;
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    let programs = Path::new(pairs.find(|(key, _)| key.trim() == "home")?.1.trim());
    programs.parent().filter(|root| root.is_absolute()).map(Path::to_owned)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const SITE: &str = "lib/python3.12/site-packages";

    fn write(path: PathBuf, text: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[test]
    fn the_first_environment_that_has_torch_is_taken() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        let order = ["venv", "conda", ".venv", "own"];
        let includes = order.map(|name| root.join(name).join(SITE).join("torch/include"));
        includes.iter().for_each(|include| write(include.join("ATen/ATen.h"), ""));
        let environment = Environment { own_prefix: Some(root.join("own")), ..Default::default() }
            .with("VIRTUAL_ENV", root.join("venv"))
            .with("CONDA_PREFIX", root.join("conda"));
        for include in includes {
            assert_eq!(torch_include_dirs(&environment, [root].into_iter()), [include.as_path()]);
            fs::remove_dir_all(include).unwrap();
        }
        assert!(torch_include_dirs(&environment, [root].into_iter()).is_empty());
    }

    #[test]
    fn the_headers_of_python_and_of_nvidias_wheels_come_along() {
        let folder = tempfile::tempdir().unwrap();
        let (base, prefix) = (folder.path().join("base"), folder.path().join("venv"));
        let (site, python) = (prefix.join(SITE), base.join("include/python3.12"));
        let (torch, cublas) = (site.join("torch/include"), site.join("nvidia/cublas/include"));
        let api = torch.join("torch/csrc/api/include");
        write(torch.join("ATen/ATen.h"), "");
        write(api.join("torch/all.h"), "");
        write(cublas.join("cublas_v2.h"), "");
        write(python.join("Python.h"), "");
        write(prefix.join("pyvenv.cfg"), &format!("home = {}/bin\n", base.display()));
        assert_eq!(include_dirs(&prefix), Some(vec![torch, api, python, cublas]));
    }
}
