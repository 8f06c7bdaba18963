use gpulint_ir::{HostEffect, SiteId, Span};
use gpulint_warp::{DefaultStreamCall, ExpectedStream, LaunchFacts};

use super::pytorch;
use crate::{Code, Edit, Finding, Findings, Fix, HostContext, Safety, rule};

rule! {
    /// ## What it finds
    /// Launches on the default stream inside a function that is given a stream, or inside a PyTorch operator.
    ///
    /// It also finds calls there whose stream is left to its default: `cudaMemsetAsync`, the asynchronous copies,
    /// `cudaEventRecord`, CUB's device-wide algorithms and CUTLASS's operators. An event that another stream
    /// then waits for is not flagged.
    ///
    /// ## Why it is wrong
    /// The caller orders its other work by the stream that it passed, and PyTorch by its current stream. The
    /// kernel may then run before its input is ready, and it breaks the capture of a graph.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(float* x, cudaStream_t stream) { step<<<1024, 256>>>(x); }
    /// ```
    /// ```cuda,clean
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(float* x, cudaStream_t stream) { step<<<1024, 256, 0, stream>>>(x); }
    /// ```
    ///
    /// ## When to ignore it
    /// The stream is for something else, and the function orders the two itself.
    ///
    /// ## Fix safety
    /// Unsafe: other code may rely on the default stream, which waits for the others.
    name: "default-stream-launch",
    severity: Warning,
    is_default: true,
    checks: [Host(check)],
}

const CURRENT_STREAM: &str = "at::cuda::getCurrentCUDAStream()";

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    let is_named = |stream: &&ExpectedStream| !spelling(stream).is_empty();
    for launch in &host.facts.launches {
        let Some(stream) = launch.ignored_stream.as_ref().filter(is_named) else { continue };
        let finding = host.at_launch(findings, launch, |name| {
            format!("`{name}` is launched on the default stream, not on {}", words(stream))
        });
        explain(&host.code, finding, stream, "launch");
        let edit = launch_edit(&host.code, launch, spelling(stream));
        finding.fixes(edit.and_then(|edit| fix(&host.code, &launch.place, stream, edit, "Launch")));
    }
    for each in host.facts.default_stream_calls.iter().filter(|each| is_named(&&each.expected)) {
        let (place, stream) = (&each.call.place, &each.expected);
        // CUTLASS's operators have long lists of template arguments.
        let name = each.call.name.split('<').next().unwrap_or_default();
        let finding =
            findings.at(place, format!("`{name}` uses the default stream, not {}", words(stream)));
        explain(&host.code, finding, stream, "call");
        finding.fixes(
            call_edit(&host.code, each)
                .and_then(|edit| fix(&host.code, place, stream, edit, "Queue it")),
        );
    }
}

fn spelling(stream: &ExpectedStream) -> &str {
    match stream {
        ExpectedStream::Given(given) => &given.parameter,
        ExpectedStream::Current(_) => CURRENT_STREAM,
    }
}

fn words(stream: &ExpectedStream) -> String {
    match stream {
        ExpectedStream::Given(given) => format!("`{}`", given.parameter),
        ExpectedStream::Current(_) => "PyTorch's current one".to_owned(),
    }
}

fn explain(code: &Code<'_>, finding: &mut Finding, stream: &ExpectedStream, work: &str) {
    finding.label("no stream is passed").help(format!("pass `{}` to the {work}", spelling(stream)));
    match stream {
        ExpectedStream::Given(given) => finding.related(
            code.map.span(given.site),
            format!("`{}` is given this stream", given.function),
        ),
        ExpectedStream::Current(operator) => match operator.site {
            Some(site) => {
                finding.related(code.map.span(site), "this function works on PyTorch's tensors")
            }
            None => {
                finding.note(format!("the operator `{}`, in another file, calls it", operator.name))
            }
        },
    };
}

fn launch_edit(code: &Code<'_>, launch: &LaunchFacts, name: &str) -> Option<Edit> {
    let last = code.spelling(*launch.configuration_sites.last()?)?;
    // An argument of a macro is not where the launch is spelled.
    code.spelling(*launch.place.last()?)
        .filter(|whole| whole.file == last.file && whole.contains(last.start))?;
    match launch.configuration_sites.len() {
        2 => Some(Edit::after(last, format!(", 0, {name}"))),
        3 => Some(Edit::after(last, format!(", {name}"))),
        _ => Some(Edit::replace(last, name)),
    }
}

/// Adds the stream as the last argument, or replaces a literal one.
fn call_edit(code: &Code<'_>, each: &DefaultStreamCall) -> Option<Edit> {
    let span = code.spelling(*each.call.place.last()?)?;
    let text = code.sources.text(&span.file)?;
    let before = text.snippet(span).strip_suffix(')')?.trim_end();
    let mut depth = 0;
    let commas: Vec<usize> = (before.char_indices())
        .filter_map(|(at, letter)| {
            depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
            (letter == ',' && depth == 1).then_some(at)
        })
        .collect();
    let last = commas.last().map_or("", |&comma| before[comma + 1..].trim_start());
    let is_null = ["0", "NULL", "nullptr"].contains(&last);
    let [start, end] = [before.len() - last.len(), before.len()]
        .map(|at| text.position(text.offset(span.start) + at));
    let (last, name) = (Span { start, end, ..span.clone() }, spelling(&each.expected));
    // CUB's sorts and CUTLASS's operators have other defaults before the stream.
    let takes_it_next = each.call.effect != HostEffect::Enqueue
        || each.call.name.contains("cub::") && !each.call.name.contains("RadixSort") && !is_null;
    match each.arguments.checked_sub(commas.len() + 1)? {
        0 if is_null => Some(Edit::replace(&last, name)),
        1 if takes_it_next => Some(Edit::after(&last, format!(", {name}"))),
        _ => None,
    }
}

/// Offers an edit where the stream can be named.
fn fix(
    code: &Code<'_>,
    place: &[SiteId],
    stream: &ExpectedStream,
    edit: Edit,
    verb: &str,
) -> Option<Fix> {
    let include = match stream {
        ExpectedStream::Given(given) => given.is_in_scope.then_some(None)?,
        ExpectedStream::Current(operator) => {
            code.map
                .span(operator.site?)
                .filter(|span| span.file == edit.span.file && code.is_source(place))?;
            pytorch::include(code, &edit.span, "ATen/cuda/CUDAContext.h")
        }
    };
    let edits = include.into_iter().chain([edit]).collect();
    Some(Fix::new("pass-stream", Safety::Unsafe, format!("{verb} on {}", words(stream)), edits))
}
