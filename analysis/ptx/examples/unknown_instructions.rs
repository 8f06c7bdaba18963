//! Lowers PTX files and lists the instructions that were not understood.
//!
//! Exits with 1 if one of them feeds an address or a branch.

use std::process::ExitCode;

use gpulint_ptx::{LowerOptions, Module};

fn main() -> std::io::Result<ExitCode> {
    let (mut files, mut kernels, mut unknown, mut feeding) = (0, 0, 0, 0);
    for path in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&path)?;
        let module = Module::parse(&text);
        files += 1;
        for problem in &module.problems {
            println!("{path}:{}: {}", problem.line, problem.message);
        }
        for kernel in module.lower(&LowerOptions::default()) {
            kernels += 1;
            for instruction in &kernel.unknown {
                unknown += 1;
                feeding += u32::from(instruction.feeds_address_or_branch);
                println!(
                    "{path}:{}: `{}` in {}",
                    instruction.line, instruction.opcode, kernel.name
                );
            }
        }
    }
    println!(
        "{files} files, {kernels} kernels, {unknown} unknown instructions, {feeding} feed \
         an address or a branch"
    );
    Ok(ExitCode::from(u8::from(feeding > 0)))
}
