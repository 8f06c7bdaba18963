//! Makes a translation unit of a compiled string, its options and its launches.

use std::ops::Range;
use std::rc::Rc;

use gpulint_syntax::{EmbeddedSegment, EmbeddedUnit, lexemes};

use crate::text::{Byte, Form, Text};
use crate::unknowns;
use crate::value::Value;

#[derive(Default)]
pub(crate) struct Program {
    pub source: Text,
    /// The call that compiles it.
    pub call: Range<usize>,
    pub preamble: &'static str,
    /// The `-D` and `-U` options, as directives.
    pub directives: Text,
    /// Whether an option that is not known may define any macro.
    pub has_unknown_options: bool,
    pub is_fast_math: bool,
    /// Whether another call gives the options.
    pub awaits_options: bool,
    /// Such as `scale<float>`.
    pub instances: Vec<Text>,
    pub launches: Vec<Launch>,
}

/// What is `None` is known only at run time.
#[derive(PartialEq)]
pub(crate) struct Launch {
    pub kernel: Rc<str>,
    pub grid: [Option<u32>; 3],
    pub block: [Option<u32>; 3],
    pub shared: Option<u32>,
    pub arguments: Vec<Option<i64>>,
    pub at: Range<usize>,
}

impl Program {
    pub fn is_same_code(&self, other: &Self) -> bool {
        (&self.source, &self.directives) == (&other.source, &other.directives)
            && (self.has_unknown_options, self.is_fast_math, self.awaits_options)
                == (other.has_unknown_options, other.is_fast_math, false)
    }

    /// Whether all of the source is known, or at least some kernel.
    pub fn is_readable(&self) -> bool {
        self.source.known().is_some()
            || self.source.spelled().is_some_and(|it| it.contains("__global__"))
    }

    pub fn set_options(&mut self, options: &Value, call: &Range<usize>) {
        (self.directives, self.awaits_options) = (Text::default(), false);
        let options: Vec<Text> = options.items().iter().map(|it| it.text(call.clone())).collect();
        let words = options.iter().flat_map(|option| option.0.split(|byte| byte.is(b' ')));
        let mut words = words.filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            let spelled = Text(word.to_vec()).spelled().unwrap_or_default();
            self.is_fast_math |= spelled.trim_start_matches('-') == "use_fast_math";
            self.has_unknown_options |= word[0].is_unknown();
            let forms = [
                ("-D", true),
                ("--define-macro", true),
                ("-U", false),
                ("--undefine-macro", false),
            ];
            let Some((flag, defines)) = forms.into_iter().find(|it| spelled.starts_with(it.0))
            else {
                continue;
            };
            let definition = match &word[flag.len()..] {
                [] => words.next().unwrap_or_default(),
                [equals, rest @ ..] if equals.is(b'=') => rest,
                rest => rest,
            };
            self.add_directive(defines, definition, &word[0].at());
        }
    }

    fn add_directive(&mut self, defines: bool, definition: &[Byte], at: &Range<usize>) {
        let mut parts = definition.splitn(2, |byte| byte.is(b'='));
        let Some(name) = parts.next().and_then(|name| Text(name.to_vec()).known()) else {
            self.has_unknown_options = true;
            return;
        };
        let directive = if defines { "define" } else { "undef" };
        self.directives.push_derived(&format!("#{directive} {name} "), at);
        match parts.next() {
            // No fix may edit an option as if it were code.
            Some(value) => self.directives.0.extend(value.iter().map(|&byte| match byte.form {
                Form::Unknown => byte,
                _ => Byte::new(byte.value, Form::Derived, byte.at()),
            })),
            None if defines => self.directives.push_derived("1", at),
            None => {}
        }
        self.directives.push_derived("\n", at);
    }

    /// Whether `name` is an identifier of the source, with or without scopes and template arguments.
    pub fn names(&self, name: &str) -> bool {
        let word = name.split('<').next().and_then(|name| name.rsplit("::").next());
        let is_plain = name.chars().all(|it| it.is_alphanumeric() || "_:<>,*- ".contains(it));
        let source = self.source.spelled().filter(|_| is_plain).unwrap_or_default();
        lexemes(&source).any(|lexeme| word.map(str::trim) == source.get(lexeme.range))
    }

    /// `file` is the Python file's text.
    pub fn unit(&self, file: &str) -> Option<EmbeddedUnit> {
        let mut text = Text::default();
        text.push_derived(self.preamble, &self.call);
        text.append(&self.directives);
        text.append(&self.source);
        let has_unknown_macros = self.has_unknown_options || self.awaits_options;
        let has_unknown_parts = has_unknown_macros || text.0.iter().any(|byte| byte.is_unknown());
        let (mut text, gaps) = unknowns::rewrite(&text, file, has_unknown_macros)?;
        for (number, instance) in self.instances.iter().enumerate() {
            if let Some(name) = instance.known().filter(|name| self.names(name)) {
                let code =
                    format!("void* python_instance_{number}() {{ return (void*){name}; }}\n");
                text.push_derived(&code, &instance.0[0].at());
            }
        }
        for (number, launch) in self.launches.iter().enumerate() {
            if self.names(&launch.kernel) {
                text.push_derived(&launch.host_code(number), &launch.at);
            }
        }
        Some(EmbeddedUnit {
            text: text.spelled()?.into(),
            segments: segments(&text),
            gaps,
            has_unknown_parts,
            is_fast_math: self.is_fast_math,
        })
    }
}

impl Launch {
    /// A function that makes this launch, with a parameter for all that is not known. The frameworks check
    /// each launch for errors, so it does too.
    fn host_code(&self, number: usize) -> String {
        let mut parameters = vec!["void** given".to_owned()];
        let mut size = |size: Option<u32>, name: String| {
            parameters.extend(size.is_none().then(|| format!("unsigned {name}")));
            size.map_or(name, |size| format!("{size}u"))
        };
        let [grid, block] = [(self.grid, "grid"), (self.block, "block")].map(|(sizes, name)| {
            let axes = sizes.into_iter().zip(["x", "y", "z"]);
            axes.map(|(it, axis)| size(it, format!("{name}_{axis}"))).collect::<Vec<_>>().join(", ")
        });
        let shared = size(self.shared, "shared_bytes".to_owned());
        let (mut values, mut addresses) = (String::new(), String::new());
        for (position, argument) in self.arguments.iter().enumerate() {
            match argument {
                Some(value) => {
                    values += &format!("long long argument_{position} = {value}; ");
                    addresses += &format!("&argument_{position}, ");
                }
                None => addresses += &format!("given[{position}], "),
            }
        }
        let (parameters, kernel) = (parameters.join(", "), &self.kernel);
        format!(
            "int python_launch_{number}({parameters}) {{ {values}void* arguments[] = {{{addresses}*given}}; \
             cudaLaunchKernel((void*){kernel}, dim3({grid}), dim3({block}), arguments, {shared}); \
             return cudaGetLastError(); }}\n"
        )
    }
}

fn segments(text: &Text) -> Vec<EmbeddedSegment> {
    let runs = text.0.chunk_by(|a, b| match a.form {
        Form::Verbatim { .. } => a.form == b.form && a.at().end == b.at().start,
        _ => a.form == b.form && a.at() == b.at(),
    });
    let mut start = 0;
    let segment = |run: &[Byte]| {
        let reserved = match run[0].form {
            Form::Verbatim { is_multiline: true, is_template: false } => Some("\"'\\"),
            Form::Verbatim { is_multiline: true, is_template: true } => Some("\"'\\{}%$"),
            Form::Verbatim { is_multiline: false, is_template: false } => Some("\"'\\\r\n"),
            Form::Verbatim { is_multiline: false, is_template: true } => Some("\"'\\{}%$\r\n"),
            Form::Derived | Form::Unknown => None,
        };
        start += run.len();
        let host = run[0].at().start..run[run.len() - 1].at().end;
        EmbeddedSegment { start: start - run.len(), host, reserved }
    };
    runs.map(segment).collect()
}
