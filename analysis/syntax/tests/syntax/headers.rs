//! Finding headers, and replaying them from memos.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_syntax::{Files, Frontend, MacroFlag, PreprocessOptions, SourceFile};

use crate::{file, options, sound_kernels, tokens, unit, unit_of};

/// Files in memory that note which of them are read.
struct Watched(Vec<Arc<SourceFile>>, RefCell<Vec<PathBuf>>);

impl Files for Watched {
    fn read(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.1.borrow_mut().push(path.into());
        self.0.read(path)
    }
}

#[test]
fn the_search_follows_a_compiler() {
    let files = vec![
        file(
            "/p/src/main.cu",
            "#include \"a.h\"\n#include <a.h>\n#define B \"../b.h\"\n#include B\n\
             #include \"sub\\c.h\"",
        ),
        file("/p/src/a.h", "int beside;"),
        file("/p/include/a.h", "int on_path;"),
        file("/p/b.h", "int above;"),
        file("/p/include/sub/c.h", "int windows;"),
        file("/p/forced.h", "int forced = VALUE + GONE;"),
    ];
    let options = PreprocessOptions {
        include_paths: vec!["/p/include".into()],
        forced_includes: vec!["/p/forced.h".into()],
        macros: vec![
            MacroFlag::Define("VALUE=2".into()),
            MacroFlag::Define("GONE".into()),
            MacroFlag::Undefine("GONE".into()),
        ],
        ..options()
    };
    let unit = Frontend::new(&[]).unit(&files, &files[0], &options);
    assert_eq!(
        tokens(&unit),
        "int forced = 2 + GONE ; int beside ; int on_path ; int above ; int windows ;"
    );
    assert_eq!(unit.files.len(), 6);
}

#[test]
fn include_next_goes_on_after_the_folder_of_its_file() {
    let files = vec![
        file("/main.cu", "#include <a.h>"),
        file("/first/a.h", "#include_next <a.h>\nint first;"),
        file("/second/a.h", "#include_next \"a.h\"\nint second;"),
        file("/third/a.h", "int third;"),
    ];
    let include_paths = ["/first", "/second", "/third"].map(PathBuf::from).into();
    let unit = Frontend::new(&[]).unit(
        &files,
        &files[0],
        &PreprocessOptions { include_paths, ..options() },
    );
    assert_eq!(tokens(&unit), "int third ; int second ; int first ;");
}

#[test]
fn toolkit_headers_are_never_read_and_only_the_project_s_count_as_missing() {
    let main = "#include <cuda_runtime.h>\n#include <cub/cub.cuh>\n#include <vector>\n\
                #include <math.h>\n#include \"lost.h\"";
    let files = Watched(vec![file("/main.cu", main)], RefCell::default());
    let options = PreprocessOptions { include_paths: vec!["/cuda/include".into()], ..options() };
    let unit = Frontend::new(&[]).unit(&files, &files.0[0], &options);
    assert_eq!(*files.1.borrow(), ["/lost.h", "/cuda/include/lost.h"].map(PathBuf::from));
    let [(header, span)] = &unit.missing_headers[..] else { panic!() };
    assert_eq!((header.as_str(), span.start.line), ("lost.h", 5));
}

#[test]
fn guards_and_has_include_work() {
    let main = "#include \"a.h\"\n#include \"./a.h\"\n#include \"b.h\"\n#include \"b.h\"\n\
                #if __has_include(\"b.h\") && __has_include(<cuda_fp16.h>) \
                && !__has_include(<c.h>)\nint c;\n#endif";
    let unit = unit_of(&[
        ("/main.cu", main),
        ("/a.h", "#pragma once\nint a;"),
        ("/b.h", "#ifndef B\n#define B\nint b;\n#endif"),
    ]);
    assert_eq!(tokens(&unit), "int a ; int b ; int c ;");
}

#[test]
fn a_header_may_stand_inside_an_item_or_open_a_namespace() {
    let main = "#include \"open.h\"\nvoid f() {\n#include \"body.inc\"\n}\n}\nint outside;";
    let unit =
        unit_of(&[("/main.cu", main), ("/open.h", "namespace n {"), ("/body.inc", "\ng();")]);
    assert_eq!(tokens(&unit), "void f ( ) { g ( ) ; } int outside ;");
    assert_eq!((unit.items[0].namespace().len(), unit.items[1].namespace().len()), (1, 0));
    let call =
        unit.items[0].site(gpulint_syntax::ast::TokenRange { start: 5, end: 8 }).span.unwrap();
    assert_eq!((call.file.to_str().unwrap(), call.start.line), ("/body.inc", 2));
}

#[test]
fn a_memo_is_used_only_while_all_that_it_read_is_the_same() {
    let frontend = Frontend::new(&[]);
    let outer = file("/outer.h", "#include \"inner.h\"\nint x = N + M;\n#undef N");
    let run = |prefix: &str, inner: &str| {
        let main = file("/main.cu", &format!("{prefix}\n#include \"outer.h\"\nint y = N + M;"));
        let files = Watched(vec![outer.clone(), file("/inner.h", inner)], RefCell::default());
        let unit = frontend.unit(&files, &main, &options());
        assert!(files.1.borrow().contains(&"/inner.h".into()));
        unit
    };
    let first = run("#define N 1", "#define M K");
    assert_eq!(tokens(&first), "int x = 1 + K ; int y = N + K ;");
    let replayed = run("#define N 1\n#define UNREAD", "#define M K");
    assert_eq!(tokens(&replayed), tokens(&first));
    assert!(std::ptr::eq(first.items[0].declares(), replayed.items[0].declares()));
    assert_eq!(tokens(&run("#define N 2", "#define M K")), "int x = 2 + K ; int y = N + K ;");
    assert_eq!(
        tokens(&run("#define N 1\n#define K 3", "#define M K")),
        "int x = 1 + 3 ; int y = N + 3 ;"
    );
    assert_eq!(tokens(&run("#define N 1", "#define M 4")), "int x = 1 + 4 ; int y = N + 4 ;");
    assert_eq!(run("#define N 1\nnamespace n {", "#define M K").items[0].namespace().len(), 1);
}

#[test]
fn the_target_decides_conditionals_in_the_prelude_and_in_headers() {
    let text = "#ifdef __HIP__\n#define LANES __AMDGCN_WAVEFRONT_SIZE\n#endif\n\
    #ifndef LANES\n#define LANES 32\n#endif\nint built_in;";
    let frontend = Frontend::new(vec![gpulint_syntax::PreludePart { names: "", text }].leak());
    let files = vec![
        file("/main.cu", "#include \"a.h\""),
        file(
            "/a.h",
            "#if __CUDA_ARCH__ >= 900 && defined(__CUDA_ARCH_FEAT_SM90_ALL) || __GFX9__\n\
             int a[LANES];\n#endif",
        ),
    ];
    let run = |dialect| frontend.unit(&files, &files[0], &PreprocessOptions::new(dialect));
    assert_eq!(tokens(&run("sm_90".parse().unwrap())), "");
    assert_eq!(tokens(&run("sm_90a".parse().unwrap())), "int a [ 32 ] ;");
    let hip = run("gfx90a".parse().unwrap());
    assert_eq!(tokens(&hip), "int a [ 64 ] ;");
    let built_in = &hip.prelude.items[0];
    assert!(built_in.is_prelude() && built_in.site(built_in.range()).span.is_none());
}

#[test]
fn a_missing_library_still_has_its_macros() {
    let unit =
        unit("#include <cutlass/cutlass.h>\nCUTLASS_GLOBAL void k() {\nCUTE_UNROLL\nfor (;;) {} }");
    assert_eq!(sound_kernels(&unit), ["k"]);
}
