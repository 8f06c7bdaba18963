use std::fs;

use serde_json::json;

use super::*;
use crate::{Macro, Switch};

fn load(text: impl AsRef<[u8]>) -> Result<CompileDatabase, DatabaseError> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(FILE_NAME), text).unwrap();
    CompileDatabase::load(&folder.path().join(FILE_NAME))
}

fn parse_in(directory: &Path, command: &str) -> CompileCommand {
    let entries = json!([{"directory": directory, "file": "/p/k.cu", "command": command}]);
    load(entries.to_string()).unwrap().command(Path::new("/p/k.cu")).unwrap()
}

fn parse(command: &str) -> CompileCommand {
    parse_in(Path::new("/p/build"), command)
}

fn targets(command: &str) -> String {
    let describe = |target: &BuildTarget| {
        let forms = [(target.machine_code, "+code"), (target.ptx, "+ptx")];
        forms.iter().filter(|form| form.0).fold(target.arch.clone(), |text, form| text + form.1)
    };
    parse(command).targets.iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_spelling_of_an_option_is_read() {
    let flags = parse(
        r#"ccache /cuda/bin/nvcc -forward-unknown-to-host-compiler -I../a -I b -I=c,d
           --include-path "e f" -isystem=/s -isystem /t -DA -D B=2,C=\"x,y\" -UD --std c++20
           -maxrregcount=64 --use_fast_math --fmad false -rdc=true -rdc=false -c ../k.cu"#,
    )
    .flags;
    let dirs = ["/p/a", "/p/build/b", "/p/build/c", "/p/build/d", "/p/build/e f"];
    assert_eq!(flags.include_dirs, dirs.map(PathBuf::from));
    assert_eq!(flags.system_include_dirs, ["/s", "/t"].map(PathBuf::from));
    let defines = ["A=1", "B=2", "C=\"x,y\""].map(Macro::define);
    assert_eq!(flags.macros, [&defines[..], &[Macro::undefine("D")]].concat());
    assert_eq!((flags.standard, flags.max_registers), (Some(20), Some(64)));
    assert_eq!(flags.switches, [Switch::FastMath, Switch::NoFusedMultiplyAdd].into());
}

#[test]
fn options_that_run_or_write_leave_no_trace() {
    let command = "nvcc -ccbin ./evil -Xcompiler -wrapper,evil -Xcompiler=-fplugin=x.so -o -Iout \
                   -Xlinker -DX -run -keep-dir /p -clean k.cu";
    assert_eq!(parse(command).flags, parse("nvcc k.cu").flags);
}

#[test]
fn forwarded_defines_and_register_limits_count() {
    let flags = parse("nvcc -Xcompiler=-fPIC,-DHOST -Xptxas -v,-maxrregcount=40 k.cu").flags;
    assert_eq!((flags.macros, flags.max_registers), (vec![Macro::define("HOST")], Some(40)));
}

#[test]
fn forwarded_words_are_read_as_their_tool_reads_them() {
    let macros = |command: &str| {
        let text = |Macro { name, value }| format!("{name}={}", value.unwrap_or_default());
        parse(command).flags.macros.into_iter().map(text).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(macros("nvcc -DA=2 -Xcompiler -D -Xcompiler 'A=1 -UB,-Wp\\,-DC'"), "A=1 B= A=2 C=1");
    assert_eq!(macros("clang++ -Wp,-DA=1,-U,B -Xpreprocessor -DC -DA=2"), "A=2 A=1 B= C=1");
    assert_eq!(macros("hipcc -Xclang -D -Xclang A -Xclang -MT -Xclang -DB -Xclang -Wp,-DC"), "A=1");
    assert_eq!(macros("nvcc -Xcompiler -D -DA -Xptxas -DB"), "A=1");
    let flags =
        parse("nvcc -Iown -Xcompiler=-I,first,-std=c++20,-arch=sm_90,-maxrregcount=9").flags;
    assert_eq!(flags.include_dirs, ["/p/build/first", "/p/build/own"].map(PathBuf::from));
    assert_eq!((flags.standard, flags.max_registers), (Some(20), None));
    let limit = |command| parse(command).flags.max_registers;
    assert_eq!(limit("nvcc --ptxas-options=--maxrregcount -Xptxas 48"), Some(48));
    assert_eq!(limit("nvcc -maxrregcount=32 -Xptxas -maxrregcount=48"), Some(32));
    assert_eq!(limit("clang++ -Xcuda-ptxas -maxrregcount=56"), Some(56));
}

#[test]
fn fast_math_reaches_device_code_only_through_its_own_compiler() {
    let is_fast = |command| parse(command).flags.switches.contains(&Switch::FastMath);
    assert!(is_fast("hipcc -ffast-math") && is_fast("/llvm/bin/clang++-19 -Ofast"));
    assert!(!is_fast("nvcc -Xcompiler -ffast-math") && !is_fast("nvcc -ccbin clang++ -Ofast"));
    assert!(!is_fast("hipcc -ffast-math -fno-fast-math"));
    assert!(is_fast("nvcc -use_fast_math -fno-fast-math"));
}

#[test]
fn targets_keep_their_forms() {
    assert_eq!(targets("nvcc -arch=sm_80"), "sm_80+code+ptx");
    assert_eq!(targets("nvcc -arch compute_75"), "sm_75+ptx");
    assert_eq!(targets("nvcc -arch=compute_80 -code=sm_80,sm_86"), "sm_80+code sm_86+code");
    assert_eq!(
        targets(
            r#"nvcc -gencode arch=compute_80,code=sm_80
               -gencode=arch=compute_89,code=\"sm_89,compute_89\"
               "--generate-code=arch=compute_90a,code=[compute_90a,sm_90a]""#
        ),
        "sm_80+code sm_89+code+ptx sm_90a+code+ptx"
    );
    assert_eq!(targets("nvcc -arch=compute_120f"), "sm_120f+ptx sm_120+ptx");
    assert_eq!(
        targets(
            "clang++ --offload-arch=sm_75,sm_80,sm_90 --no-offload-arch=sm_75 --cuda-include-ptx=sm_90"
        ),
        "sm_80+code sm_90+code+ptx"
    );
    assert_eq!(targets("nvcc -arch=all-major -gencode arch=compute_80,code=sm_80"), "");
    assert_eq!(targets("hipcc --offload-arch=gfx90a:xnack-,gfx942"), "gfx90a+code gfx942+code");
    assert_eq!(targets("hipcc --offload-arch=gfx9-4-generic:xnack-"), "gfx9-4-generic+code");
}

#[test]
fn the_language_follows_the_compiler() {
    assert_eq!(parse("sccache hipcc -c k.cu").language, Some(Language::Hip));
    assert_eq!(parse("clang++ -xhip -c k.cu").language, Some(Language::Hip));
    let clang = parse("clang++ --cuda-gpu-arch=sm_80 '-DMAX(a,b)=a' -c k.cu");
    assert_eq!(clang.language, Some(Language::Cuda));
    assert_eq!(clang.flags.macros, [Macro::define("MAX(a,b)=a")]);
}

#[test]
fn options_files_are_expanded_in_place_and_bounded() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.rsp"), "\u{feff}-DA\r\n@b.rsp\r\n").unwrap();
    fs::write(folder.path().join("b.rsp"), "-DB").unwrap();
    fs::write(folder.path().join("loop.rsp"), "@loop.rsp @loop.rsp").unwrap();
    let command = parse_in(folder.path(), "nvcc --options-file a.rsp -DC @loop.rsp");
    assert_eq!(command.flags.macros, ["A", "B", "C"].map(Macro::define));
    assert!(matches!(&command.problems[..], [only] if only.contains("nested too deeply")));
    assert!(parse("nvcc @gone.rsp").problems[0].contains("gone.rsp cannot be read"));
}

#[test]
fn encodings_and_line_ends_do_not_matter() {
    let clean =
        "[\n{\"directory\": \"/p\", \"file\": \"k.cu\",\n\"arguments\": [\"nvcc\", \"-DA\"]}]\n";
    let marked = format!("\u{feff} {}", clean.replace('\n', "\r\n\t"));
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = load(clean).unwrap().entries;
    assert_eq!(expected.len(), 1);
    assert_eq!(load(marked).unwrap().entries, expected);
    assert_eq!(load(utf16).unwrap().entries, expected);
}

#[test]
fn a_broken_database_names_the_cause() {
    for (text, cause) in [
        (" \n", "the file is empty"),
        ("{}", "expected a JSON array"),
        ("[{\"file\": \"k.cu\",\n}]", "trailing comma at line 2"),
        ("[{\"command\": \"nvcc\"}]", "missing field `file`"),
        ("[{\"file\": \"k.cu\"}]", "`k.cu` has neither `command` nor `arguments`"),
    ] {
        let message = load(text).unwrap_err().to_string();
        assert!(message.contains(FILE_NAME) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_header_borrows_the_nearest_device_command() {
    let entries = json!([
        {"directory": "/p", "file": "a/first.cu", "command": "nvcc"},
        {"directory": "/p", "file": "b/host.cpp", "command": "g++"},
        {"directory": "/p", "file": "b/other.cpp", "command": "nvcc -x cu"},
        {"directory": "/p", "file": "b/scan.cu", "command": "nvcc"},
    ]);
    let database = load(entries.to_string()).unwrap();
    let nearest = |file: &str| database.nearest_command(Path::new(file)).unwrap().file;
    assert_eq!(nearest("/p/b/scan.cuh"), Path::new("/p/b/scan.cu"));
    assert_eq!(nearest("/p/b/host.h"), Path::new("/p/b/other.cpp"));
    assert_eq!(database.device_files().count(), 3);
}

#[test]
fn the_search_enters_build_folders_and_stops_at_the_repository() {
    let outer = tempfile::tempdir().unwrap();
    let root = outer.path().join("repository");
    for folder in [".git", "src", "out/build/release"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    fs::write(outer.path().join(FILE_NAME), "[]").unwrap();
    assert_eq!(CompileDatabase::find(&root.join("src")), None);
    let nested = root.join("out/build/release").join(FILE_NAME);
    fs::write(&nested, "[]").unwrap();
    assert_eq!(CompileDatabase::find(&root.join("src")), Some(nested));
}
