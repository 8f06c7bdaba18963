//! Nsight Compute's exports and Triton's caches, as `scripts/record-profiles` recorded them.

use std::path::Path;

use gpulint_engine::{AccessReport, Engine, Outcome, Overrides, Space};

use crate::harness::{Project, overrides, places, repository};

fn profiled(input: &str, profile: &str) -> Outcome {
    let mut project = Project::new("", &[]);
    project.engine = Engine::new(Overrides { profile: Some(repository(profile)), ..overrides([]) });
    project.check(repository(input).to_str().unwrap())
}

fn load_at(outcome: &Outcome, line: u32) -> &AccessReport {
    let mut accesses = outcome.kernels.iter().flat_map(|kernel| &kernel.accesses);
    accesses.find(|access| access.span.start.line == line).unwrap()
}

/// A copy of corpus/triton, with its kernels' text changed.
fn moved_cache(edit: impl Fn(String) -> String) -> Project {
    let project = Project::new("compile=always", &[]);
    let corpus = repository("corpus/triton");
    let children = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    for file in children(&corpus.join("cache")).flat_map(|entry| children(&entry)) {
        let name = file.strip_prefix(&corpus).unwrap().to_str().unwrap();
        project.write(name, std::fs::read(&file).unwrap());
    }
    project.write("kernels.py", edit(std::fs::read_to_string(corpus.join("kernels.py")).unwrap()));
    project
}

#[test]
fn a_profile_fills_in_the_lines_that_data_decides() {
    let outcome = profiled("corpus/programs/sparse.cu", "corpus/profiles/sparse.csv");
    let (contiguous, gathered) = (load_at(&outcome, 30), load_at(&outcome, 31));
    assert_eq!(contiguous.measured, Some(contiguous.cost.unwrap()));
    assert!(gathered.cost.is_err());
    assert!(gathered.measured.unwrap().ratio() > 7.0);
    // This load is in a helper, and its instruction is listed under a header of the toolkit too.
    assert!(load_at(&outcome, 22).measured.is_some());
}

#[test]
fn a_finding_is_ranked_by_its_measured_excess() {
    let outcome = profiled("corpus/triton/cache", "corpus/triton/measured.csv");
    let strided = outcome.findings.iter().find(|each| each.span.start.line == 42).unwrap();
    // 128 blocks of 4 warps make 2 requests each, and each moves 28 sectors too many.
    assert_eq!(strided.cost, f64::from(128 * 4 * 2 * 28));
    assert!(strided.notes[0].starts_with("measured on this line: 32 sectors instead of 4"));
}

#[test]
#[ignore = "needs the installed tools"]
fn triton_findings_land_on_their_python_lines() {
    let outcome = moved_cache(|text| text).check("cache");
    assert_eq!(
        places(&outcome),
        [
            "kernels.py:33 bank-conflict",
            "kernels.py:42 uncoalesced-access",
            "kernels.py:55 low-occupancy",
            "kernels.py:59 register-spill"
        ]
    );
    let softmax = outcome.kernels.iter().find(|kernel| &*kernel.name == "softmax").unwrap();
    let shared = softmax.accesses.iter().filter(|access| access.space == Space::Shared);
    let mut reductions: Vec<u32> = shared.map(|access| access.span.start.line).collect();
    reductions.sort_unstable();
    reductions.dedup();
    assert_eq!(reductions, [21, 22]);
}

#[test]
fn triton_costs_agree_with_nsight_compute() {
    let outcome = profiled("corpus/triton/cache", "corpus/triton/measured.csv");
    assert_eq!(outcome.kernels.len(), 6);
    let accesses = outcome.kernels.iter().flat_map(|kernel| &kernel.accesses);
    let ratios = accesses.filter_map(|access| Some(access.cost.ok()?.cost / access.measured?.cost));
    let (agreeing, others): (Vec<f64>, Vec<f64>) =
        ratios.partition(|ratio| (1.0 / 1.15..=1.15).contains(ratio));
    assert_eq!([agreeing.len(), others.len()], [21, 0]);
}

#[test]
#[ignore = "needs the installed tools"]
fn an_entry_whose_python_has_changed_is_left_out() {
    let outcome = moved_cache(|text| text.replace("rows * 32)", "rows * 2)")).check("cache");
    assert_eq!(outcome.kernels.len(), 5);
    assert!(outcome.notes[0].message.starts_with("left out 1 cached kernel"));
}

#[test]
fn a_torchinductor_cache_leads_to_the_python_that_it_generated() {
    let project = Project::new("", &[]);
    let outcome = project.check(repository("corpus/triton/inductor").to_str().unwrap());
    let [finding] = &outcome.findings[..] else { panic!("{:?}", places(&outcome)) };
    let text = std::fs::read_to_string(&finding.span.file).unwrap();
    let line = text.lines().nth(finding.span.start.line as usize - 1).unwrap();
    assert!(line.contains("tl.load(in_ptr0 + (8*x0)"), "{line}");
}
