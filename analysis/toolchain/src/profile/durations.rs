//! The kernels' durations, from Nsight Compute's raw or details page as `--csv` exports it.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord};

const METRIC: &str = "gpu__time_duration.sum";

/// The microseconds of each kernel's first launch. The page may follow other text, or another page.
pub(super) fn read(text: &str) -> BTreeMap<String, f64> {
    let mut durations = BTreeMap::new();
    let Some(start) = text.find("\"ID\",") else { return durations };
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(&text.as_bytes()[start..]);
    let mut rows = reader.into_records().map_while(Result::ok);
    let Some(header) = rows.next() else { return durations };
    let cell = |row: &StringRecord, name: &str| {
        Some(row.get(header.iter().position(|it| it == name)?)?.to_owned())
    };
    // The raw page has a column for each metric, and their units in its second row.
    let raw_unit = cell(&header, METRIC).and_then(|_| cell(&rows.next()?, METRIC));
    let duration = |row: &StringRecord| {
        let (value, unit) = match &raw_unit {
            Some(unit) => (cell(row, METRIC)?, unit.clone()),
            None if [METRIC, "Duration"].contains(&&*cell(row, "Metric Name")?) => {
                (cell(row, "Metric Value")?, cell(row, "Metric Unit")?)
            }
            None => return None,
        };
        let scale = match &*unit {
            "ns" | "nsecond" => 1e-3,
            "us" | "usecond" => 1.0,
            "ms" | "msecond" => 1e3,
            "s" | "second" => 1e6,
            _ => return None,
        };
        Some((cell(row, "Kernel Name")?, value.replace(',', "").parse::<f64>().ok()? * scale))
    };
    for (kernel, microseconds) in rows.filter_map(|row| duration(&row)) {
        durations.entry(kernel).or_insert(microseconds);
    }
    durations
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_pages_give_the_first_launch_in_microseconds() {
        let raw = "\"ID\",\"Kernel Name\",\"gpu__time_duration.sum\"\n\"\",\"\",\"ns\"\n\"0\",\"k(int)\",\"427,000\"\n\"1\",\"k(int)\",\"9\"\n";
        let details = "done\n\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n\"0\",\"k(int)\",\"Duration\",\"ms\",\"0.427\"\n";
        for page in [raw, details] {
            assert_eq!(super::read(page), [("k(int)".to_owned(), 427.0)].into());
        }
    }
}
