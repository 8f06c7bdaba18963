//! One kernel of a compiler's output, and the facts that its PTX and its resources give.

use std::path::Path;
use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::{Name, Op, Position, Program, SourceMap, Span, Type};
use gpulint_rules::{Analysis, Compiled, Evidence, Listing, ListingLine, Resources, Spills};
use gpulint_toolchain::{KernelResources, PtxasRemark, SourceLine};
use gpulint_warp::{KernelFacts, Launch, Place};

/// A kernel as a compiler left it. A cubin has no PTX, and PTX without ptxas has no resources.
pub(crate) struct Code<'a> {
    pub symbol: Name,
    pub compiler: Name,
    pub resources: Option<&'a KernelResources>,
    pub ptx: Option<Ptx<'a>>,
}

pub(crate) struct Ptx<'a> {
    pub kernel: gpulint_ptx::PtxKernel,
    /// The lines of the whole module.
    pub text: &'a [&'a str],
}

/// A PTX kernel under one launch.
pub(crate) struct Evaluated {
    pub program: Arc<Program>,
    pub map: SourceMap,
    pub facts: KernelFacts,
}

impl Ptx<'_> {
    /// `adapt` may name the parameters, before the evaluator quotes them in its facts.
    pub fn evaluate(
        &self,
        launch: &Launch,
        target: Target,
        adapt: impl FnOnce(&mut Program),
    ) -> Evaluated {
        let lowered = &self.kernel.lowered;
        let (mut program, mut map) = ((*lowered.program).clone(), lowered.map.clone());
        adapt(&mut program);
        // The accesses of one statement share a `.loc`, but each must be priced on its own.
        let blocks = program.functions.iter_mut().flat_map(|function| &mut function.blocks);
        for instruction in blocks.flat_map(|block| &mut block.instructions) {
            use Op::{AsyncCopy, Atomic, Fragment, Load, Matrix, Store};
            if let Load { .. }
            | Store { .. }
            | Atomic { .. }
            | AsyncCopy { .. }
            | Matrix { .. }
            | Fragment(_) = instruction.op
            {
                instruction.site = map.add(map.site(instruction.site).cloned().unwrap_or_default());
            }
        }
        let mut facts = gpulint_warp::evaluate(&program, launch, target);
        facts.accesses = super::accesses::consolidate(facts.accesses, &map);
        Evaluated { program: program.into(), map, facts }
    }

    fn listing(&self) -> Listing {
        let line = |number: u32| {
            self.text.get((number as usize).wrapping_sub(1)).map_or("", |line| line.trim())
        };
        let (mut listing, mut lines) = (Listing::default(), Vec::new());
        for (stack, run) in self.kernel.lines.iter().enumerate() {
            listing.stacks.push(self.kernel.lowered.map.stack(&[run.site]).cloned().collect());
            let above = line(run.text.start.saturating_sub(1));
            let label = above.ends_with(':').then_some(above);
            let texts = label.into_iter().chain(run.text.clone().map(line));
            lines.extend(texts.map(|text| ListingLine { text: text.replace('\t', " "), stack }));
        }
        listing.ptx = lines.into();
        listing
    }

    /// The kernel's own line that a line of the PTX comes from.
    fn source_of(&self, line: u32) -> Option<Span> {
        let run = self.kernel.lines.iter().find(|run| run.text.end > line)?;
        self.kernel.lowered.map.stack(&[run.site]).last().cloned()
    }

    fn fp64_lines(&self) -> Vec<Span> {
        let gpulint_ir::Lowered { program, map } = &self.kernel.lowered;
        let mut lines = Vec::new();
        for function in &program.functions {
            for instruction in function.instructions() {
                let is_fp64 = match &instruction.op {
                    Op::Binary { ty, .. } | Op::Unary { ty, .. } => *ty == Type::F64,
                    Op::Compute { to, .. } => {
                        to.iter().any(|&to| function.type_of(to) == Type::F64)
                    }
                    _ => false,
                };
                if is_fp64 {
                    lines.extend(
                        map.stack(&[instruction.site])
                            .map(|span| line_span(&span.file, span.start.line)),
                    );
                }
            }
        }
        lines.sort();
        lines.dedup();
        lines
    }
}

impl Code<'_> {
    /// Replaces the estimated resources of an analysis by the compiler's. `is_whole` and `priced` tell
    /// how far its PTX was evaluated.
    pub fn attach(
        &self,
        analysis: &mut Analysis,
        is_whole: bool,
        priced: Vec<Place>,
        with_listing: bool,
    ) {
        if let Some(allotted) = self.resources {
            let spills =
                Spills { stores: allotted.spill_stores.into(), loads: allotted.spill_loads.into() };
            analysis.resources = Resources {
                evidence: Evidence::Compiled,
                registers: allotted.registers,
                accumulator_registers: allotted.accumulator_registers,
                scalar_registers: allotted.scalar_registers,
                static_shared: Some(allotted.static_shared),
                dynamic_shared: analysis.resources.dynamic_shared,
                stack: Some(allotted.stack.into()),
                spills: Some(spills),
            };
        }
        let listing = self.ptx.as_ref().filter(|_| with_listing).map(Ptx::listing);
        let mut compiled = Compiled {
            symbol: self.symbol.clone(),
            compiler: self.compiler.clone(),
            is_whole,
            priced,
            fp64: self.ptx.as_ref().map(Ptx::fp64_lines),
            listing: listing.unwrap_or_default(),
            ..Compiled::default()
        };
        for remark in self.resources.iter().flat_map(|allotted| allotted.remarks.clone()) {
            match remark {
                PtxasRemark::SerializedProducts(reason) => {
                    compiled.serialized_products = Some(reason)
                }
                PtxasRemark::IgnoredReallocation(reason) => {
                    compiled.ignored_reallocation = Some(reason)
                }
                PtxasRemark::Injected { instruction, line } => compiled
                    .injected
                    .push((instruction, self.ptx.as_ref().and_then(|ptx| ptx.source_of(line)))),
            }
        }
        analysis.compiled = Some(Arc::new(compiled));
    }
}

/// A line of which no column is known.
pub(crate) fn line_span(file: &Path, line: u32) -> Span {
    let position = Position { line, column: 0 };
    Span { file: file.into(), start: position, end: position }
}

pub(crate) fn span_of(SourceLine { file, line }: &SourceLine) -> Span {
    let position = Position { line: *line, column: 0 };
    Span { file: file.clone(), start: position, end: position }
}
