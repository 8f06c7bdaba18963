//! `primaryLocationLineHash`, the fingerprint by which GitHub follows an alert.
//!
//! GitHub's upload action works it out again and warns where it differs, so it has to be GitHub's own:
//! a polynomial hash of the first 100 UTF-16 units from the start of the line, without blanks.

use std::collections::HashMap;

const WINDOW: usize = 100;
const BASE: u64 = 37;
const END_OF_FILE: u16 = u16::MAX;
const LINE_FEED: u16 = b'\n' as u16;

/// One for each line: its hash, and how many lines so far have had that hash.
pub fn line_hashes(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units: Vec<u16> = text.encode_utf16().chain([END_OF_FILE]).collect();
    let starts = (0..units.len()).filter(|&index| index == 0 || units[index - 1] == LINE_FEED);
    let mut seen: HashMap<u64, u32> = HashMap::new();
    let hash_from = |start: usize| {
        let window = units[start..].iter().copied().chain(std::iter::repeat(0)).take(WINDOW);
        let hash =
            window.fold(0u64, |hash, unit| hash.wrapping_mul(BASE).wrapping_add(unit.into()));
        format!("{hash:x}:{}", seen.entry(hash).and_modify(|count| *count += 1).or_insert(1))
    };
    starts.map(hash_from).collect()
}

#[cfg(test)]
mod tests {
    /// The values are those that GitHub's `codeql-action` gives.
    #[test]
    fn the_hashes_are_githubs() {
        assert_eq!(super::line_hashes(""), ["c129715d7a2bc9a3:1"]);
        assert_eq!(
            super::line_hashes("a\r\n\tb\rc \nd"),
            ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"]
        );
    }
}
