use gpulint_ir::SiteId;
use gpulint_warp::Promotion;

use crate::fixes::scan;
use crate::{Code, Edit, Findings, Fix, KernelContext, Safety, phrase, rule};

rule! {
    /// ## What it finds
    /// Arithmetic on `float` or `half` data that a `double` literal, such as `0.1` or `M_PI`, takes
    /// to double precision.
    ///
    /// Expressions with `double` variables or explicit casts are not flagged. Nor is one operation
    /// with a literal that a `float` holds exactly, as in `0.5 * x`: the compiler does that in
    /// single precision. With a compiler, only lines that have FP64 instructions are flagged.
    ///
    /// ## Why it is slow
    /// Most GPUs do double-precision arithmetic at 1/32 or 1/64 of the single-precision rate, and
    /// the conversions are slow on all of them.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void fahrenheit(float* t) { t[threadIdx.x] = t[threadIdx.x] * 1.8 + 32.0; }
    /// ```
    /// ```cuda,clean
    /// __global__ void fahrenheit(float* t) { t[threadIdx.x] = t[threadIdx.x] * 1.8f + 32.0f; }
    /// ```
    ///
    /// ## When to ignore it
    /// The expression needs the extra precision. An explicit cast to `double` says so.
    ///
    /// ## Fix safety
    /// Unsafe: the last bits of the result may change. It is not offered in a template that is also
    /// used with `double`, where `T(0.1)` serves both.
    name: "accidental-fp64",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let promotions = &kernel.facts.patterns.promotions;
    for promotion in promotions.iter().filter(|promotion| is_compiled_as_fp64(kernel, promotion)) {
        let literals: Vec<(SiteId, String)> = promotion
            .literals
            .iter()
            .filter_map(|&site| Some((site, literal(&kernel.code, site)?)))
            .collect();
        // A `double` constant with a name of its own is a choice.
        let Some((_, first)) =
            literals.first().filter(|_| literals.len() == promotion.literals.len())
        else {
            continue;
        };
        let message = format!("`{first}` is a `double`, so this is computed in double precision");
        let operations = phrase::count(promotion.operations, "operation");
        findings
            .at(&promotion.place, message)
            .label(format!("{operations} in FP64, and conversions"))
            .note("the data is single precision, and the result is rounded to it again")
            .help(format!("write `{}`", as_float(first)))
            .fixes(fix(&kernel.code, &literals))
            .cost(promotion.operations.into());
    }
}

fn is_compiled_as_fp64(kernel: &KernelContext<'_>, promotion: &Promotion) -> bool {
    let Some(lines) = kernel.compiled.as_ref().and_then(|compiled| compiled.fp64.as_ref()) else {
        return true;
    };
    kernel.code.span(&promotion.place).is_some_and(|span| {
        lines.iter().any(|line| {
            line.file == span.file && (span.start.line..=span.end.line).contains(&line.start.line)
        })
    })
}

/// The text of a constant that is written as numbers, or as a macro of the math library.
fn literal(code: &Code<'_>, site: SiteId) -> Option<String> {
    let text = code.spelled(site)?;
    let is_number =
        |word: &str| word.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    let is_plain =
        |word: &str| is_number(word) || word.starts_with("M_") || word.starts_with("CUDART_");
    let is_macro = code.map.site(site)?.macro_body.is_none() && !text.contains(char::is_lowercase);
    let mut words = text
        .split(|character| !scan::is_word_character(character) && character != '.')
        .filter(|word| !word.is_empty());
    (words.all(is_plain) || (is_macro && !scan::is_word(&text))).then_some(text)
}

fn as_float(text: &str) -> String {
    if text.trim_start_matches('-').parse::<f64>().is_ok() && text.contains(['.', 'e', 'E']) {
        format!("{text}f")
    } else {
        format!("float({text})")
    }
}

fn fix(code: &Code<'_>, literals: &[(SiteId, String)]) -> Option<Fix> {
    let mut edits = Vec::new();
    for (site, text) in literals {
        edits.push(Edit::replace(code.spelling(*site)?, as_float(text)));
    }
    edits.sort();
    edits.dedup();
    let fix = Fix::new("float-literals", Safety::Unsafe, "Use `float` literals".to_owned(), edits);
    Some(Fix { must_spare_others: true, ..fix })
}
