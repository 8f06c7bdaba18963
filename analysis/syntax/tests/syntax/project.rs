//! Headers and includes, as the paths and the raw text of a project show them.

use std::path::Path;

use gpulint_syntax::{HeaderIndex, IncludeGraph, scan};

#[test]
fn the_nearest_header_with_the_right_suffix_wins() {
    let index = HeaderIndex::new([
        "/p/a/inc/util.h",
        "/p/b/inc/util.h",
        "/p/b/deep/er/util.h",
        "/p/lib/x/util.h",
    ]);
    let find = |includer, header| {
        index.find(Path::new(includer), header).map(|path| path.to_str().unwrap())
    };
    assert_eq!(find("/p/b/src/k.cu", "util.h"), Some("/p/b/inc/util.h"));
    assert_eq!(find("/p/a/k.cu", "../../util.h"), Some("/p/a/inc/util.h"));
    assert_eq!(find("/p/a/k.cu", "x/util.h"), Some("/p/lib/x/util.h"));
    assert_eq!(find("/p/a/k.cu", "nc/util.h"), None);
}

#[test]
fn a_scan_finds_includes_kernels_and_launches() {
    let found = scan(
        "#include \"a.h\"\n  #  include<b/c.h>\n// #include \"no.h\"\n\
         int include; hipLaunchKernelGGL(k);",
    );
    assert_eq!(
        (found.includes, found.has_kernel, found.has_launch),
        (vec!["a.h".into(), "b/c.h".into()], false, true)
    );
    assert!(!scan("void LaunchKernel(); x << 1;").has_launch);
}

#[test]
fn the_graph_follows_includes_through_cycles() {
    let files = [
        ("/p/inc/kernel.cuh", "#include \"api.h\"\n__global__ void k();"),
        ("/p/inc/api.h", "#include \"kernel.cuh\"\n#include <math.h>"),
        ("/p/math.h", "__global__ void unrelated();"),
        ("/p/src/main.cu", "#include \"api.h\"\nvoid f() { k<<<1, 1>>>(); }"),
        ("/p/src/other.cpp", ""),
    ]
    .map(|(path, text)| (Path::new(path), scan(text)));
    let index = HeaderIndex::new(files.iter().map(|(path, _)| path));
    let graph = IncludeGraph::new(&index, files.iter().map(|(path, scan)| (*path, scan)));
    let [kernel, api, _, main, _] = files.map(|(path, _)| path);
    assert_eq!(graph.includers(kernel), [api, main]);
}
