//! Limits on memory: those that gpulint runs under, and the one that it puts on compilers.

use crate::harness::{Project, Run};
use crate::kernels::{CONFLICT, STRIDED};

#[test]
fn a_small_address_space_gives_the_same_findings_or_a_message() {
    let project = Project::new().with_file("a.cu", STRIDED).with_file("b.cu", CONFLICT);
    let check = |limit: &str| {
        let mut check = project.gpulint_under(limit, "check --compile never");
        Run::of(check.env("RAYON_NUM_THREADS", "64"))
    };
    let unlimited = check("true").ending(1).stdout;
    for limit in ["ulimit -v 600000", "ulimit -v 3000000", "ulimit -d 600000"] {
        assert_eq!(check(limit).ending(1).stdout, unlimited, "{limit}");
    }
    check("ulimit -v 250000").ending(2).remarking("raise `ulimit -v`");
    let mut server = project.gpulint_under("ulimit -v 250000", "server");
    Run::of(&mut server).ending(2).remarking("raise `ulimit -v`");
}

#[test]
#[ignore = "needs the installed tools"]
fn a_compiler_that_needs_too_much_memory_costs_only_its_evidence() {
    let doubling: String =
        (1..40).map(|n| format!("#define M{n} ID(M{0} M{0})\n", n - 1)).collect();
    // Only a real compiler has a build number.
    let source =
        format!("{CONFLICT}#if __CUDACC_VER_BUILD__ > 0\n#define ID(x) x\n{doubling}M39\n#endif\n");
    let project = Project::new().with_toolkit("cuda13").with_file("k.cu", source);
    Run::of(project.gpulint("check k.cu").env("GPULINT_MEMORY_LIMIT", "200"))
        .ending(1)
        .printing("bank-conflict")
        .remarking("needs more than its limit of 200 MB");
}
