use gpulint_ir::{ComputeClass, Function, Object, ObjectId, Op, Site, Space, Span};
use gpulint_warp::LocalArray;

use crate::fixes::unroll;
use crate::{Findings, KernelContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// Per-thread arrays that live in local memory instead of registers.
    ///
    /// Registers cannot be indexed at run time, so an array stays in them only if every index is a
    /// constant once loops are unrolled. With a compiler, the rule reports what the machine code does.
    /// Without one it is an estimate, which leaves out the small arrays that the compiler often turns
    /// into a chain of selects. An array of over 512 bytes is only a hint, since registers could not hold it.
    ///
    /// ## Why it is slow
    /// Local memory is device memory behind the L1 cache. Lanes that use different indices also touch
    /// different sectors.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void commonest(const unsigned char* image, int* out, int rows) {
    ///     int counts[64] = {};
    ///     for (int row = 0; row < rows; ++row) counts[image[row * 128 + threadIdx.x] / 4]++;
    ///     for (int bin = 0; bin < 64; ++bin) out[bin * 128 + threadIdx.x] = counts[bin];
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void commonest(const unsigned char* image, int* out, int rows) {
    ///     __shared__ int counts[64][128];
    ///     for (int bin = 0; bin < 64; ++bin) counts[bin][threadIdx.x] = 0;
    ///     for (int row = 0; row < rows; ++row) counts[image[row * 128 + threadIdx.x] / 4][threadIdx.x]++;
    ///     for (int bin = 0; bin < 64; ++bin) out[bin * 128 + threadIdx.x] = counts[bin][threadIdx.x];
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The array is a stack or a queue that is too large for shared memory, as in a tree traversal, or
    /// it is used off the hot path.
    ///
    /// ## Fix safety
    /// The fix puts `#pragma unroll` on the loops whose counters index the array. It is unsafe because
    /// the compiler may then fuse other multiplications and additions, which changes the last bits.
    /// For an array of over 128 bytes it is offered only after the compiler has built it with no spill
    /// and no loss of occupancy.
    name: "local-memory-array",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

/// The slow paths of the math library keep tables on the stack that are smaller than this.
const SMALLEST_UNNAMED: u64 = 64;

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let Some((compiled, stack)) = kernel.compiled.as_ref().zip(kernel.resources.stack) else {
        for array in kernel.facts.local_arrays.iter().filter(|array| is_surely_local(kernel, array))
        {
            report(kernel, findings, array.object, None);
        }
        return;
    };
    let mut is_explained = false;
    for (index, object) in kernel.code.program.objects.iter().enumerate() {
        let id = ObjectId::new(index);
        let fits = object.space == Space::Local && object.size.is_some_and(|size| size <= stack);
        if !fits || object.name.is_empty() || kernel.code.spelling(object.site).is_none() {
            continue;
        }
        let line = compiled.local_accesses.as_ref().and_then(|lines| first_use(kernel, id, lines));
        let is_local = match compiled.local_accesses {
            Some(_) => line.is_some(),
            None => estimate(kernel, id).is_some_and(|array| is_surely_local(kernel, array)),
        };
        if is_local {
            report(kernel, findings, id, line);
            is_explained = true;
        }
    }
    let spilled = kernel.resources.spills.map_or(0, |spills| spills.stores);
    let busiest = compiled.local_accesses.iter().flatten().rev().max_by_key(|(_, count)| count);
    if let Some((span, _)) =
        busiest.filter(|_| !is_explained && stack >= SMALLEST_UNNAMED + spilled)
    {
        let (name, memory) = (&kernel.kernel().name, kernel.words().local_memory);
        findings
            .at_span(span, format!("`{name}` keeps a per-thread array in {memory}"))
            .label(format!("this line uses {memory}"))
            .note(evidence(kernel))
            .help(advice(kernel, None))
            .weigh(&kernel.gain(|launch| launch.keep_in_registers(None)));
    }
}

fn estimate<'a>(kernel: &KernelContext<'a>, id: ObjectId) -> Option<&'a LocalArray> {
    kernel.analysis.facts.local_arrays.iter().find(|array| array.object == id)
}

fn is_surely_local(kernel: &KernelContext<'_>, array: &LocalArray) -> bool {
    !kernel.instance.is_assumed && array.is_in_memory(kernel.code.program)
}

/// A line that both uses the array and has local-memory instructions.
fn first_use<'a>(
    kernel: &KernelContext<'_>,
    id: ObjectId,
    lines: &'a [(Span, u32)],
) -> Option<&'a Span> {
    let object = kernel.code.program.object(id);
    let variable = estimate(kernel, id).and_then(|array| kernel.code.span(&array.place));
    let is_variable_use = |span: &&Span| {
        variable.is_some_and(|at| at.file == span.file && at.start.line == span.start.line)
    };
    // Where the estimate names other arrays, they explain the instructions.
    let is_named = |span: &&Span| {
        (variable.is_some() || kernel.facts.local_arrays.is_empty())
            && is_subscripted(kernel, object, span)
    };
    let spans = || lines.iter().map(|(span, _)| span);
    spans().find(is_variable_use).or_else(|| spans().find(is_named))
}

fn is_subscripted(kernel: &KernelContext<'_>, object: &Object, line: &Span) -> bool {
    let is_on_line = |site: &Site| {
        site.span
            .as_ref()
            .is_some_and(|span| span.start.line == line.start.line && span.file == line.file)
    };
    let (program, map) = (kernel.code.program, kernel.code.map);
    // A library routine, such as `sinf`, may keep a table of its own on the stack.
    let calls_library = program.functions.iter().flat_map(Function::instructions).any(|each| {
        matches!(each.op, Op::Compute { class: ComputeClass::Library, .. })
            && map.site(each.site).is_some_and(is_on_line)
    });
    !object.dimensions.is_empty()
        && !calls_library
        && map.sites.iter().any(|site| site.form.array == Some(&object.name) && is_on_line(site))
}

/// Half of the registers that a thread can have.
const LARGEST_IN_REGISTERS: u64 = 512;

fn report(
    kernel: &KernelContext<'_>,
    findings: &mut Findings<'_>,
    id: ObjectId,
    line: Option<&Span>,
) {
    let (object, array) = (kernel.code.program.object(id), estimate(kernel, id));
    let Some(declaration) = kernel.code.map.span(object.site) else { return };
    let size = object.size.unwrap_or(0);
    let finding = findings
        .at_span(declaration, format!("`{}` lives in {}", object.name, kernel.words().local_memory))
        .label(format!("{} for each thread", phrase::bytes(size)))
        .help(advice(kernel, array))
        .cost(size as f64 / 4.0)
        .at_most(if size > LARGEST_IN_REGISTERS { Severity::Hint } else { Severity::Warning });
    if array.is_none_or(|array| array.index_is_loop_counter) {
        finding.fixes(unroll::fixes(kernel, id).unwrap_or_default());
    }
    match array.and_then(|array| kernel.code.span(&array.place)) {
        Some(index) => finding.related(Some(index), "this index is known only at run time"),
        None => finding.related(line, "it is used here"),
    };
    finding.note(evidence(kernel)).weigh(&kernel.gain(|launch| launch.keep_in_registers(Some(id))));
}

fn evidence(kernel: &KernelContext<'_>) -> String {
    match kernel.compiled.as_ref().zip(kernel.resources.stack) {
        Some((compiled, stack)) => {
            format!("{} gives each thread a stack of {}", compiled.compiler, phrase::bytes(stack))
        }
        None => "registers cannot be indexed at run time; this is an estimate, which a compiler \
                 would settle"
            .to_owned(),
    }
}

fn advice(kernel: &KernelContext<'_>, array: Option<&LocalArray>) -> String {
    let shared =
        format!("give each thread a column of an array in {}", kernel.words().shared_memory);
    match array.map(|array| array.index_is_loop_counter) {
        Some(true) => {
            "give the loop a constant bound and `#pragma unroll`, so that each index is a constant"
                .to_owned()
        }
        Some(false) => shared,
        None => format!("unroll the loops that index it, or {shared}"),
    }
}
