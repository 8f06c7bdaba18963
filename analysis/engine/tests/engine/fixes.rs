//! Which fixes are offered, and how they are written. corpus/fixtures has the edits themselves.

use std::os::unix::fs::PermissionsExt;

use gpulint_engine::{Fix, Safety};

use crate::harness::{CONFLICT, Project};

/// The verified fixes of the first finding.
fn offered(options: &str, files: &[(&str, &str)]) -> Vec<Fix> {
    let project = Project::new(options, files);
    let (name, _) = files[0];
    let finding = project.open(name).findings.remove(0);
    project.engine.snapshot().fixes(&project.path(name), &finding).unwrap()
}

fn titles(source: &str) -> Vec<String> {
    offered("select=memory", &[("k.cu", source)]).into_iter().map(|fix| fix.title).collect()
}

#[test]
fn a_title_has_the_figures_before_and_after() {
    let [title] = &titles(CONFLICT)[..] else { panic!() };
    let times = title.strip_prefix("Pad the rows of `tile` by 1 element (32 → 1 pass, ~").unwrap();
    let (before, after) = times.strip_suffix(" µs)").unwrap().split_once(" µs → ~").unwrap();
    assert!(before.parse::<f64>().unwrap() > 2.0 * after.parse::<f64>().unwrap(), "{title}");
}

#[test]
fn a_fix_that_only_moves_the_problem_is_not_offered() {
    let transpose = "
        __global__ void transpose(float* out, const float* in) {
            int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
            out[x * 1024 + y] = in[y * 1024 + x];
        }
        void run(float* a, float* b) { transpose<<<dim3(32, 32), dim3(32, 32)>>>(a, b); }";
    assert_eq!(titles(transpose), [""; 0]);
    assert_eq!(titles(&transpose.replace("in[y * 1024 + x]", "0")).len(), 1);
}

#[test]
fn where_padding_does_not_fit_a_swizzle_is_shown_but_never_applied() {
    let source = CONFLICT.replace("tile[32][32]", "tile[384][32]");
    let [fix] = &offered("select=bank-conflict", &[("k.cu", &source)])[..] else { panic!() };
    let title = "Swizzle the indices as `tile[row][column ^ (row & 31)]` (32 → 1 pass";
    assert!(fix.title.starts_with(title), "{}", fix.title);
    assert_eq!(fix.safety, Safety::DisplayOnly);
    assert_eq!(Project::new("", &[("k.cu", &source)]).fix_all("", Safety::DisplayOnly).changes, []);
}

#[test]
fn a_macro_is_edited_only_if_it_has_no_other_use() {
    let body: String =
        CONFLICT.lines().skip(1).take(4).map(|line| format!("{line} \\\n")).collect();
    let kernel = |name| format!("__global__ void {name}(float* data) {{ FLIP }}\n");
    let once = format!("#define FLIP \\\n{body}\n{}", kernel("one"));
    let count =
        |source: &str| offered("select=bank-conflict block=32x32", &[("k.cu", source)]).len();
    assert_eq!(count(&format!("{once}{}", kernel("two"))), 0);
    let declared = CONFLICT.replace("__shared__ float tile[32][32];", "TILE");
    let source = format!("#define TILE __shared__ float tile[32][32];\n{declared}");
    assert_eq!(count(&format!("{source}__global__ void other() {{ TILE }}")), 0);
    assert_eq!(count(&once), 1);
}

#[test]
fn a_fix_must_hold_in_every_unit_that_reads_the_file() {
    let (kernel, launch) = CONFLICT.split_at(CONFLICT.find("void run").unwrap());
    let header = kernel.replace("[32][32]", "[ROWS][32]");
    let user = |rows| format!("#define ROWS {rows}\n#include \"flip.cuh\"\n{launch}");
    let changes = |rows| {
        let files = [("flip.cuh", &*header), ("a.cu", &user(32)), ("b.cu", &user(rows))];
        Project::new("", &files).fix_all("", Safety::Unsafe).changes.len()
    };
    assert_eq!([changes(64), changes(384)], [1, 0]);
}

#[test]
fn axes_are_not_swapped_behind_the_back_of_another_launch() {
    let kernel = "__global__ void fill(float* p) { p[threadIdx.x * 64 + threadIdx.y] = 0; }\n";
    let launch = "void run(float* p) { fill<<<9, dim3(32, 16)>>>(p); }\n";
    let user = format!("#include \"fill.cuh\"\n{launch}");
    let count =
        |other: &str| offered("", &[("a.cu", &user), ("fill.cuh", kernel), ("b.cu", other)]).len();
    assert_eq!([count(""), count(&format!("{kernel}{launch}")), count(&user)], [1, 1, 0]);
    assert_eq!(count("__global__ void k(int fill); void other() { k<<<1, 32>>>(2); }"), 1);
    assert_eq!(count("void other() { cudaLaunchKernel((void*)fill, 1, 32, 0); }"), 0);
}

#[test]
fn neither_a_fix_nor_a_suppression_edits_a_library() {
    let (kernel, launch) = CONFLICT.split_at(CONFLICT.find("void run").unwrap());
    // Whether `--fix`, an editor's fix and an editor's suppression would each edit the header.
    let edits = |folder: &str, (name, text): (&str, &str)| {
        let (header, user) =
            (format!("{folder}/flip.cuh"), format!("#include <flip.cuh>\n{launch}"));
        let project = Project::new("", &[(&header, kernel), ("k.cu", &user), (name, text)]);
        let flag = if folder == "system" { "-isystem" } else { "-I" };
        let command = format!("nvcc {flag} {folder} -c k.cu");
        let entry =
            serde_json::json!({"directory": project.path(""), "file": "k.cu", "command": command});
        project.write("compile_commands.json", format!("[{entry}]"));
        let (input, finding) = (project.path("k.cu"), project.open("k.cu").findings.remove(0));
        let snapshot = project.engine.snapshot();
        let suppression = snapshot.suppression(&input, &finding).unwrap();
        [
            !project.fix_all("k.cu", Safety::Unsafe).changes.is_empty(),
            !snapshot.fixes(&input, &finding).unwrap().is_empty(),
            suppression.is_some(),
        ]
    };
    let nothing = ("notes.txt", "");
    for own in ["include", "src/cuda", "kernels/cutlass"] {
        assert_eq!(edits(own, nothing), [true; 3], "{own}");
    }
    for (library, sign) in [
        ("system", nothing),
        ("env/lib/site-packages/torch/include", nothing),
        ("deps/tiles", ("deps/tiles/.git", "gitdir: ../../.git/modules/tiles")),
        ("deps/tiles/src", (".gitmodules", "[submodule \"tiles\"]\n\tpath = deps/tiles\n")),
        ("deps/cub/block", ("deps/cub/cub.cuh", "")),
        ("deps/include/cute", nothing),
    ] {
        assert_eq!(edits(library, sign), [false; 3], "{library}");
    }
}

#[test]
fn checking_a_folder_fixes_no_submodule_but_naming_it_does() {
    let mut project = Project::new("", &[("deps/tiles/k.cu", CONFLICT), ("deps/tiles/.git", "")]);
    for (folder, changes) in [("", 0), ("deps/tiles", 1)] {
        project.engine.set_roots(vec![project.path(folder)]);
        assert_eq!(project.fix_all(folder, Safety::Unsafe).changes.len(), changes, "{folder}");
    }
}

#[test]
fn fixes_that_fail_hold_back_no_others_of_their_batch() {
    let store = |index| format!("out[threadIdx.x * 1024 + threadIdx.y + {index}]");
    // Swapping the axes of every third kernel would only move the problem to its load.
    let kernel = |index: usize| {
        let value =
            if index.is_multiple_of(3) { "in[threadIdx.y * 1024 + threadIdx.x]" } else { "0" };
        format!(
            "__global__ void k{index}(float* out, float* in) {{ {} = {value}; }}
            void run{index}(float* a, float* b) {{ k{index}<<<64, dim3(32, 32)>>>(a, b); }}\n",
            store(index * 32)
        )
    };
    let source: String = (0..12).map(kernel).collect();
    let fixed = Project::new("", &[("k.cu", &source)]).fix_all("", Safety::Unsafe);
    let kept = (0..12).filter(|index| fixed.changes[0].after.contains(&store(index * 32)));
    assert_eq!((kept.collect::<Vec<_>>(), fixed.applied.len()), (vec![0, 3, 6, 9], 8));
}

#[test]
fn unsafe_fixes_need_asking_for() {
    assert_eq!(Project::new("", &[("k.cu", CONFLICT)]).fix_all("", Safety::Safe).changes, []);
}

#[test]
fn writing_keeps_encoding_line_ends_permissions_and_links() {
    let saved = |text: &str| -> Vec<u8> {
        format!("\u{feff}// é\n{text}")
            .replace('\n', "\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let project = Project::new("", &[]);
    project.write("real.txt", saved(CONFLICT));
    let real = project.path("real.txt");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o754)).unwrap();
    std::os::unix::fs::symlink(&real, project.path("k.cu")).unwrap();

    assert_eq!(project.fix_all("", Safety::Unsafe).write(), []);
    assert_eq!(std::fs::read(&real).unwrap(), saved(&CONFLICT.replace("[32][32]", "[32][33]")));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o754);
    assert!(project.path("k.cu").is_symlink());
}

#[test]
fn a_file_that_changed_meanwhile_is_left_alone() {
    let project = Project::new("", &[("k.cu", CONFLICT)]);
    let fixed = project.fix_all("", Safety::Unsafe);
    project.write("k.cu", "// newer");
    assert!(fixed.write()[0].message.contains("it changed"));
    assert_eq!(std::fs::read_to_string(project.path("k.cu")).unwrap(), "// newer");
}
