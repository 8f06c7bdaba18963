//! Files as people's editors save them give the same result as clean ones.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::harness::{Project, Run, field};
use crate::kernels::{CONFLICT, STRIDED};

/// The same text in the forms that every kind of input must be read in.
fn forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = text.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![
        ("a byte-order mark", format!("\u{feff}{text}").into()),
        ("CRLF", windows.into()),
        ("UTF-16", utf16),
        ("trailing spaces", text.replace('\n', " \t\n").into()),
        ("no final newline", text.trim_end().into()),
    ]
}

/// The forms, and also the JSON on one line and spread over many.
fn json_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let value: Value = serde_json::from_str(text).unwrap();
    let spread = format!("\n\n{value:#}\n").replace("  ", "\t");
    let mut forms = forms(text);
    forms.extend([("one line", value.to_string().into()), ("tabs", spread.into())]);
    forms
}

fn assert_same_findings(project: &Project, name: &str, forms: Vec<(&str, Vec<u8>)>, options: &str) {
    let clean = project.check(options);
    for (form, bytes) in forms {
        project.write(name, bytes);
        assert_eq!(project.check(options), clean, "{name} with {form}");
    }
}

#[test]
fn source() {
    // Columns count characters, so the finding's are the same in every encoding.
    let kernel = CONFLICT.replace("    out[at]", "/*é*/out[at]").replace("[32]", "[SIZE]");
    // A directive and a comment last until the line ends, however that is written.
    let text = format!("#define SIZE 32\n// A tile.\n{kernel}");
    let project = Project::new().with_file("k.cu", &text);
    assert_eq!(project.check("")[0]["column"], 16);
    let mut forms = forms(&text);
    forms.push(("CR", text.replace('\n', "\r").into()));
    forms.push(("Latin-1", text.chars().map(|character| character as u8).collect()));
    assert_same_findings(&project, "k.cu", forms, "");
}

#[test]
fn source_in_gbk_or_with_tabs() {
    let project = Project::new().with_file("k.cu", CONFLICT);
    // The second byte of this comment's last character is that of a backslash.
    let (before, after) = CONFLICT.split_once("\n    out[at]").unwrap();
    let comment = b" // \xd7\xaa\xd6\xc3\xbe\xd8\xd5\xf3\xb5\xc4\xd5\x5c\n    out[at]";
    let forms = vec![
        ("GBK", [before.as_bytes(), comment, after.as_bytes()].concat()),
        ("tabs", CONFLICT.replace("    ", "\t\t\t\t").into()),
    ];
    assert_same_findings(&project, "k.cu", forms, "");
}

#[test]
fn every_way_of_fixing_keeps_the_other_bytes() {
    let saved = |text: &str| {
        let mut forms = forms(text);
        forms.push(("CR", text.replace('\n', "\r").into()));
        let (first, rest) = text.split_once('\n').unwrap();
        for (form, comment) in [
            ("EUC-KR", &b"\xb0\xf8\xc0\xaf \xb8\xde\xb8\xf0\xb8\xae"[..]),
            ("two spellings of one Shift-JIS sign", b"\x82\xb1\x82\xea\x82\xcd\x81\xe0\x87\x90"),
            ("bytes of no encoding", b"\xe2\x82\xac \x81\xff\x8d"),
        ] {
            forms.push((
                form,
                [first.as_bytes(), b" // ", comment, b"\r\n", rest.as_bytes()].concat(),
            ));
        }
        forms
    };
    let expected = saved(&CONFLICT.replace("[32][32]", "[32][33]"));
    for ((form, before), (_, after)) in saved(CONFLICT).into_iter().zip(expected) {
        let project = Project::new().with_file("k.cu", &before);
        let check = |options| format!("check --compile never --unsafe-fixes {options}");
        let file = project.root().join("k.cu");
        let piped = project.gpulint(&check("--fix -")).stdin(File::open(&file).unwrap()).output();
        assert_eq!(piped.unwrap().stdout, after, "stdin with {form}");

        project.run(&check("--diff --output fix.patch")).ending(1);
        Run::of(project.command("git").args(["apply", "fix.patch"])).ending(0);
        assert_eq!(fs::read(&file).unwrap(), after, "a patch with {form}");

        project.write("k.cu", &before);
        project.run(&check("--fix")).ending(0);
        assert_eq!(fs::read(&file).unwrap(), after, "a file with {form}");
    }
}

#[test]
fn a_patch_names_the_file_behind_a_link_from_a_folder_that_holds_it() {
    let project = Project::new().with_file("my src/k.cu", CONFLICT).with_file("build/.keep", "");
    std::os::unix::fs::symlink("k.cu", project.root().join("my src/link.cu")).unwrap();
    let mut diff =
        project.gpulint("check --compile never --diff --unsafe-fixes '../my src/link.cu'");
    let run = Run::of(diff.current_dir(project.root().join("build")));
    project.write("fix.patch", run.ending(1).remarking("apply the patch in ").stdout);
    Run::of(project.command("git").args(["apply", "fix.patch"])).ending(0);
    assert_eq!(project.read("my src/k.cu"), CONFLICT.replace("[32][32]", "[32][33]"));
}

#[test]
fn settings() {
    let text = "# Our rules.\n[rules]\nbank-conflict = \"error\"\n";
    let project = Project::new().with_file("k.cu", CONFLICT).with_file("gpulint.toml", text);
    assert_eq!(field(&project.check(""), "severity"), ["error"]);
    let mut forms = forms(text);
    forms.push(("other spacing", "\n  [ rules ]\n\tbank-conflict='error'\n\n".into()));
    assert_same_findings(&project, "gpulint.toml", forms, "");

    project.write("gpulint.toml", text.replace("bank-conflict", "bank-conflicts"));
    project.run("check").ending(2).remarking("gpulint.toml:3: ").remarking("`bank-conflict`");
}

#[test]
fn baseline() {
    let project = Project::new().with_file("old.cu", CONFLICT);
    project.run("check --compile never --write-baseline baseline.json").ending(0);
    project.write("new.cu", STRIDED);
    assert_eq!(field(&project.check("--baseline baseline.json"), "file"), ["new.cu"]);
    let forms = json_forms(&project.read("baseline.json"));
    assert_same_findings(&project, "baseline.json", forms, "--baseline baseline.json");
}

#[test]
fn compile_database() {
    let project = Project::new().with_file("k.cu", format!("#ifdef WANTED\n{CONFLICT}#endif\n"));
    assert!(project.check("").is_empty());
    let entry =
        json!({"directory": project.root(), "file": "k.cu", "command": "nvcc -DWANTED -c k.cu"});
    let text = format!("[\n{entry}\n]\n");
    project.write("compile_commands.json", &text);
    assert_eq!(field(&project.check(""), "rule"), ["bank-conflict"]);
    assert_same_findings(&project, "compile_commands.json", json_forms(&text), "");

    project.write("compile_commands.json", text.replace("\n]", ",\n]"));
    project.run("check --compile never").remarking("compile_commands.json").remarking("line 3");
}
