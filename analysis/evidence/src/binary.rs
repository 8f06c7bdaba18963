//! Inputs without source: PTX, cubins, code objects, and the files that hold fatbins.
//!
//! For each target and translation unit, the code that the driver would load gives the resources,
//! and the unit's PTX, where there is any that fits, gives the accesses.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::{Problem, Problems};
use gpulint_ptx::Module;
use gpulint_rules::{Analysis, Build, DeviceCode, Finding};
use gpulint_toolchain::{
    BinaryError, CompilerOutput, Image, ImageKind, read_images, read_resources,
};

use crate::code::line_span;
use crate::output::Output;
use crate::standalone::{self, Subject};
use crate::{Additions, CompileMode, Preferences, Tools};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BinaryContents {
    pub path: Arc<Path>,
    pub images: Vec<BinaryImage>,
}

/// The device code of one translation unit for one architecture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BinaryImage {
    /// The member of the archive that holds it.
    pub member: Option<String>,
    pub kind: ImageKind,
    pub arch: String,
    pub kernels: usize,
}

pub struct BinaryJob<'a> {
    pub path: &'a Arc<Path>,
    pub preferences: &'a dyn Preferences,
    pub tools: &'a Tools,
}

/// Whether the code that the build of a source file makes serves a target.
pub fn check_build(file: &Path, code: Vec<DeviceCode>, target: Target) -> Vec<Finding> {
    let subject = format!("the build of {}", quoted_name(file));
    Build { span: &line_span(file, 1), subject: &subject, modules: &[code] }.check(target)
}

fn quoted_name(path: &Path) -> String {
    format!("`{}`", path.file_name().unwrap_or_default().display())
}

fn device_code(image: &Image) -> DeviceCode {
    DeviceCode { arch: image.arch.clone(), is_ptx: image.kind == ImageKind::Ptx }
}

fn text_of(image: &Image) -> Result<String, BinaryError> {
    Ok(String::from_utf8_lossy(&image.contents()?).trim_end_matches('\0').to_owned())
}

fn count_kernels(image: &Image) -> Result<usize, BinaryError> {
    Ok(match image.kind {
        ImageKind::MachineCode => read_resources(&image.contents()?)?.len(),
        ImageKind::Ptx => Module::parse(&text_of(image)?).symbols().count(),
        ImageKind::Intermediate => 0,
    })
}

impl BinaryJob<'_> {
    /// The settings' targets, or else those of the input's own that are modelled.
    fn targets<'a>(&self, own: impl Iterator<Item = &'a str>) -> BTreeSet<Target> {
        let mut targets: BTreeSet<_> = self.preferences.targets().iter().copied().collect();
        if targets.is_empty() {
            targets.extend(own.filter_map(|arch| arch.parse::<Target>().ok()));
        }
        if targets.is_empty() {
            targets.insert(Target::default());
        }
        targets
    }

    /// Analyses the input as the PTX `text`.
    pub fn ptx_file(&self, text: &str, problems: &mut Problems) -> Result<Additions, String> {
        let module = Module::parse(text);
        let arch = module.target.ok_or("not PTX: it has no `.target` directive")?;
        if let Some(unread) = module.problems.first() {
            let start = line_span(self.path, unread.line).start;
            problems.notes.push(Problem::at(self.path, start, &unread.message));
        }
        let code = DeviceCode { arch: arch.to_owned(), is_ptx: true };
        let mut additions = Additions::default();
        for target in self.targets([arch].into_iter()) {
            if code.runs_on(target) {
                let compiled = self.assemble(text.to_owned(), arch, target, problems);
                let kernels = self.kernels(&compiled, target, Some(self.path), problems);
                additions.analyses.extend(kernels);
            } else {
                let message = format!("not analysed for {target}: it is PTX for {arch}");
                problems.notes.push(Problem::in_file(self.path, message));
            }
        }
        Ok(additions)
    }

    /// Analyses the input as a file that holds device code.
    pub fn binary(&self, problems: &mut Problems) -> Result<Additions, BinaryError> {
        let images = read_images(self.path)?;
        if images.is_empty() {
            problems.notes.push(Problem::in_file(self.path, "it holds no device code"));
        }
        let counts = self
            .tools
            .map(images.iter().collect(), count_kernels)
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;
        let listed = images.iter().zip(&counts).map(|(image, &kernels)| BinaryImage {
            member: image.member.clone(),
            kind: image.kind,
            arch: image.arch.clone(),
            kernels,
        });
        let contents = BinaryContents { path: self.path.clone(), images: listed.collect() };

        // Linkers add modules without kernels, for an architecture of their own choice.
        let with_kernels: Vec<_> =
            images.iter().zip(counts).filter(|&(_, count)| count > 0).map(|pair| pair.0).collect();
        let modules: Vec<_> = with_kernels.chunk_by(|a, b| a.module == b.module).collect();
        let findings = self.check_build(&modules);
        let mut additions =
            Additions { findings, contents: Some(contents), ..Additions::default() };

        let targets = self.targets(with_kernels.iter().map(|image| &*image.arch));
        let work =
            targets.iter().flat_map(|&target| modules.iter().map(move |&module| (module, target)));
        let results = self.tools.map(work.collect(), |(module, target)| {
            let mut problems = Problems::default();
            (self.module(module, target, &mut problems), problems)
        });
        for (analyses, found) in results {
            additions.analyses.extend(analyses?);
            problems.extend(&found);
        }
        if additions.analyses.is_empty() && additions.findings.is_empty() && !images.is_empty() {
            problems.notes.push(Problem::in_file(
                self.path,
                "it holds no kernel for the targets that were analysed",
            ));
        }
        Ok(additions)
    }

    /// Whether each module has code for each target of the settings.
    fn check_build(&self, modules: &[&[&Image]]) -> Vec<Finding> {
        let forms: Vec<Vec<_>> = modules
            .iter()
            .map(|module| module.iter().copied().map(device_code).collect())
            .collect();
        let (span, subject) = (line_span(self.path, 1), quoted_name(self.path));
        let build = Build { span: &span, subject: &subject, modules: &forms };
        self.preferences.targets().iter().flat_map(|&target| build.check(target)).collect()
    }

    fn module(
        &self,
        images: &[&Image],
        target: Target,
        problems: &mut Problems,
    ) -> Result<Vec<Analysis>, BinaryError> {
        let best = |kind| {
            let usable = images
                .iter()
                .filter(|image| image.kind == kind && device_code(image).runs_on(target));
            usable.max_by_key(|image| device_code(image).preference())
        };
        let compiled = match (best(ImageKind::MachineCode), best(ImageKind::Ptx)) {
            (Some(image), ptx) => {
                // PTX for another architecture may have taken other `__CUDA_ARCH__` branches.
                let ptx = ptx.filter(|ptx| {
                    images.iter().all(|other| {
                        other.kind == ptx.kind || other.arch != ptx.arch || other.arch == image.arch
                    })
                });
                let assembly = ptx.map(|ptx| text_of(ptx)).transpose()?.unwrap_or_default();
                CompilerOutput::of_image(&image.contents()?, assembly)?
            }
            (None, Some(ptx)) => self.assemble(text_of(ptx)?, &ptx.arch, target, problems),
            (None, None) => return Ok(Vec::new()),
        };
        Ok(self.kernels(&compiled, target, None, problems))
    }

    /// Without ptxas, the registers are an estimate.
    fn assemble(
        &self,
        ptx: String,
        arch: &str,
        target: Target,
        problems: &mut Problems,
    ) -> CompilerOutput {
        let Tools { toolchain, mode, stop, .. } = self.tools;
        // PTX for `sm_90a` assembles only under that name.
        let own = arch
            .parse::<Target>()
            .ok()
            .filter(|own| own.compute_capability() == target.compute_capability());
        let assembled = (*mode != CompileMode::Never)
            .then(|| toolchain.assemble(&ptx, own.unwrap_or(target), stop));
        let assembled = assembled.and_then(|result| {
            result.map_err(|error| self.tools.report(self.path, &error, problems)).ok()
        });
        assembled.unwrap_or_else(|| CompilerOutput {
            compiler: "PTX".to_owned(),
            assembly: ptx,
            cubin: Arc::default(),
            kernels: Vec::new(),
        })
    }

    fn kernels(
        &self,
        compiled: &CompilerOutput,
        target: Target,
        own_path: Option<&Path>,
        problems: &mut Problems,
    ) -> Vec<Analysis> {
        let output = Output::new(compiled, target.vendor());
        let kernels = output.kernels(own_path);
        let subjects = kernels.iter().map(Subject::of).collect();
        let mut analyses = standalone::analyse(
            subjects,
            self.path,
            target,
            self.preferences,
            self.preferences.max_instances(),
            self.tools,
        );
        output.add_machine_code(&mut analyses, self.tools, self.path, problems);
        analyses
    }
}
