//! The targets that we say have an instruction, against what ptxas accepts.
//!
//! ptxas lists every line that it refuses, so one run for each target judges all of `forms.txt`.

use std::collections::BTreeSet;
use std::process::Command;

use gpulint_hardware::{Target, Variant};
use gpulint_ir::{Availability, Note, Op, Support};

use crate::{entry, kernels, ops, repository, run};

/// The compute capabilities that CUDA 13 has dropped or renamed.
const ONLY_IN_CUDA_12: [u32; 3] = [70, 72, 101];
/// No target has these, so ptxas cannot tell them from a combination that means nothing.
const REMOVED: [&str; 3] =
    ["shfl.up.b32 r, r, 1, 0;", "vote.any.pred p, p;", "vote.ballot.b32 r, p;"];

/// The forms that a line of `forms.txt` stands for.
fn forms_of(line: &str) -> Vec<String> {
    let Some((before, rest)) = line.split_once('<') else { return vec![with_vectors(line)] };
    let (choices, after) = rest.split_once('>').unwrap();
    choices.split('|').flat_map(|choice| forms_of(&format!("{before}{choice}{after}"))).collect()
}

fn with_vectors(form: &str) -> String {
    let Some((before, rest)) = form.split_once('{') else { return form.to_owned() };
    let (vector, after) = rest.split_once('}').unwrap();
    let (register, count) = vector.split_once(':').unwrap();
    let registers = vec![register; count.parse().unwrap()].join(", ");
    format!("{before}{{{registers}}}{}", with_vectors(after))
}

/// A kernel that has form `i` on line `i + 2`.
fn kernel_text(forms: &[String]) -> String {
    let registers =
        ".reg .pred p; .reg .b8 b; .reg .b16 h; .reg .b32 r; .reg .b64 l; .reg .b128 q;";
    format!(".entry k() {{ {registers}\n{}\n}}\n", forms.join("\n"))
}

/// Every NVIDIA target, with each suffix that it can have.
fn targets() -> Vec<Target> {
    let plain = Target::architectures().filter(|target| target.compute_capability().is_some());
    let names = plain.flat_map(|target| ["", "f", "a"].map(|suffix| format!("{target}{suffix}")));
    names.filter_map(|name| name.parse().ok()).collect()
}

/// The positions of the forms that ptxas refuses.
fn refused(forms: &[String], target: Target) -> BTreeSet<usize> {
    let is_old = ONLY_IN_CUDA_12.contains(&target.compute_capability().unwrap());
    let (toolkit, version) = if is_old { ("cuda12", "8.8") } else { ("cuda13", "9.0") };
    let folder = tempfile::tempdir().unwrap();
    let header = format!(".version {version} .target {target} .address_size 64");
    std::fs::write(folder.path().join("k.ptx"), format!("{header} {}", kernel_text(forms)))
        .unwrap();
    let mut ptxas = Command::new(repository(&format!(".tools/{toolkit}/bin/ptxas")));
    let complaints = run(ptxas.current_dir(&folder).arg(format!("-arch={target}")).arg("k.ptx"));
    let complaints = complaints.expect_err("some forms mean nothing");
    assert!(complaints.ends_with("Ptx assembly aborted due to errors\n"), "{complaints}");
    let line_of = |complaint: &str| {
        let (line, _) = complaint.strip_prefix("ptxas k.ptx, line ")?.split_once("; error")?;
        line.parse::<usize>().ok()
    };
    complaints.lines().filter_map(line_of).map(|line| line - 2).collect()
}

fn requirements(form: &str) -> Vec<Availability> {
    let kernel = kernels(&kernel_text(&[form.to_owned()])).remove(0);
    assert_eq!(kernel.unknown, [], "{form}");
    let requirement = |op: &Op| match op {
        Op::Note(Note::Requires { availability, .. }) => Some(*availability),
        _ => None,
    };
    ops(entry(&kernel)).filter_map(requirement).collect()
}

fn has(target: Target, availability: Availability) -> bool {
    let own = match target.variant() {
        Variant::Plain => Support::Plain,
        Variant::Family => Support::Family,
        Variant::Specific => Support::Specific,
    };
    availability.on(target.compute_capability().unwrap()).is_some_and(|least| least <= own)
}

#[test]
#[ignore = "needs the installed tools"]
fn each_form_is_available_exactly_where_ptxas_accepts_it() {
    let lines = include_str!("forms.txt").lines();
    let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let (origins, forms): (Vec<&str>, Vec<String>) = (lines.iter().chain(&REMOVED))
        .flat_map(|&line| forms_of(line).into_iter().map(move |form| (line, form)))
        .unzip();
    let verdicts: Vec<_> = targets().into_iter().map(|it| (it, refused(&forms, it))).collect();
    assert!(verdicts.len() >= 28);

    let (mut unused, mut faults) = (BTreeSet::from_iter(lines), Vec::new());
    for (position, (form, origin)) in forms.iter().zip(origins).enumerate() {
        let means_nothing = verdicts.iter().all(|(_, refused)| refused.contains(&position));
        if means_nothing && !REMOVED.contains(&origin) {
            continue;
        }
        unused.remove(origin);
        let needs = requirements(form);
        let wrong = verdicts.iter().filter(|(target, refused)| {
            needs.iter().all(|&need| has(*target, need)) == refused.contains(&position)
        });
        let wrong: Vec<_> = wrong.map(|(target, _)| target).collect();
        if !wrong.is_empty() {
            faults.push(format!("{form} is said to need {needs:?}, wrongly for {wrong:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(unused, BTreeSet::new(), "no target has any form of these lines");
}
