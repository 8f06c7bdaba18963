use std::cell::LazyCell;
use std::ops::Range;

use gpulint_ir::{Op, Operand, SiteId};
use gpulint_warp::Promotion;
use rustc_hash::FxHashMap;

use crate::fixes::scan::{self, Region};
use crate::{Code, Condition, Edit, Findings, Fix, KernelContext, Safety, phrase, rule};

rule! {
    /// ## What it finds
    /// Arithmetic on `float` or `half` data that a `double` literal, such as `0.1` or `M_PI`, takes
    /// to double precision.
    ///
    /// Expressions with `double` variables or explicit casts are not flagged. Nor is one operation
    /// with a literal that a `float` holds exactly, as in `0.5 * x`: the compiler does that in
    /// single precision. Nor is an expression with a literal outside the range of `float`. With a
    /// compiler, only lines that have FP64 instructions are flagged.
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
    /// used with `double`, where `T(0.1)` serves both, nor where an `#if` chooses the type of the data.
    /// Nor is it offered where a literal would become another whole number, as `0.99999999` would, or
    /// where the literals are so large or small that a `float` between them could overflow or cancel.
    name: "accidental-fp64",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let promotions = &kernel.facts.patterns.promotions;
    let values = LazyCell::new(|| constants(&kernel.code));
    let gain = LazyCell::new(|| {
        let is_promoted = |place: &[_]| {
            promotions.iter().any(|promotion| {
                place == promotion.narrowed || kernel.code.is_within(place, &promotion.place)
            })
        };
        kernel.gain(|launch| launch.use_single_precision(&is_promoted)).shared_by(kernel, "")
    });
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
        let values: Vec<f64> =
            promotion.literals.iter().filter_map(|site| values.get(site).copied()).collect();
        if values.iter().any(|&value| value != 0.0 && !(value as f32).is_normal()) {
            continue;
        }
        let message = format!("`{first}` is a `double`, so this is computed in double precision");
        let operations = phrase::count(promotion.operations, "operation");
        findings
            .at(&promotion.place, message)
            .label(format!("{operations} in FP64, and conversions"))
            .note("the data is single precision, and the result is rounded to it again")
            .help(format!("write `{}`", as_float(first)))
            .fixes(fix(kernel, promotion, &literals).filter(|_| only_round(&values)))
            .cost(promotion.operations.into())
            .weigh(&gain);
    }
}

/// The value of each `double` constant that has a site.
fn constants(code: &Code<'_>) -> FxHashMap<SiteId, f64> {
    let instructions = code.program.functions.iter().flat_map(|function| function.instructions());
    let constants = instructions.filter_map(|instruction| match instruction.op {
        Op::Move { from: Operand::Float(bits), .. } => {
            Some((instruction.site, f64::from_bits(bits)))
        }
        _ => None,
    });
    constants.collect()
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

/// Whether making the literals of an expression `float`s can only change the result's last bits.
fn only_round(values: &[f64]) -> bool {
    /// The binary orders of magnitude that several literals may add up to: `(x + 1e9) - 1e9` has 60.
    const MOST_MAGNITUDE: f64 = 56.0;
    let becomes_other_integer = |&value: &f64| {
        let rounded = f64::from(value as f32);
        rounded != value && rounded.fract() == 0.0 && rounded.abs() <= u64::MAX as f64
    };
    let magnitudes =
        values.iter().filter(|&&value| value != 0.0).map(|value| value.abs().log2().abs());
    !values.iter().any(becomes_other_integer)
        && (magnitudes.clone().count() < 2 || magnitudes.sum::<f64>() <= MOST_MAGNITUDE)
}

fn fix(
    kernel: &KernelContext<'_>,
    promotion: &Promotion,
    literals: &[(SiteId, String)],
) -> Option<Fix> {
    let code = &kernel.code;
    let mut edits = Vec::new();
    for (site, text) in literals {
        edits.push(Edit::replace(code.spelling(*site)?, as_float(text)));
    }
    edits.sort();
    edits.dedup();
    let whole = code.span(&promotion.place)?;
    let text = code.sources.text(&whole.file)?;
    let is_generic = text.outline().is_generic(text.range(whole).start);
    // A `double` that stayed would no longer match the other argument of `std::max`.
    let region = Region::new(code.sources, whole)?;
    let edited: Vec<Range<usize>> =
        edits.iter().filter_map(|edit| region.range(&edit.span)).collect();
    let is_edited = |at: usize| edited.iter().any(|range| range.contains(&at));
    if is_generic && kernel.instance.is_assumed || !double_arguments(&region.code).all(is_edited) {
        return None;
    }
    let fix = Fix::new("float-literals", Safety::Unsafe, "Use `float` literals".to_owned(), edits);
    let fix = fix.only_if(Condition::NoOtherInstance).only_if(Condition::SameTypesInAllBuilds);
    Some(match is_generic {
        true => fix.only_if(Condition::AllLaunchesSeen).only_if(Condition::AllInstancesSeen),
        false => fix,
    })
}

/// The offset of each `double` literal that is a whole argument of a call.
fn double_arguments(code: &str) -> impl Iterator<Item = usize> {
    code.match_indices(['(', ',']).filter_map(|(at, _)| {
        let rest = code[at + 1..].trim_start();
        let argument = rest.split([',', ')']).next()?.trim_end();
        let is_double = argument.parse::<f64>().is_ok() && argument.contains(['.', 'e', 'E']);
        is_double.then(|| code.len() - rest.len())
    })
}
