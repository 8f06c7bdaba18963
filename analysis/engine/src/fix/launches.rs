//! Finds launches that no analysis has seen: in other files, under an inactive `#if`, in a template
//! that nothing instantiates, or through a pointer.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::Span;
use gpulint_rules::{Analysis, Outline, Sources, scan};
use rustc_hash::FxHashSet;

use crate::inputs::Session;
use crate::inputs::project::{Index, IndexedFile};

/// What a kernel's name does where it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mention {
    Definition,
    /// Or an explicit instantiation.
    Declaration,
    /// It is launched, kept in a pointer, or passed to a launcher.
    Launch,
    Other,
}

/// Whether the kernel of `analyses` may have another launch, or with `counts_declarations` another
/// declaration, in the files that were `read` or elsewhere in its project.
pub(super) fn has_unseen(
    session: Session<'_>,
    analyses: &[&Analysis],
    read: &FxHashSet<Arc<Path>>,
    counts_declarations: bool,
) -> bool {
    let kernel = &analyses[0].instance.kernel;
    let mut seen: FxHashSet<&Span> = FxHashSet::default();
    for kernel in analyses.iter().map(|analysis| &analysis.instance.kernel) {
        seen.extend(kernel.launches.iter().map(|launch| &launch.span).chain([&kernel.definition]));
    }
    let mentions = |file: &Arc<Path>| -> Vec<Mention> {
        let Some(text) = session.text(file).filter(|text| text.text().contains(&*kernel.name))
        else {
            return Vec::new();
        };
        let is_unseen = |name: &Range<usize>| {
            !seen.iter().any(|span| span.file == *file && span.contains(text.position(name.start)))
        };
        let names = scan::occurrences(&text.outline().code, &kernel.name).filter(is_unseen);
        names.map(|name| mention(text.outline(), name)).collect()
    };
    let is_declared = |mentions: &[Mention]| mentions.contains(&Mention::Declaration);
    let in_read_file = |file| {
        let mentions = mentions(file);
        // Another build's definition would share the launches that a fix edits.
        mentions.contains(&Mention::Launch)
            || mentions.contains(&Mention::Definition)
            || counts_declarations && is_declared(&mentions)
    };
    // A sibling program has a kernel of that name of its own.
    let in_other_file = |file| {
        let mentions = mentions(file);
        (mentions.contains(&Mention::Launch) || is_declared(&mentions))
            && !mentions.contains(&Mention::Definition)
    };
    let names_it = |file: &IndexedFile| {
        !read.contains(file.path)
            && (counts_declarations || file.scan().has_launch)
            && file.mentions(&kernel.name)
    };
    read.iter().any(in_read_file) || {
        let others = Index::of_project(session, &kernel.span.file).find(names_it);
        others.iter().any(in_other_file)
    }
}

fn mention(outline: &Outline, name: Range<usize>) -> Mention {
    let code = &outline.code;
    let (before, after) = (outline.head(name.start).trim_end(), code[name.end..].trim_start());
    let has_word = |word| scan::occurrences(before, word).next().is_some();
    let is_parameter = before.matches('(').count() > before.matches(')').count();
    if (has_word("__global__") || has_word("template")) && !is_parameter {
        let next = after.find([';', '{']).map(|at| &after[at..]);
        return match next.is_some_and(|next| next.starts_with('{')) {
            true => Mention::Definition,
            false => Mention::Declaration,
        };
    }
    let is_configured = ["FuncSet", "FuncGet"].iter().any(|call| before.contains(call));
    let is_value = (before.ends_with(['=', '(', ')', '&', ',', '?', ':'])
        || before.is_empty()
        || before.ends_with("return"))
        && after.starts_with([',', ')', ';', ':', '}']);
    match (after.starts_with('<') || is_value) && !is_configured {
        true => Mention::Launch,
        false => Mention::Other,
    }
}
