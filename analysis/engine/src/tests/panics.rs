//! A bug costs one file its result, and no more.

use std::path::Path;

use crate::frontend::POISON;
use crate::{CompileMode, ConfigChoice, Detail, Engine, Overrides};

#[test]
fn a_panic_is_the_error_of_its_file_and_the_run_goes_on() {
    let (config, compile) = (ConfigChoice::None, Some(CompileMode::Never));
    let mut engine = Engine::new(Overrides { config, compile, ..Overrides::default() });
    let kernel = "__global__ void k(float* data) { data[threadIdx.x * 16] = 0; }";
    let [bad, good] = ["/untitled/bad.cu", "/untitled/good.cu"].map(Path::new);
    engine.set_buffer(bad, format!("{kernel} {POISON}").into());
    engine.set_buffer(good, kernel.into());

    let inputs = [bad.into(), good.into()];
    let outcome = engine.snapshot().check(&inputs, Detail::Findings, &|_| {}).unwrap();
    let errors: Vec<_> = outcome.errors.iter().map(ToString::to_string).collect();
    assert_eq!(errors, ["/untitled/bad.cu: internal error: the front end has a bug"]);
    let files: Vec<_> = outcome.findings.iter().map(|found| &*found.span.file).collect();
    assert_eq!(files, [good]);
}
