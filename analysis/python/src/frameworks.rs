//! The calls that compile and launch CUDA: of PyTorch, CuPy, PyCUDA and NVRTC's bindings.

use std::rc::Rc;

use crate::statements::Interpreter;
use crate::text::Text;
use crate::unit::{Launch, Program};
use crate::value::{Arguments, Value};

/// A file that compiles CUDA spells one of these.
pub(crate) const MARKS: [&str; 7] = [
    "load_inline",
    "_compile_kernel",
    "RawKernel",
    "RawModule",
    "SourceModule",
    "nvrtc",
    "cuda.core",
];

const KEYWORD_ONLY: usize = Arguments::KEYWORD_ONLY;
const MOST_PROGRAMS: usize = 1024;
const MOST_LAUNCHES: usize = 256;
/// What `load_inline` puts before the sources, besides the toolkit's headers.
const TORCH_HEADERS: &str = "#include <torch/types.h>\n";

impl Interpreter<'_> {
    /// `path` is the callee's full name, or its bare one after `import *`.
    pub fn call_framework(&mut self, path: &str, call: &Arguments<'_>) -> Option<Value> {
        let (package, name) = match path.rsplit_once('.') {
            Some((module, name)) => (module.split('.').next()?, name),
            None => ("", path),
        };
        let get = |position, keyword| call.get(position, keyword);
        // NVRTC's bindings return a status with each result.
        let with_status = |value| Value::List([Value::Unknown, value].into());
        match (package, name) {
            ("torch" | "", "load_inline") => {
                let options = get(5, "extra_cuda_cflags");
                let program = self.compile(&get(2, "cuda_sources"), &options, call)?;
                self.programs[program].preamble = TORCH_HEADERS;
                None
            }
            ("torch", "_compile_kernel") => {
                let options = get(KEYWORD_ONLY, "nvcc_options");
                let program = self.compile(&get(0, "kernel_source"), &options, call)?;
                Some(Value::Kernel(Some(program), get(1, "kernel_name").string()?.into()))
            }
            ("cupy" | "", "RawKernel") => {
                let program = self.compile(&get(0, "code"), &get(2, "options"), call)?;
                Some(Value::Kernel(Some(program), get(1, "name").string()?.into()))
            }
            ("cupy" | "", "RawModule") => {
                let program = self.compile(&get(0, "code"), &get(KEYWORD_ONLY, "options"), call)?;
                self.instantiate(program, &get(KEYWORD_ONLY, "name_expressions"));
                Some(Value::Program(program))
            }
            ("pycuda" | "", "SourceModule" | "DynamicSourceModule") => {
                self.compile(&get(0, "source"), &get(2, "options"), call).map(Value::Program)
            }
            ("cuda" | "pynvrtc", "Program") => {
                let source = call.given(0, "code").or(call.given(0, "src"))?;
                let is_ptx = get(1, "code_type").string().is_some_and(|kind| kind == "ptx");
                let options = get(if package == "cuda" { 2 } else { KEYWORD_ONLY }, "options");
                (!is_ptx).then(|| self.compile(&source, &options, call))?.map(Value::Program)
            }
            ("cuda", "ProgramOptions") => {
                Some(definitions(&get(KEYWORD_ONLY, "define_macro"), call))
            }
            (_, "nvrtcCreateProgram") => {
                let program = self.compile(&get(0, "src"), &Value::None, call)?;
                self.programs[program].awaits_options = true;
                Some(with_status(Value::Program(program)))
            }
            (_, "nvrtcCompileProgram") => {
                let program = self.nvrtc_program(&get(0, "prog"))?;
                self.programs[program].set_options(&get(2, "options"), &call.at);
                None
            }
            (_, "nvrtcAddNameExpression") => {
                let program = self.nvrtc_program(&get(0, "prog"))?;
                self.instantiate(program, &get(1, "name_expression"));
                None
            }
            ("cuda" | "", "cuModuleGetFunction") => {
                Some(with_status(Value::Kernel(None, get(1, "name").string()?.into())))
            }
            ("cuda" | "", "cuLaunchKernel") => {
                let shape =
                    |first: usize| Value::List((first..first + 3).map(|at| get(at, "")).collect());
                let configuration = [shape(1), shape(4), get(7, "sharedMemBytes")];
                self.launch(&get(0, "f"), configuration, &[], call)
            }
            ("cuda", "LaunchConfig") => {
                let parts = ["grid", "block", "shmem_size"].map(|name| get(KEYWORD_ONLY, name));
                let is_plain = get(KEYWORD_ONLY, "cluster") == Value::None;
                is_plain.then(|| Value::Configuration(Rc::new(parts)))
            }
            ("cuda", "launch") => match &call.positional[..] {
                [_, Value::Configuration(parts), kernel, arguments @ ..] => {
                    self.launch(kernel, (**parts).clone(), arguments, call)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// A method of a compiled module or of a kernel.
    pub fn call_handle(
        &mut self,
        handle: &Value,
        method: &str,
        call: &Arguments<'_>,
    ) -> Option<Value> {
        let get = |position, keyword| call.get(position, keyword);
        let shared =
            ["shared_mem", "shared", "shared_size"].iter().find_map(|name| call.keywords.get(name));
        let shared = shared.cloned().unwrap_or_else(|| get(KEYWORD_ONLY, ""));
        match (handle, method) {
            (&Value::Program(program), "get_function" | "get_kernel") => {
                Some(Value::Kernel(Some(program), get(0, "name").string()?.into()))
            }
            (&Value::Program(program), "compile") => {
                self.instantiate(program, &get(KEYWORD_ONLY, "name_expressions"));
                if let options @ Value::List(_) = get(0, "options") {
                    self.programs[program].set_options(&options, &call.at);
                }
                Some(handle.clone())
            }
            (Value::Kernel(..), "prepare") => Some(handle.clone()),
            (
                Value::Kernel(..),
                "prepared_call" | "prepared_timed_call" | "prepared_async_call",
            ) => {
                let skipped = if method == "prepared_async_call" { 3 } else { 2 };
                let arguments = call.positional.get(skipped..).unwrap_or_default();
                self.launch(handle, [get(0, "grid"), get(1, "block"), shared], arguments, call)
            }
            // PyCUDA takes the kernel's arguments as they are, and the others in a tuple.
            (Value::Kernel(..), "__call__")
                if call.keywords.contains_key("block") && !call.keywords.contains_key("args") =>
            {
                let configuration = [get(KEYWORD_ONLY, "grid"), get(KEYWORD_ONLY, "block"), shared];
                self.launch(handle, configuration, &call.positional, call)
            }
            (Value::Kernel(..), "__call__") => {
                let configuration = [get(0, "grid"), get(1, "block"), shared];
                self.launch(handle, configuration, get(2, "args").items(), call)
            }
            _ => None,
        }
    }

    /// The number of the program. Calls that compile the same text in the same way share one.
    fn compile(&mut self, sources: &Value, options: &Value, call: &Arguments<'_>) -> Option<usize> {
        let mut source = Text::default();
        for part in sources.items() {
            source.append(&part.text(call.at.clone()));
            source.push_derived("\n", &source.0.last().map_or(call.at.clone(), |last| last.at()));
        }
        let mut program = Program { source, call: call.at.clone(), ..Program::default() };
        program.set_options(options, &call.at);
        if sources.items().is_empty() || self.programs.len() == MOST_PROGRAMS {
            return None;
        }
        let known = self.programs.iter().position(|other| other.is_same_code(&program));
        Some(known.unwrap_or_else(|| {
            self.programs.push(program);
            self.programs.len() - 1
        }))
    }

    /// A handle mostly passes through a helper that checks the status, so an unknown one is the latest.
    fn nvrtc_program(&self, handle: &Value) -> Option<usize> {
        match handle {
            &Value::Program(program) => Some(program),
            _ => self.programs.iter().rposition(|program| program.awaits_options),
        }
    }

    fn instantiate(&mut self, program: usize, names: &Value) {
        let instances = &mut self.programs[program].instances;
        for name in names.items() {
            if let Value::Text(name) = name
                && instances.len() < MOST_LAUNCHES
                && !instances.contains(name)
            {
                instances.push(Text::clone(name));
            }
        }
    }

    fn launch(
        &mut self,
        kernel: &Value,
        [grid, block, shared]: [Value; 3],
        arguments: &[Value],
        call: &Arguments<'_>,
    ) -> Option<Value> {
        let Value::Kernel(program, name) = kernel else { return None };
        let program = program.or_else(|| {
            self.spend(self.programs.iter().map(|program| program.source.0.len()).sum());
            let mut definers = (0..self.programs.len()).filter(|&it| self.programs[it].names(name));
            definers.next().filter(|_| definers.next().is_none())
        })?;
        let launch = Launch {
            kernel: name.clone(),
            grid: shape(&grid),
            block: shape(&block),
            shared: if shared == Value::None { Some(0) } else { size(&shared) },
            arguments: arguments.iter().map(Value::int).collect(),
            at: call.at.clone(),
        };
        let launches = &mut self.programs[program].launches;
        if launches.len() < MOST_LAUNCHES && !launches.contains(&launch) {
            launches.push(launch);
        }
        None
    }
}

fn size(value: &Value) -> Option<u32> {
    value.int()?.try_into().ok()
}

fn shape(value: &Value) -> [Option<u32>; 3] {
    match value {
        Value::List(_) | Value::Int(_) | Value::None => {
            [0, 1, 2].map(|axis| value.items().get(axis).map_or(Some(1), size))
        }
        _ => [None; 3],
    }
}

/// The `-D` options for a `define_macro`: a name, a name with its value, or a list of those.
fn definitions(macros: &Value, call: &Arguments<'_>) -> Value {
    let option = |definition: &Value| {
        let mut text = Text::default();
        for (part, lead) in definition.items().iter().zip(["-D", "="]) {
            text.push_derived(lead, &call.at);
            text.append(&part.text(call.at.clone()));
        }
        Value::from(text)
    };
    match macros.items() {
        // Tuples and lists are not told apart, so this is one definition or two.
        [Value::Text(_), Value::Text(value)]
            if value.known().is_none_or(|it| !it.starts_with(char::is_numeric)) =>
        {
            Value::Unknown
        }
        [Value::Text(_), Value::Text(_)] => option(macros),
        all => Value::List(all.iter().map(option).collect()),
    }
}
