//! Compiling for an editor, and what becomes of the evidence while the user types.

use gpulint_engine::{Cancellation, Evidence, Outcome};

use crate::harness::{CONFLICT, Project, STRIDED};

fn evidence(outcome: &Outcome) -> Vec<(&str, Evidence)> {
    outcome.kernels.iter().map(|kernel| (&*kernel.name, kernel.resources.evidence)).collect()
}

fn set_text(project: &mut Project, text: &str) {
    let path = project.path("k.cu");
    project.engine.set_buffer(&path, text.into());
}

/// The source lines that the first kernel's shared-memory loads in SASS come from.
fn lines_of_loads(outcome: &Outcome) -> Vec<u32> {
    let listing = &outcome.kernels[0].listing;
    let loads = listing.machine.iter().filter(|line| line.text.starts_with("LDS"));
    loads.map(|line| listing.stack(line)[0].start.line).collect()
}

#[test]
#[ignore = "needs the installed tools"]
fn evidence_follows_a_moved_kernel_and_leaves_a_changed_one() {
    use Evidence::{Compiled, Source};
    let mut project = Project::new("compile=always", &[]);
    let (path, text) = (project.path("k.cu"), format!("{CONFLICT}{STRIDED}"));
    set_text(&mut project, &text);
    assert_eq!(evidence(&project.open("k.cu")), [("flip", Source), ("spread", Source)]);

    let job = project.engine.snapshot().compile_job(&path).unwrap().unwrap();
    assert!(!project.engine.accept(job.run(&Cancellation::default()).unwrap()).is_empty());
    let outcome = project.open("k.cu");
    assert_eq!(evidence(&outcome), [("flip", Compiled), ("spread", Compiled)]);
    assert_eq!(lines_of_loads(&outcome), [5]);
    assert!(project.engine.snapshot().compile_job(&path).unwrap().is_none());

    set_text(&mut project, &format!("\n\n{}", text.replace("* 16", "* 8")));
    let outcome = project.open("k.cu");
    assert_eq!(evidence(&outcome), [("flip", Compiled), ("spread", Source)]);
    assert_eq!(lines_of_loads(&outcome), [7]);

    // A macro changes a kernel without touching its lines.
    set_text(&mut project, &format!("#define float double\n{text}"));
    assert_eq!(evidence(&project.open("k.cu")), [("flip", Source), ("spread", Source)]);

    let cancellation = Cancellation::default();
    cancellation.cancel();
    assert!(
        project.engine.snapshot().compile_job(&path).unwrap().unwrap().run(&cancellation).is_none()
    );
}

#[test]
#[ignore = "needs the installed tools"]
fn nothing_is_compiled_while_a_header_is_unsaved() {
    let mut project =
        Project::new("compile=always", &[("k.cu", "#include \"k.cuh\"\n"), ("k.cuh", CONFLICT)]);
    let (source, header) = (project.path("k.cu"), project.path("k.cuh"));
    project.engine.set_buffer(&header, CONFLICT.replace("[32][32]", "[32][33]").into());
    assert!(project.engine.snapshot().compile_job(&source).unwrap().is_none());
    project.engine.set_buffer(&header, CONFLICT.into());
    assert!(project.engine.snapshot().compile_job(&source).unwrap().is_some());
}
