//! Inserts a barrier ahead of the statement that holds an access or a branch.

use gpulint_ir::{SiteId, Span};

use crate::{Condition, Edit, Fix, KernelContext, Safety};

/// Fixes for each call on the way to `place` that `after` does not share, outermost first.
pub(crate) fn fixes(
    context: &KernelContext<'_>,
    barrier: &str,
    after: &[SiteId],
    place: &[SiteId],
) -> Vec<Fix> {
    let shared = after.iter().zip(place).take_while(|(ours, theirs)| ours == theirs).count();
    let shared = shared.min(place.len().saturating_sub(1));
    let earlier = after.get(shared).and_then(|&site| context.code.map.span(site));
    let sites = place.iter().enumerate().skip(shared);
    let fixes = sites.filter_map(|(depth, &site)| {
        // Compiled code knows only where an expression starts, in a text that may not be what it was.
        let span = context.code.map.span(site).filter(|span| span.start < span.end)?;
        candidates(context, barrier, earlier, span, depth == 0)
    });
    fixes.flatten().collect()
}

/// The safe candidate, if there is one, and then the same edit as an unsafe one.
fn candidates(
    context: &KernelContext<'_>,
    barrier: &str,
    earlier: Option<&Span>,
    span: &Span,
    is_in_kernel: bool,
) -> Option<Vec<Fix>> {
    let text = context.code.sources.text(&span.file)?;
    let outline = text.outline();
    let start = outline.statement_start(text.range(span).start)?;
    let at = text.position(start);
    let indentation = text.indentation(at.line);
    let starts_line = at.column as usize == indentation.len() + 1;
    let separator = if starts_line { format!("\n{indentation}") } else { " ".to_owned() };
    let point = Span { start: at, end: at, ..span.clone() };
    let edit = Edit::replace(&point, format!("{barrier};{separator}"));
    let title = format!("Insert `{barrier}` before line {}", at.line);
    // Another barrier between the two accesses may make this one needless.
    let gap = match earlier.filter(|earlier| earlier.file == span.file) {
        Some(earlier) => Span { start: at.min(earlier.end), end: at.max(earlier.end), ..point },
        None => context.kernel().definition.clone(),
    };
    let fix = Fix::new("barrier", Safety::Unsafe, title, vec![edit]).claiming(gap);

    // Other callers of a helper, and other builds, may not bring every thread here.
    let kernel = context.kernel();
    if !(context.is_stated() && is_in_kernel && kernel.holds(span))
        || outline.has_conditional(text.range(&kernel.definition))
    {
        return Some(vec![fix]);
    }
    let safe = Fix { safety: Safety::Safe, ..fix.clone() };
    let is_nested = outline.blocks(start).next() != outline.function_body(start);
    // Under a branch or in a loop, neither may other launches.
    Some(match is_nested {
        false => vec![safe],
        true if kernel.is_launched_elsewhere => vec![fix],
        true => {
            let safe =
                safe.only_if(Condition::AllLaunchesSeen).only_if(Condition::AllInstancesSeen);
            vec![safe.only_if(Condition::SameLaunchesInAllBuilds), fix]
        }
    })
}
