//! The HTML report, as Chromium shows it. `tests/browser/report.py` holds the assertions.

use crate::harness::{Project, Run, repository, tool};
use crate::kernels::CONFLICT;

#[test]
#[ignore = "needs the installed tools"]
fn the_report_works_in_a_browser() {
    let markup = "/* </code><img id=injected src=x><script>document.title = 'ran'</script> */";
    let source = CONFLICT.replace("__syncthreads();", &format!("__syncthreads(); {markup}"));
    let project = Project::new()
        .with_toolkit("cuda13")
        .with_corpus("programs")
        .with_file("<b id=injected>.cu", source);
    let report = "report --format html --arch h100";
    for options in [
        "--compile never --arch gfx942 '<b id=injected>.cu' sgemm.cu --output source.html",
        "--compile always transpose.cu --output compiled.html",
    ] {
        project.run(&format!("{report} {options}")).ending(0);
    }
    let mut python = project.command(tool("venv/bin/python"));
    Run::of(python.arg(repository("tests/browser/report.py"))).ending(0);
}
