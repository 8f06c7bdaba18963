//! A kernel's facts as phrases, lane maps and charts, for the terminal, HTML, hovers and the panel.
//!
//! Everything here is plain data. Phrases start in lower case, and backticks in them mark the user's
//! own names. Each output arranges them and adds its own markup, but words no figure itself.
//!
//! | Module | Presents |
//! |---|---|
//! | [`time`] | the estimated time, its bound and the next step |
//! | [`kernel`] | launch, registers, shared memory and occupancy |
//! | [`instances`] | short names that tell instances and targets apart |
//! | [`pipeline`] | the roles and barriers of a warp-specialised kernel |
//! | [`access`], [`branch`] | one line's cost or divergence |
//! | [`lanes`] | one request or branch, lane by lane |
//! | [`charts`] | occupancy as one resource varies, and the roofline |
//! | [`binary`] | what a binary holds |

pub mod access;
pub mod binary;
pub mod branch;
pub mod charts;
mod grade;
pub mod instances;
pub mod kernel;
pub mod lanes;
pub mod pipeline;
pub mod time;

pub use gpulint_engine::phrase::{bytes, count, figure, list, names, percent, shape};
pub use grade::Grade;

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// A phrase as a sentence of its own.
pub fn sentence(phrase: &str) -> String {
    capitalised(phrase) + "."
}

/// The items in order, without repeats.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}

fn clauses(parts: [Option<String>; 2]) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
