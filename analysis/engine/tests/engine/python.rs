//! CUDA in the strings of Python files. corpus/fixtures has a file for each framework.

use gpulint_engine::Safety;

use crate::harness::{CONFLICT, Project, STRIDED, edited, places, shapes};

fn module(code: &str) -> String {
    format!("import cupy\nmodule = cupy.RawModule(code=\"\"\"\n{code}\"\"\")\n")
}

/// The blocks of the kernels that `script` compiles from `CODE`.
fn blocks(script: &str) -> Vec<String> {
    let text = format!("import cupy as cp\nCODE = '''{STRIDED}'''\n{script}\n");
    shapes(&Project::new("", &[("k.py", &text)]).check("k.py"))
}

#[test]
fn a_folder_gives_only_the_python_files_that_compile_cuda() {
    let quoted = format!("'''RawKernel\n{STRIDED}'''");
    let files = [("a.py", &*module(STRIDED)), ("b.py", &quoted), ("c.py", "import triton")];
    let outcome = Project::new("select=uncoalesced-access", &files).check("");
    assert_eq!(places(&outcome), ["a.py:4 uncoalesced-access"]);
    assert_eq!(outcome.inputs.len(), 1);
}

#[test]
fn a_block_counts_only_where_it_is_sure() {
    let with = |lines: &str| blocks(&format!("k = cp.RawKernel(CODE, 'spread')\n{lines}"));
    for sure in [
        "n = 32\nn *= 2\nk((1,), (n,), ())",
        "def run(n=8): k((1,), (n,), ())\nrun(n=1 << 6)",
        "shape = (64, 1)\nbench(lambda: k(grid, shape, ()))",
    ] {
        assert_eq!(with(sure), ["spread [64, 1, 1] launch"], "{sure}");
    }
    for open in [
        "n = 64\nif big: n = 128\nk((1,), (n,), ())",
        "n = 64\nwhile more():\n    k((1,), (n,), ())\n    n += 1",
        "n = 64\ndef run(n): k((1,), (n,), ())",
        "n = 64\n[k((1,), (n,), ()) for n in sizes]",
        "n = 64\ndef grow():\n    global n\n    n = 128\ngrow()\nk((1,), (n,), ())",
        "shape = [64]\nshape[0] = size\nk((1,), shape, ())",
    ] {
        assert_eq!(with(open), ["spread [256, 1, 1] assumed"], "{open}");
    }
}

#[test]
fn a_string_is_followed_to_the_call_that_compiles_it() {
    for script in [
        "def source(): return '// é\\n' + CODE\ncp.RawModule(code=source())",
        "parts = []\nparts.append(CODE)\ncp.RawModule(code='\\n'.join(parts))",
        "try:\n    from cupy import RawKernel as K\nexcept ImportError:\n    K = None\nK(CODE, 'spread')",
        "cp.RawModule(code=header() + CODE)",
        "import torch\ntorch.cuda._compile_kernel(CODE, 'spread')",
    ] {
        assert_eq!(blocks(script).len(), 1, "{script}");
    }
    assert_eq!(blocks("from other import RawKernel\nRawKernel(CODE, 'spread')"), [""; 0]);
}

#[test]
fn a_string_that_cannot_be_followed_is_noted() {
    let text = module(STRIDED) + "cupy.RawModule(code=open('k.cu').read())\n";
    let notes = Project::new("", &[("k.py", &text)]).check("k.py").notes;
    assert!(
        notes.iter().any(|note| note.to_string().contains("line 7 compiles a string")),
        "{notes:?}"
    );
}

#[test]
fn no_compiler_is_given_a_python_file_and_triton_is_still_looked_for() {
    let text = module(STRIDED) + "import triton\n@triton.jit\ndef never_run(x): pass\n";
    let project = Project::new("select=uncoalesced-access", &[("k.py", &text)]);
    let engine = gpulint_engine::Engine::new(gpulint_engine::Overrides {
        compile: Some(gpulint_engine::CompileMode::Always),
        nvcc: Some(project.path("no-such-nvcc")),
        ..Default::default()
    });
    let inputs = [project.path("k.py").into()];
    let outcome =
        engine.snapshot().check(&inputs, gpulint_engine::Detail::Reports, &|_| {}).unwrap();
    assert_eq!(outcome.errors, []);
    assert_eq!((outcome.coverage.kernels, outcome.coverage.whole), (2, 1));
}

#[test]
fn findings_follow_edits_to_the_python_around_a_string() {
    let text =
        module(CONFLICT).replace("    __syncthreads();\n", "    __syncthreads();\"\"\"\n\"\"\"");
    let mut project = Project::new("select=bank-conflict", &[("k.py", &text)]);
    assert_eq!(places(&project.open("k.py")), ["k.py:7 bank-conflict"]);
    for (edited, line) in
        [(format!("\n\n{text}"), 9), (text.replace("\"\"\"\n\"\"\"", "\"\"\"\n\n\"\"\""), 8)]
    {
        project.engine.set_buffer(&project.path("k.py"), edited.into());
        assert_eq!(places(&project.open("k.py")), [format!("k.py:{line} bank-conflict")]);
    }
}

#[test]
fn comments_suppress_inside_a_string_and_above_its_statement() {
    let mut project = Project::new("select=uncoalesced-access", &[("k.py", &module(STRIDED))]);
    let (snapshot, path) = (project.engine.snapshot(), project.path("k.py"));
    let fix = snapshot.suppression(&path, &project.open("k.py").findings[0]).unwrap().unwrap();
    let inside = edited(&snapshot, &fix);
    drop(snapshot);
    let above =
        module(STRIDED).replace("module =", "# gpulint: ignore[uncoalesced-access]\nmodule =");
    for text in [inside, above] {
        project.engine.set_buffer(&path, text.into());
        assert_eq!(project.open("k.py").findings, []);
    }
}

#[test]
fn a_unit_with_a_formatted_part_gets_no_fix() {
    let formatted = module(&format!("{CONFLICT}// %s\n")).replace("\"\"\")", "\"\"\" % more)");
    for (text, fixes) in [(module(CONFLICT), 1), (formatted, 0)] {
        let project = Project::new("select=bank-conflict", &[("k.py", &text)]);
        assert_eq!(places(&project.check("k.py")), ["k.py:7 bank-conflict"]);
        assert_eq!(project.fix_all("k.py", Safety::Unsafe).applied.len(), fixes);
    }
}

#[test]
fn any_line_end_and_extension_case_will_do_and_a_syntax_error_is_named() {
    for (name, line_end) in [("k.py", "\r\n"), ("k.py", "\r"), ("k.PY", "\n")] {
        let text = format!("# A comment.\n{}", module(STRIDED)).replace('\n', line_end);
        let outcome = Project::new("select=uncoalesced-access", &[(name, &text)]).check(name);
        assert_eq!(places(&outcome), [format!("{name}:5 uncoalesced-access")], "{line_end:?}");
    }
    let outcome =
        Project::new("", &[("k.py", &format!("def (:\n{}", module(STRIDED)))]).check("k.py");
    assert!(outcome.notes.iter().any(|note| note.to_string().contains("line 1 does not parse")));
}
