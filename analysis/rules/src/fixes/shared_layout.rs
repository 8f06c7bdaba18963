//! Finds a padding, or else an XOR swizzle, that frees a shared array of bank conflicts.
//!
//! A layout is judged by moving each access's sample request to its new addresses and pricing it
//! again, which takes microseconds. That is enough for advice. The fixes that come of it are
//! evaluated in full by the engine, so several candidates are given.

use gpulint_hardware::Demand;
use gpulint_ir::{Object, ObjectId, Space};
use gpulint_warp::{AccessFacts, AccessForm, Operation};

use super::scan::{self, parenthesized};
use super::subscripts::{Pitch, Uses};
use crate::{Condition, Edit, Fix, KernelContext, Safety, phrase};

const CANDIDATES: usize = 3;
/// Padding by a whole row of banks changes nothing.
const MOST_PADDING_BYTES: u64 = 128;

pub(crate) struct Remedy {
    pub advice: String,
    pub fixes: Vec<Fix>,
}

pub(crate) fn remedy(context: &KernelContext<'_>, id: ObjectId) -> Option<Remedy> {
    let object = context.code.program.object(id);
    let accesses: Vec<&AccessFacts> =
        context.accesses_in(Space::Shared).filter(|access| access.object == Some(id)).collect();
    // A `wmma` tile takes several requests, of which a sample shows one.
    if object.element_size == 0 || accesses.iter().any(|access| access.form == AccessForm::Fragment)
    {
        return None;
    }
    let uses = Uses::find(context, object, &accesses);
    let array = Array { context, object, accesses, uses };
    array.padding().or_else(|| array.swizzle())
}

struct Array<'a> {
    context: &'a KernelContext<'a>,
    object: &'a Object,
    accesses: Vec<&'a AccessFacts>,
    /// `None` if the text cannot be rewritten, which leaves only advice.
    uses: Option<Uses>,
}

/// XORs `bits` bits of an element's index, from bit `from`, into those from bit `to`.
#[derive(Clone, Copy)]
struct Swizzle {
    bits: u32,
    from: u32,
    to: u32,
}

impl Array<'_> {
    /// The worst ratio of passes to the ideal, after `relocate` has moved each byte offset.
    fn worst_ratio(&self, relocate: impl Fn(i64) -> i64) -> f64 {
        let target = self.context.target;
        let ratios = self.accesses.iter().filter_map(|access| {
            let mut moved = access.sample.clone()?;
            moved.offsets.iter_mut().flatten().for_each(|offset| *offset = relocate(*offset));
            let cost = moved.as_request(access.width, |request| match access.form {
                AccessForm::Matrix => target.matrix_cost(request, request.active.count_ones() / 8),
                _ => target.shared_cost(request, access.operation == Operation::Load),
            });
            Some(f64::from(cost.cost) / f64::from(cost.ideal.max(1)))
        });
        ratios.fold(1.0, f64::max)
    }

    /// The bytes that must stay together and aligned.
    fn widest_access(&self) -> u64 {
        let widths = self.accesses.iter().map(|access| match access.form {
            AccessForm::Matrix => 16,
            _ => access.width.into(),
        });
        widths.max().unwrap_or(1)
    }

    fn fits(&self, extra_bytes: u64) -> bool {
        let (context, demand) = (self.context, self.context.demand());
        let shared_bytes = demand.shared_bytes.saturating_add(extra_bytes);
        let grown = Demand { shared_bytes, ..demand };
        let static_bytes = context.resources.static_shared.unwrap_or(0).saturating_add(extra_bytes);
        static_bytes <= context.target.limits().shared_per_block
            && context.target.occupancy(&grown).blocks_per_sm >= context.occupancy().blocks_per_sm
    }

    /// The paddings of a row, in elements, that work: the smallest first.
    fn paddings(&self, columns: u64, rows: u64) -> Vec<u64> {
        let element = self.object.element_size;
        let row_bytes = (columns * element) as i64;
        (1..=MOST_PADDING_BYTES / element)
            .filter(|pad| (pad * element).is_multiple_of(self.widest_access().min(16)))
            .filter(|pad| {
                let shift = (pad * element) as i64;
                self.worst_ratio(|offset| offset + offset.div_euclid(row_bytes) * shift) <= 1.0
            })
            .take_while(|pad| self.fits(pad * element * rows))
            .take(CANDIDATES)
            .collect()
    }

    fn padding(&self) -> Option<Remedy> {
        let Object { name, dimensions, element_size, .. } = self.object;
        let elements = self.object.size.filter(|&size| size < 1 << 30)? / element_size;
        let pitch = match dimensions.len() {
            1 => Some(self.uses.as_ref()?.pitch(self.context)?),
            _ => None,
        };
        let columns = pitch.as_ref().map_or(dimensions.last()?.length, |pitch| pitch.elements);
        let rows = elements.checked_div(columns).filter(|rows| rows * columns == elements)?;
        let paddings = self.paddings(columns, rows);
        let smallest = *paddings.first()?;
        let fixes = paddings.iter().filter_map(|&pad| {
            let edits = self.padding_edits(pitch.as_ref(), rows, pad)?;
            let title = format!("Pad the rows of `{name}` by {}", phrase::count(pad, "element"));
            let declarator = self.context.code.spelling(self.object.site)?.clone();
            let fix =
                Fix::new("padding", Safety::Unsafe, title, edits).claiming(declarator.clone());
            Some(fix.only_if(Condition::KeepsElements { declarator, elements: pad }))
        });
        let action = match dimensions.split_last() {
            Some((_, outer)) if pitch.is_none() => {
                let outer: String =
                    outer.iter().map(|bound| format!("[{}]", bound.length)).collect();
                format!("declare `{name}{outer}[{}]`", columns + smallest)
            }
            _ => {
                format!("give `{name}` a row pitch of {} in place of {columns}", columns + smallest)
            }
        };
        let advice = format!(
            "{action}, so that rows start in different banks ({} more bytes for each {})",
            smallest * element_size * rows,
            self.context.words().block,
        );
        Some(Remedy { advice, fixes: fixes.collect() })
    }

    fn padding_edits(&self, pitch: Option<&Pitch>, rows: u64, pad: u64) -> Option<Vec<Edit>> {
        let uses = self.uses.as_ref()?;
        let replace = |range, text: String| Edit::replace(&uses.region.span(range), text);
        let bound = uses.bounds.last()?;
        let Some(pitch) = pitch else {
            return Some(vec![replace(bound.clone(), plus(uses.text(bound), pad))]);
        };
        if !uses.are_all_seen {
            return None;
        }
        let spelled = uses.text(pitch.factors.first()?);
        let padded = parenthesized(&plus(spelled, pad));
        let is_number = |text: &str| text.parse::<u64>().is_ok();
        let factors = scan::split(&uses.region.code, bound.clone(), b'*');
        let declared = match factors.iter().rfind(|factor| uses.text(factor) == spelled) {
            Some(factor) => replace(factor.clone(), padded.clone()),
            None if is_number(uses.text(bound)) => {
                replace(bound.clone(), format!("{rows} * {padded}"))
            }
            None => {
                let size = parenthesized(uses.text(bound));
                replace(bound.clone(), format!("{size} / {spelled} * {padded}"))
            }
        };
        let indexed = pitch.factors.iter().map(|factor| replace(factor.clone(), padded.clone()));
        Some(std::iter::once(declared).chain(indexed).collect())
    }

    fn swizzle(&self) -> Option<Remedy> {
        let Object { name, dimensions, element_size, .. } = self.object;
        let element = i64::try_from(*element_size).ok().filter(|&size| size <= 16)?;
        let columns = dimensions.last().map(|bound| bound.length);
        // Rows must be a power of two long, so that the bits of an index split into row and column.
        let row_bit = match columns {
            Some(columns) if dimensions.len() > 1 => {
                Some(columns.is_power_of_two().then(|| columns.ilog2())?)
            }
            _ => None,
        };
        let to = self.widest_access().div_ceil(*element_size).next_power_of_two().ilog2();
        let swizzle = (1..=5)
            .flat_map(|bits| (to + bits..to + 12).map(move |from| Swizzle { bits, from, to }))
            .filter(|swizzle| {
                columns.is_none_or(|all| all.is_multiple_of(1 << (to + swizzle.bits)))
            })
            .filter(|swizzle| row_bit.is_none_or(|bit| swizzle.from >= bit))
            .find(|swizzle| {
                self.worst_ratio(|offset| {
                    swizzle.apply(offset / element) * element + offset % element
                }) <= 1.0
            })?;
        let from = swizzle.from - row_bit.unwrap_or(0);
        let spell = |row: &str, column: &str| Swizzle { from, ..swizzle }.spell(row, column);
        let (pattern, before) = match row_bit {
            Some(_) => (format!("{name}[row][{}]", spell("row", "column")), "[row][column]"),
            None => (format!("{name}[{}]", spell("i", "i")), "[i]"),
        };
        let fix = self.uses.as_ref().filter(|uses| !uses.have_effects()).map(|uses| {
            let edits = uses.subscripts.iter().map(|subscripts| {
                // The one subscript of a flat array serves as both.
                let row = &subscripts[subscripts.len().saturating_sub(2)];
                let column = &subscripts[subscripts.len() - 1];
                let swizzled = spell(uses.text(row), uses.text(column));
                Edit::replace(&uses.region.span(column.clone()), swizzled)
            });
            let title = format!("Swizzle the indices as `{pattern}`");
            Fix::new("swizzle", Safety::DisplayOnly, title, edits.collect())
        });
        let advice = format!(
            "write `{pattern}` for `{name}{before}` at every access: this swizzle needs no padding"
        );
        Some(Remedy { advice, fixes: fix.into_iter().collect() })
    }
}

impl Swizzle {
    fn apply(self, index: i64) -> i64 {
        let key = (index >> self.from) & ((1 << self.bits) - 1);
        index ^ (key << self.to)
    }

    /// The C++ for `column`, swizzled with the bits of `row`.
    fn spell(self, row: &str, column: &str) -> String {
        let mut key = parenthesized(row);
        if self.from > 0 {
            key = format!("({key} >> {})", self.from);
        }
        key = format!("({key} & {})", (1 << self.bits) - 1);
        if self.to > 0 {
            key = format!("({key} << {})", self.to);
        }
        format!("{} ^ {key}", parenthesized(column))
    }
}

/// `33` for `32`, `TILE + 1` for `TILE`, and `TILE + 3` for `TILE + 2`.
fn plus(expression: &str, amount: u64) -> String {
    let is_sum = !expression.contains(['<', '>', '&', '|', '^', '?']);
    let (head, last) = expression.split_at(expression.rfind("+ ").map_or(0, |at| at + 2));
    match last.parse::<u64>() {
        Ok(number) if is_sum && !last.starts_with('0') => format!("{head}{}", number + amount),
        _ if is_sum => format!("{expression} + {amount}"),
        _ => format!("{} + {amount}", parenthesized(expression)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_keeps_the_meaning_of_an_expression() {
        let padded = ["32", "TILE", "TILE + 2", "1 << 5", "(A + 1)"].map(|bound| plus(bound, 1));
        assert_eq!(padded, ["33", "TILE + 1", "TILE + 3", "(1 << 5) + 1", "(A + 1) + 1"]);
    }
}
