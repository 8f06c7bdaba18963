//! Whole numbers as any locale or spreadsheet writes them: `1,024`, `1 024,00`, `1.6E+11`.

const DECIMAL_MARKS: [char; 2] = ['.', ','];
const OTHER_GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const EMPTY: [&str; 5] = ["", "-", "n/a", "N/A", "..."];

/// Reads the counts of one table. `256.000` is 256 or 256000, which only its other cells can tell.
#[derive(Default)]
pub(super) struct Counts {
    /// For each of [`DECIMAL_MARKS`], whether some cell can only be read with it as the decimal mark.
    is_decimal: [bool; 2],
}

/// The digits before and after the decimal mark.
struct Digits<'a> {
    whole: &'a str,
    fraction: Option<(char, &'a str)>,
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether it is digits alone, or groups of them with one mark. India's groups have two digits.
fn is_whole(text: &str) -> bool {
    let Some(mark) = text.chars().find(|character| !character.is_ascii_digit()) else {
        return !text.is_empty();
    };
    let groups: Vec<&str> = text.split(mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    (DECIMAL_MARKS.contains(&mark) || OTHER_GROUP_MARKS.contains(&mark))
        && groups.iter().all(|group| is_digits(group))
        && (first.len() <= 3 && !first.starts_with('0'))
        && middle.iter().all(|group| matches!(group.len(), 2 | 3))
        && last.len() == 3
}

/// The reading of a text in which its last mark is the decimal one.
fn with_fraction(text: &str) -> Option<Digits<'_>> {
    let (whole, fraction) = text.rsplit_once(DECIMAL_MARKS)?;
    let mark = text[whole.len()..].chars().next()?;
    (is_whole(whole) && !whole.contains(mark) && is_digits(fraction))
        .then_some(Digits { whole, fraction: Some((mark, fraction)) })
}

impl Counts {
    pub fn learn<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        let decimals = cells.filter(|cell| !is_whole(cell));
        let mantissas = decimals.filter_map(|cell| cell.split(['e', 'E']).next());
        for (mark, _) in mantissas.filter_map(|text| with_fraction(text)?.fraction) {
            self.is_decimal[usize::from(mark == DECIMAL_MARKS[1])] = true;
        }
    }

    fn digits<'a>(&self, text: &'a str, has_exponent: bool) -> Option<Digits<'a>> {
        let as_whole = is_whole(text).then_some(Digits { whole: text, fraction: None });
        let is_decimal = |digits: &Digits<'_>| match digits.fraction {
            _ if as_whole.is_none() || has_exponent => true,
            Some((mark, "000")) => self.is_decimal[usize::from(mark == DECIMAL_MARKS[1])],
            _ => false,
        };
        with_fraction(text).filter(is_decimal).or(as_whole)
    }

    /// `None` for an empty cell. The error completes a sentence about the cell.
    pub fn read(&self, cell: &str) -> Result<Option<f64>, &'static str> {
        if EMPTY.contains(&cell) {
            return Ok(None);
        }
        let (mantissa, exponent) = match cell.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, Some(exponent)),
            None => (cell, None),
        };
        let number = self.digits(mantissa, exponent.is_some()).and_then(|digits| {
            let whole = digits.whole.replace(|c: char| !c.is_ascii_digit(), "");
            let fraction = digits.fraction.map_or("0", |(_, fraction)| fraction);
            format!("{whole}.{fraction}e{}", exponent.unwrap_or("0")).parse::<f64>().ok()
        });
        match number {
            Some(count) if count.fract() == 0.0 => Ok(Some(count)),
            Some(_) => Err("is not a whole number, as when a spreadsheet takes a thousands \
                            separator for a decimal mark; use the file as ncu wrote it"),
            None => Err("is not a number; use the file as ncu wrote it"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cell: &str, other: &str) -> Result<Option<f64>, &'static str> {
        let mut counts = Counts::default();
        counts.learn([cell, other].into_iter());
        counts.read(cell)
    }

    #[test]
    fn every_spelling_of_a_count_reads_the_same() {
        let spellings = "1250000|1,250,000|1.250.000|1 250 000|1'250'000|12,50,000|1250000.0|\
                         1.250.000,00|1,250,000.000|1.25E+06|1,250e6|125e4";
        for cell in spellings.split('|') {
            assert_eq!(read(cell, ""), Ok(Some(1_250_000.0)), "{cell}");
        }
    }

    #[test]
    fn other_cells_tell_three_decimals_from_thousands() {
        assert_eq!(read("256.000", "31,5"), Ok(Some(256_000.0)));
        assert_eq!(read("256.000", "0.000"), Ok(Some(256.0)));
        assert_eq!(read("256,000", "1,024"), Ok(Some(256_000.0)));
    }

    #[test]
    fn what_is_no_count_is_refused() {
        for cell in ["1.32", "-4", "1,2,3", "03.02.2026", "#VALUE!", "1e999", "12 kB"] {
            assert!(read(cell, "").is_err(), "{cell}");
        }
    }
}
