//! Makes a 32-bit multiplication a 64-bit one.

use gpulint_warp::Product;

use super::scan::{self, Region};
use crate::{Code, Edit, Fix, Safety};

/// Casts the first factor. The types are built in, so the fix needs no header.
pub(crate) fn fix(code: &Code<'_>, product: &Product) -> Option<Fix> {
    let region = Region::new(code.sources, code.spelling(*product.place.last()?)?)?;
    let factors = scan::split(&region.code, 0..region.code.len(), b'*');
    let first = factors
        .first()
        .filter(|first| factors.len() > 1 && !first.is_empty() && !region.code.contains("*="))?;
    let text = &region.code[first.clone()];
    let ty = if product.is_signed { "long long" } else { "size_t" };
    let cast = if scan::is_enclosed(text) {
        format!("static_cast<{ty}>{text}")
    } else {
        format!("static_cast<{ty}>({text})")
    };
    let title = format!("Multiply in 64 bits: `{cast}`");
    let edit = Edit::replace(&region.span(first.clone()), cast);
    Some(Fix::new("widen", Safety::Safe, title, vec![edit]))
}
