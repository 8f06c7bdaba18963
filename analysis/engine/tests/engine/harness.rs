//! A folder of files with a host over it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_engine::{
    CompileMode, Detail, Engine, Finding, Fix, Fixed, Outcome, Overrides, Safety, Snapshot,
    Writable, select_rules,
};
use tempfile::TempDir;

/// A kernel whose line 5 has a 32-way bank conflict, and its launch.
pub const CONFLICT: &str = "\
__global__ void flip(float* data) {
    __shared__ float tile[32][32];
    tile[threadIdx.y][threadIdx.x] = data[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    data[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void run_flip(float* data) { flip<<<1024, dim3(32, 32)>>>(data); }
";

/// A kernel whose line 2 is uncoalesced, with no launch.
pub const STRIDED: &str = "\
__global__ void spread(float* data) {
    data[threadIdx.x * 16] = 0;
}
";

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// Compares generated text with its committed copy, or with `UPDATE=1` rewrites that.
pub fn is_current(path: &Path, text: &str) -> bool {
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, text).unwrap();
    }
    std::fs::read_to_string(path).is_ok_and(|committed| committed == text)
}

/// Reads `select=a+b`, `arch=sm_75+gfx942`, `block=32x8` and `compile=always`. The defaults are
/// sm_90 and no compiler.
pub fn overrides<'a>(options: impl IntoIterator<Item = &'a str>) -> Overrides {
    let mut overrides = Overrides {
        targets: vec!["sm_90".parse().unwrap()],
        compile: Some(CompileMode::Never),
        ..Overrides::default()
    };
    for option in options {
        match option.split_once('=') {
            Some(("select", names)) => {
                let rules = names.split('+').flat_map(|name| select_rules(name).unwrap());
                overrides.select.get_or_insert_default().extend(rules);
            }
            Some(("arch", names)) => {
                overrides.targets =
                    names.split_terminator('+').map(|name| name.parse().unwrap()).collect();
            }
            Some(("block", sizes)) => {
                let mut sizes = sizes.split('x').map(|size| size.parse().unwrap());
                overrides.block = Some([(); 3].map(|()| sizes.next().unwrap_or(1)));
            }
            Some(("compile", "always")) => {
                let nvcc = repository(".tools/cuda13/bin/nvcc");
                assert!(nvcc.exists(), "{} is missing: run scripts/install-tools", nvcc.display());
                (overrides.compile, overrides.nvcc) = (Some(CompileMode::Always), Some(nvcc));
                overrides.no_cache = true;
            }
            _ => panic!("unknown test option `{option}`"),
        }
    }
    overrides
}

pub struct Project {
    folder: TempDir,
    pub engine: Engine,
}

impl Project {
    /// `options` are those of [`overrides`], with spaces between them.
    pub fn new(options: &str, files: &[(&str, &str)]) -> Self {
        let engine = Engine::new(overrides(options.split_whitespace()));
        let project = Self { folder: TempDir::new().unwrap(), engine };
        std::fs::create_dir(project.path(".git")).unwrap();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name).components().collect()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    fn inputs(&self, name: &str) -> Vec<Arc<Path>> {
        let inputs = self.engine.snapshot().inputs(&[self.path(name)]).unwrap();
        assert_eq!(inputs.errors, []);
        inputs.files
    }

    /// Checks a file or a folder, whatever goes wrong.
    pub fn try_check(&self, name: &str) -> Outcome {
        self.engine.snapshot().check(&self.inputs(name), Detail::Reports, &|_| {}).unwrap()
    }

    pub fn check(&self, name: &str) -> Outcome {
        let outcome = self.try_check(name);
        assert_eq!(outcome.errors, []);
        outcome
    }

    /// Checks a file as an editor does.
    pub fn open(&self, name: &str) -> Outcome {
        self.engine.snapshot().check_open_file(&self.path(name), Detail::Reports).unwrap()
    }

    pub fn fix_all(&self, name: &str, safety: Safety) -> Fixed {
        self.engine.snapshot().fix_all(&self.inputs(name), safety, Writable::OwnCode).unwrap()
    }
}

/// `k.cu:5 bank-conflict` for each finding.
pub fn places(outcome: &Outcome) -> Vec<String> {
    let place = |finding: &Finding| {
        format!("{} {}", gpulint_engine::phrase::place(&finding.span), finding.rule)
    };
    outcome.findings.iter().map(place).collect()
}

/// `scale<4> [64, 1, 1] launch` for each report.
pub fn shapes(outcome: &Outcome) -> Vec<String> {
    let kernels = outcome.kernels.iter();
    kernels
        .map(|each| {
            format!("{} {:?} {}", each.display_name(), each.block, each.block_from.as_str())
        })
        .collect()
}

/// The text of a fix's file once an editor has made its edits.
pub fn edited(snapshot: &Snapshot, fix: &Fix) -> String {
    let before = snapshot.text(&fix.edits[0].span.file).unwrap().unwrap();
    let mut after = before.text().to_string();
    for edit in fix.edits.iter().rev() {
        after.replace_range(before.range(&edit.span), &edit.text);
    }
    after
}
