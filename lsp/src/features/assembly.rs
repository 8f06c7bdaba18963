//! The compiled code of a line, and below it that of the whole kernel, among its source lines.

use gpulint_engine::hardware::Vendor;
use gpulint_engine::{Cancellable, KernelReport, ListingLine, Span, phrase};
use gpulint_present::instances::short_name;
use gpulint_present::kernel::is_estimate;
use tower_lsp::lsp_types::Position;

use super::obstacle;
use crate::protocol::{Assembly, AssemblyLine};
use crate::view::View;

/// A template can have hundreds of instances, each with thousands of instructions.
const MOST_INSTANCES: usize = 4;
const LONGEST_SOURCE_LINE: usize = 120;

/// Where there is no code to show, the listing is a comment that says why.
pub(crate) fn at(view: &View, position: Position) -> Cancellable<Assembly> {
    let line = position.line.saturating_add(1);
    let mut writer = Writer { view, line, lines: Vec::new() };
    let mut kernels: Vec<_> = view.kernels_on(line).filter(|it| !sections(it).is_empty()).collect();
    kernels.sort_by_key(|kernel| {
        (kernel.name.clone(), kernel.template_arguments.clone(), kernel.target)
    });
    kernels.dedup_by_key(|kernel| {
        (kernel.name.clone(), kernel.template_arguments.clone(), kernel.target)
    });
    if kernels.is_empty() {
        writer.explain_absence()?;
    } else if kernels.len() > MOST_INSTANCES {
        writer.comment(&format!(
            "{MOST_INSTANCES} of {} instances; ask at a launch for its own.",
            kernels.len()
        ));
        kernels.truncate(MOST_INSTANCES);
    }
    if kernels.iter().any(|kernel| kernel.listing.machine.is_empty()) {
        writer.explain_missing_machine_code();
    }
    for kernel in &kernels {
        let is_on_name = view.is_here(&kernel.span) && kernel.span.start.line == line;
        for (language, code) in sections(kernel).into_iter().filter(|_| !is_on_name) {
            let code =
                code.iter().filter(|it| kernel.listing.comes_from(it, &view.document.path, line));
            writer.section(&format!("{language} of line {line} in"), kernel, code, false)?;
        }
    }
    for kernel in &kernels {
        for (language, code) in sections(kernel) {
            writer.section(&format!("{language} of"), kernel, code.iter(), true)?;
        }
    }
    Ok(Assembly { lines: writer.lines })
}

fn sections(kernel: &KernelReport) -> Vec<(&'static str, &[ListingLine])> {
    let machine = match kernel.target.vendor() {
        Vendor::Nvidia => "SASS",
        Vendor::Amd => "ISA",
    };
    let sections = [("PTX", &*kernel.listing.ptx), (machine, &*kernel.listing.machine)];
    sections.into_iter().filter(|(_, code)| !code.is_empty()).collect()
}

struct Writer<'a> {
    view: &'a View,
    line: u32,
    lines: Vec<AssemblyLine>,
}

impl Writer<'_> {
    fn push(&mut self, text: String, marked: bool) {
        self.lines.push(AssemblyLine { text, marked });
    }

    fn comment(&mut self, text: &str) {
        self.push(format!("// {}", text.replace(char::is_control, " ")).trim_end().to_owned(), false);
    }

    fn explain_absence(&mut self) -> Cancellable<()> {
        match (obstacle::of(self.view)?, self.view.kernels_on(self.line).next()) {
            (Some(obstacle), _) => obstacle.lines().for_each(|line| self.comment(line)),
            (None, None) => self.comment("Put the cursor in a kernel to see its compiled code."),
            (None, Some(kernel)) if is_estimate(kernel) => {
                let name = short_name(kernel);
                if kernel.launches.is_empty() && !kernel.template_arguments.is_empty() {
                    self.comment(&format!("No launch of `{name}` was found, so it may get no code."));
                    self.comment("Launch it, or put `// gpulint: instantiate=` above it.");
                } else {
                    self.comment(&format!("`{name}` has not been compiled in its present form."));
                    self.comment("The compiler starts when you stop typing.");
                }
            }
            (None, Some(_)) => self.explain_missing_machine_code(),
        }
        Ok(())
    }

    fn explain_missing_machine_code(&mut self) {
        self.comment("The machine code was not disassembled.");
        self.comment("The Doctor command tells whether a disassembler is found, and how to get one.");
    }

    fn section<'a>(
        &mut self,
        title: &str,
        kernel: &KernelReport,
        code: impl Iterator<Item = &'a ListingLine>,
        is_whole: bool,
    ) -> Cancellable<()> {
        let mut code = code.peekable();
        if code.peek().is_none() {
            return Ok(());
        }
        if !self.lines.is_empty() {
            self.push(String::new(), false);
        }
        self.comment(&format!(
            "==== {title} {}, for {} ====",
            kernel.display_name(),
            kernel.target
        ));
        let mut previous = None;
        for instruction in code {
            let source = kernel.listing.stack(instruction).first();
            let place = source.map(|span| (&span.file, span.start.line));
            let is_label = instruction.text.ends_with(':');
            if let Some(span) = source.filter(|_| !is_label && place != previous) {
                self.quote(span)?;
                previous = place;
            }
            let marked = is_whole
                && kernel.listing.comes_from(instruction, &self.view.document.path, self.line);
            self.push(
                format!("{}{}", if is_label { "" } else { "    " }, instruction.text),
                marked,
            );
        }
        Ok(())
    }

    fn quote(&mut self, span: &Span) -> Cancellable<()> {
        let source = self.view.snapshot.text(&span.file)?;
        let code =
            source.as_ref().and_then(|source| source.line(span.start.line)).unwrap_or_default();
        let code: String = code.trim().chars().take(LONGEST_SOURCE_LINE).collect();
        let place =
            if self.view.is_here(span) { span.start.line.to_string() } else { phrase::place(span) };
        self.comment(&format!("{place}: {code}"));
        Ok(())
    }
}
