//! The top level of a module: names, attributes, files and places.

use std::path::Path;

use gpulint_ir::{KernelAttributes, Op, Type};
use gpulint_ptx::{LowerOptions, Module, demangle};

use crate::{entry, entry_text, kernels, text_lines};

#[test]
fn symbols_demangle_to_names_and_template_arguments() {
    let cases = [
        ("f", "f", "f", ""),
        ("_Z2tkIfLi4EEvPT_", "tk", "tk", "float;4"),
        ("_ZN1a1kINS_1PIiLb1EEELj7EEEvv", "k", "a::k", "a::P<int, true>;7"),
        ("_ZN12_GLOBAL__N_12anILi3EEEvv", "an", "an", "3"),
        ("_ZN16_INTERNAL_1_a_cu1kEPFviE", "k", "k", ""),
        ("__nv_static_4__abcd__Z1kv", "k", "k", ""),
        ("_Zbroken", "_Zbroken", "_Zbroken", ""),
    ];
    for (symbol, name, qualified_name, arguments) in cases {
        let found = demangle(symbol);
        assert_eq!((&*found.name, &*found.qualified_name), (name, qualified_name));
        assert_eq!(found.template_arguments.join(";"), arguments);
    }
    assert_eq!(&*demangle("_ZZ2trPfPKfiE4tile_0").name, "tile");
}

#[test]
fn performance_directives_become_attributes() {
    let text = ".entry a() .maxntid 32, 8, 1 .minnctapersm 2 .maxnreg 40 {} \
        .visible .entry b() .reqntid 128 .explicitcluster .reqnctapercluster 2, 1, 1 { ret; }";
    let found: Vec<_> =
        kernels(text).iter().map(|kernel| kernel.lowered.program.attributes.clone()).collect();
    let none = KernelAttributes::default();
    let bounded = KernelAttributes {
        max_threads: Some(256),
        min_blocks: Some(2),
        max_registers: Some(40),
        ..none
    };
    let required =
        KernelAttributes { required_block: Some([128, 1, 1]), cluster: Some([2, 1, 1]), ..none };
    assert_eq!(found, [bounded, required]);
}

#[test]
fn files_are_normalised_and_libraries_are_hidden() {
    let module = Module::parse(
        r#".file 1 "./src/../caf\303\251.cu", 1700000000, 120
        .file 2 "/opt/cuda/bin/..//include/cuda_fp16.hpp"
        .file 3 "/env/site-packages/triton/language/standard.py"
        .file 4 "include/cuda_utils.h"
        .entry k() {
            .loc 1 1 1
            .loc 2 1 1
            .loc 3 1 1
            .loc 4 1 1
        }"#,
    );
    let options = LowerOptions { base: Path::new("/project"), own_path: None };
    let map = module.lower(&options).remove(0).lowered.map;
    let files: Vec<&Path> =
        map.sites.iter().filter_map(|site| Some(&*site.span.as_ref()?.file)).collect();
    assert_eq!(files, ["/project/café.cu", "/project/include/cuda_utils.h"].map(Path::new));
}

#[test]
fn an_inline_chain_follows_the_latest_call_and_skips_hidden_files() {
    let body = "
        .loc 1 10 1
        .loc 1 3 1, function_name $L__info_string0, inlined_at 1 10 1
        .loc 1 20 1
        .loc 1 3 1, function_name $L__info_string0, inlined_at 1 20 1
        .loc 2 99 1, function_name $L__info_string1, inlined_at 1 3 1
        .loc 1 0 0
        st.shared.b32 [tile], 0;";
    let kernel = kernels(&(entry_text(body) + "\n.file 1 \"/k.cu\"\n.file 2 \"/usr/include/x.h\""))
        .remove(0);
    let site = entry(&kernel).instructions().last().unwrap().site;
    let lines: Vec<u32> = kernel.lowered.map.stack(&[site]).map(|span| span.start.line).collect();
    assert_eq!(lines, [3, 20]);
    let listed = |line| text_lines(&kernel, Path::new("/k.cu"), line);
    assert_eq!([listed(3), listed(20), listed(10)], [vec![9], vec![9], vec![]]);
}

#[test]
fn every_line_of_inline_assembly_belongs_to_its_statement() {
    let body = "
        .loc 1 20 11
        // begin inline asm
        .loc 1 21 11
        st.shared.b32 [tile], 0;
        // end inline asm
        .loc 1 30 1
        ret;";
    let kernel = kernels(&(entry_text(body) + "\n.file 1 \"/k.py\"")).remove(0);
    let lines =
        kernel.lines.iter().map(|run| kernel.lowered.map.span(run.site).unwrap().start.line);
    assert_eq!(lines.collect::<Vec<_>>(), [20, 30]);
}

#[test]
fn without_line_information_the_ptx_is_the_source() {
    let text = entry_text("\nst.shared.b32 [tile], 0;");
    let options = LowerOptions { own_path: Some(Path::new("k.ptx")), ..LowerOptions::default() };
    let kernel = Module::parse(&text).lower(&options).remove(0);
    let span = kernel.lowered.map.span(entry(&kernel).instructions().last().unwrap().site).unwrap();
    assert_eq!((&*span.file, span.start.line), (Path::new("k.ptx"), 3));
}

#[test]
fn tritons_style_is_read() {
    let text = ".target sm_100a
        .extern .shared .align 16 .b8 global_smem[];
        .visible .entry add(.param .u64 .ptr .global .align 1 add_param_0) .reqntid 128 {
            .reg .pred %p<2>; .reg .b32 %r<3>; .reg .b64 %rd<2>;
        $L__func_begin0:
            ld.param.b64 %rd1, [add_param_0];
            @%p1 ld.global.b32 { %r1 }, [ %rd1 + 0 ];
            mov.b32 %r2, global_smem;
            @%p1 st.shared::cta.b32 [ %r2 + 0 ], { %r1 };
        }
        .section .debug_abbrev { .b8 1 // Abbreviation Code
        }";
    let module = Module::parse(text);
    assert_eq!((module.target, &module.problems[..]), (Some("sm_100a"), &[][..]));
    let kernel = &module.lower(&LowerOptions::default())[0];
    assert_eq!(kernel.unknown, []);
    assert!(kernel.lowered.program.objects[0].is_dynamic);
    assert_eq!(
        (&*entry(kernel).parameters[0].name, entry(kernel).parameters[0].ty),
        ("param_0", Type::Pointer)
    );
}

#[test]
fn a_kernel_holds_only_what_it_reaches_and_recursion_ends() {
    let text = ".global .b32 unused; .func unreached() {} .extern .func elsewhere();
        .func again() { call again; call elsewhere; } .entry k() { call.uni again, (); }";
    let program = &kernels(text)[0].lowered.program;
    assert_eq!((program.functions.len(), program.objects.len()), (2, 0));
    let last = &program.functions[1].instructions().last().unwrap().op;
    assert!(matches!(last, Op::Unsupported { reason, .. } if reason.contains("`elsewhere`")));
}
