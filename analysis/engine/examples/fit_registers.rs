//! Fits the register estimate to what ptxas allocates for sm_90. `scripts/fit-registers` runs it.
//!
//!     fit_registers NVCC INCLUDE_FOLDER:... FILE...
//!
//! Each kernel counts the same, however many instances it has. The loss is printed for each folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_engine::{CompileMode, ConfigChoice, Engine, Evidence, Overrides};
use gpulint_warp::{RegisterFeatures, RegisterModel};

/// Fewer registers make no difference to any launch.
const FEWEST_REGISTERS: u32 = 16;
/// How much the fit minds an estimate on the wrong side of 32, where occupancy starts to fall. The
/// loss is otherwise the logarithm of the ratio.
const OCCUPANCY_LOSS: f64 = 0.25;

struct Observation {
    features: RegisterFeatures,
    registers: u32,
    weight: f64,
}

fn main() {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let overrides = Overrides {
        config: ConfigChoice::None,
        compile: Some(CompileMode::Always),
        targets: vec!["sm_90".parse().expect("a known target")],
        nvcc: arguments.next(),
        includes: std::env::split_paths(&arguments.next().unwrap_or_default()).collect(),
        ..Overrides::default()
    };
    let mut folders: BTreeMap<PathBuf, Vec<Arc<Path>>> = BTreeMap::new();
    for file in arguments {
        folders.entry(file.with_file_name("")).or_default().push(file.into());
    }
    let engine = Engine::new(overrides);
    let sets: Vec<_> = folders.values().map(|files| observe(&engine, files)).collect();
    let model = fit(&sets);
    for (folder, set) in folders.keys().zip(&sets) {
        let [before, after] =
            [RegisterModel::FITTED, model].map(|it| 100.0 * loss(&it, set.iter()));
        let (folder, count) = (folder.display(), set.len());
        println!("{folder}: {count} instances, loss {before:.1} now, {after:.1} as fitted");
    }
    println!("{model:.3?}");
}

fn observe(engine: &Engine, files: &[Arc<Path>]) -> Vec<Observation> {
    let mut kernels: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for analysis in engine.snapshot().analyses(files).expect("nothing cancels it") {
        if analysis.resources.evidence == Evidence::Compiled && analysis.facts.incomplete.is_empty()
        {
            kernels.entry(analysis.instance.kernel.span.clone()).or_default().push(analysis);
        }
    }
    assert!(!kernels.is_empty(), "nvcc compiled none of {files:?}");
    let observations = kernels.values().flat_map(|instances| {
        instances.iter().map(|analysis| Observation {
            features: analysis.facts.registers.features.clone(),
            registers: analysis.resources.registers.max(FEWEST_REGISTERS),
            weight: 1.0 / instances.len() as f64,
        })
    });
    observations.collect()
}

fn loss<'a>(model: &RegisterModel, all: impl Iterator<Item = &'a Observation> + Clone) -> f64 {
    let each = all.clone().map(|Observation { features, registers, weight }| {
        let estimate = model.registers(features).max(FEWEST_REGISTERS);
        let error = (f64::from(estimate) / f64::from(*registers)).ln().abs();
        weight * (error + OCCUPANCY_LOSS * f64::from((estimate > 32) != (*registers > 32)))
    });
    each.sum::<f64>() / all.map(|it| it.weight).sum::<f64>()
}

fn coefficients(model: &mut RegisterModel) -> Vec<&mut f64> {
    let mut all = vec![&mut model.division, &mut model.launch_bounds_factor];
    all.extend([&mut model.most_needed_within_32, &mut model.most_wanted_within_32]);
    all.extend(model.live.iter_mut().flat_map(|line| [&mut line.base, &mut line.slope]));
    let ramps = model.loaded_words.iter_mut().chain([&mut model.memory_instructions]);
    all.extend(ramps.flat_map(|ramp| [&mut ramp.slope, &mut ramp.cap]));
    all
}

/// Coordinate descent from the present model, over single coefficients and pairs of them.
fn fit(sets: &[Vec<Observation>]) -> RegisterModel {
    /// A smaller gain is noise, and the coefficients stay as they are.
    const LEAST_GAIN: f64 = 0.001;
    let total = |model: &RegisterModel| loss(model, sets.iter().flatten());
    let mut best = RegisterModel::FITTED;
    let count = coefficients(&mut best).len();
    let scaled = |mut model, index: usize, factor: f64| {
        *coefficients(&mut model)[index] *= factor;
        model
    };
    let factors = [0.5, 0.7, 0.85, 0.95, 1.0, 1.05, 1.2, 1.4, 2.0];
    let moves = || (0..count).flat_map(|index| factors.map(|factor| (index, factor)));
    loop {
        let near = moves().flat_map(|(one, first)| {
            let others = moves().filter(move |&(other, _)| other > one);
            others.map(move |(other, second)| scaled(scaled(best, one, first), other, second))
        });
        match near.map(|it| (total(&it), it)).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((least, model)) if least < total(&best) - LEAST_GAIN => best = model,
            _ => return best,
        }
    }
}
