//! Code on which a warning would be false or pointless, and kernels that are easy to lose.

use serde_json::{Value, json};

use crate::harness::{Project, repository};

/// The files whose kernels cannot be whole, each with what the reason names.
const IN_PART: [(&str, &str); 2] =
    [("functor-with-no-instance.cu", "no instance"), ("macro-behind-build-flag.cu", "WITH_CARD")];

fn project() -> Project {
    Project::new().with_corpus("noise")
}

fn warnings<'a>(findings: &'a [Value], rule: &'a str) -> impl Iterator<Item = &'a Value> {
    findings.iter().filter(move |finding| finding["rule"] == rule && finding["severity"] != "hint")
}

#[test]
fn each_file_is_whole_and_its_quiet_rule_warns_only_where_marked() {
    let (project, mut quiet) = (project(), 0);
    for entry in std::fs::read_dir(repository("corpus/noise")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let (text, findings) = (project.read(&file), project.check(&file));
        for rule in text.lines().filter_map(|line| line.strip_prefix("// quiet: ")) {
            let marked = (1..).zip(text.lines()).filter(|(_, line)| line.contains("// expect: "));
            let found: Vec<_> = warnings(&findings, rule)
                .map(|finding| finding["line"].as_u64().unwrap())
                .collect();
            assert_eq!(found, marked.map(|(line, _)| line).collect::<Vec<u64>>(), "{file}");
            quiet += 1;
        }
        let (kernels, reason) =
            (project.report(&file), IN_PART.iter().find(|known| known.0 == file));
        assert!(!kernels.is_empty(), "{file}");
        for kernel in kernels {
            let is_right = |gaps: &str| reason.is_some_and(|(_, reason)| gaps.contains(reason));
            assert!(
                kernel["incomplete"].as_str().map_or(reason.is_none(), is_right),
                "{file}: {}",
                kernel["incomplete"]
            );
        }
    }
    assert!(quiet >= 10);
}

#[test]
fn one_cause_is_one_finding_with_its_other_places() {
    let findings = project().check("uncoalesced-record-fields.cu");
    let outer: Vec<_> = findings.iter().filter(|finding| finding["kernel"] == "outer").collect();
    assert_eq!(
        outer
            .iter()
            .map(|finding| finding["related"].as_array().unwrap().len())
            .collect::<Vec<_>>(),
        [8]
    );
    assert_eq!(
        warnings(&project().check("one-array-twenty-call-sites.cu"), "uncoalesced-access").count(),
        1
    );
}

#[test]
fn a_factor_that_was_checked_to_be_small_does_not_overflow() {
    assert!(
        project()
            .check("overflow-checked-small.cu")
            .iter()
            .all(|finding| finding["rule"] != "index-overflow")
    );
}

fn shapes(kernels: &[Value]) -> Vec<Value> {
    kernels
        .iter()
        .map(|kernel| {
            json!([kernel["template_arguments"][0], kernel["block"][0], kernel["block_from"]])
        })
        .collect()
}

#[test]
fn a_virtual_function_of_a_class_template_gives_the_instance() {
    assert_eq!(
        shapes(&project().report("virtual-in-class-template.cu")),
        [json!(["__half", 128, "launch"])]
    );
}

#[test]
fn a_kernel_that_another_file_returns_has_the_callers_block() {
    let declaration = "using Entry = void (*)(float*);\nEntry choose(int size)";
    let table = format!(
        "template <int N> __global__ void fill(float* x) {{ x[threadIdx.x] = N; }}\n{declaration} {{ return size < 64 ? fill<32> : fill<96>; }}"
    );
    let caller = format!(
        "{declaration};\nvoid run(float* x) {{ Entry entry = choose(96); entry<<<512, 96>>>(x); }}"
    );
    let project = Project::new().with_file("table.cu", table).with_file("caller.cu", caller);
    assert!(shapes(&project.report(".")).contains(&json!(["96", 96, "launch"])));
}

#[test]
fn a_makefile_is_no_source_whatever_its_suffix() {
    let project = Project::new()
        .with_file("k.cu", "__global__ void idle() {}")
        .with_file("Makefile.hip", "all:\n");
    project.run("check .").ending(0).printing("in 1 file");
}

#[test]
fn the_reads_that_race_with_one_write_are_one_finding() {
    let source = "__global__ void blur(float* x) {
        __shared__ float row[256];
        for (int pass = 0; pass < 2; ++pass) {
            row[threadIdx.x] = x[threadIdx.x];
            if (pass == 0) x[threadIdx.x] = row[(threadIdx.x + 224) % 256];
            else x[threadIdx.x] = row[(threadIdx.x + 32) % 256];
            __syncthreads();
        }
    }
    void run(float* x) { blur<<<1, 256>>>(x); }";
    let findings = Project::new().with_file("k.cu", source).check("k.cu");
    let [race] = &warnings(&findings, "shared-race").collect::<Vec<_>>()[..] else { panic!() };
    assert!(race["related"].to_string().contains("also here"), "{race}");
}
