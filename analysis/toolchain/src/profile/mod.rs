//! Nsight Compute's source page, as `--page source --print-source cuda,sass --csv` exports it.
//!
//! The export has a section for each launch and file. In it, a row with a line number is followed by
//! the rows of that line's instructions. An inlined instruction may be listed under several lines,
//! and Nsight Compute may list the instructions of one line twice.

mod counts;
mod durations;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::Space;

use self::counts::Counts;
use self::table::{FILE_PATH, Row};
use crate::{Direction, InstructionKind, SourceLine, listing};

/// The options of `ncu --import` that write what [`Profile::parse`] reads.
pub(crate) const EXPORT_OPTIONS: &str = "--page source --print-source cuda,sass --csv";

/// The columns of the cost and the ideal in each space.
const COSTS: [(Space, &str, &str); 2] = [
    (Space::Global, "L2 Theoretical Sectors Global", "L2 Theoretical Sectors Global Ideal"),
    (Space::Shared, "L1 Wavefronts Shared", "L1 Wavefronts Shared Ideal"),
];
const EXECUTED: &str = "Instructions Executed";
const DIVERGENT: &str = "Divergent Branches";
/// The positions of an instruction's address and text, after a line's number and text.
const ADDRESS: usize = 2;
const SASS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// By the kernel's demangled signature. The launches of one kernel are summed.
    pub kernels: BTreeMap<String, Vec<Measurement>>,
    /// Microseconds, where the export holds the raw or the details page too.
    pub durations: BTreeMap<String, f64>,
}

/// One memory instruction in one space, or one branch.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    /// The lines that it is listed under, with the paths of the machine that built the program.
    pub lines: Vec<SourceLine>,
    pub subject: Measured,
    /// By how many warps it was executed.
    pub executed: f64,
    /// All its sectors or wavefronts; for a branch, the executions that split.
    pub cost: f64,
    pub ideal: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measured {
    Access(Space, Direction),
    Branch,
}

impl Profile {
    /// The error says what is wrong, and how to export the right page.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (table, durations) = (table::find(text)?, durations::read(text));
        if table.is_none() && !durations.is_empty() {
            return Ok(Self { durations, ..Self::default() });
        }
        let table = table.ok_or_else(|| {
            format!(
                "it is not Nsight Compute's source page, as no row starts with `{FILE_PATH}`; build \
                 with -lineinfo, and export with `ncu --import REPORT {EXPORT_OPTIONS}`"
            )
        })?;
        let mut reader = Reader::default();
        table.each_row(|row| {
            reader.counts.learn(row.cells().skip(SASS + 1));
            Ok(())
        })?;
        table.each_row(|row| reader.row(row))?;
        if !reader.has_instructions {
            return Err(format!(
                "it has no instructions under source lines; build with -lineinfo, and export with \
                 `ncu --import REPORT {EXPORT_OPTIONS}`"
            ));
        } else if !reader.has_counters {
            return Err(
                "it has no source counters; profile with `ncu --section SourceCounters`".to_owned()
            );
        }
        let mut profile = Self { durations, ..Self::default() };
        for ((kernel, ..), measurement) in reader.measurements {
            profile.kernels.entry(kernel).or_default().push(measurement);
        }
        Ok(profile)
    }
}

#[derive(Default)]
struct Reader {
    counts: Counts,
    file: Option<Arc<Path>>,
    kernel: String,
    columns: Vec<String>,
    line: Option<u32>,
    /// The addresses that have been read under this line.
    addresses: BTreeSet<String>,
    has_instructions: bool,
    has_counters: bool,
    /// By kernel, address and subject.
    measurements: BTreeMap<(String, String, Measured), Measurement>,
}

impl Reader {
    fn row(&mut self, row: &Row<'_>) -> Result<(), String> {
        let (first, address) = (row.cell(0), row.cell(ADDRESS));
        let starts_with = |name: &str| first.eq_ignore_ascii_case(name);
        if starts_with(FILE_PATH) {
            self.file = Some(Path::new(&row.cell(1).replace('\\', "/")).into());
        } else if starts_with("Function Name") {
            self.kernel = row.cell(1).to_owned();
        } else if starts_with("Line No") {
            if !address.eq_ignore_ascii_case("Address") {
                return Err(format!(
                    "the third column is `{address}` and not `Address`; keep the first four columns \
                     as `ncu --import REPORT {EXPORT_OPTIONS}` writes them"
                ));
            }
            (self.columns, self.line) = (row.cells().map(str::to_owned).collect(), None);
        } else if starts_with("ID") {
            // Another page follows.
            self.file = None;
        } else if !first.is_empty() {
            let number = self.counts.read(first).ok().flatten();
            (self.line, self.addresses) = (number.map(|line| line as u32), BTreeSet::new());
        } else if address.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("0x"))
            && self.addresses.insert(address.to_owned())
        {
            self.instruction(row)?;
        }
        Ok(())
    }

    fn instruction(&mut self, row: &Row<'_>) -> Result<(), String> {
        let Some((file, line)) = self.file.clone().zip(self.line) else { return Ok(()) };
        let (address, text) = (row.cell(ADDRESS), row.cell(SASS));
        let count = |name: &str| {
            let column = self.columns.iter().position(|column| column.eq_ignore_ascii_case(name));
            let cell = column.map_or("", |column| row.cell(column));
            self.counts.read(cell).map_err(|cause| format!("`{cell}` under `{name}` {cause}"))
        };
        self.has_instructions = true;
        let Some(executed) = count(EXECUTED)? else { return Ok(()) };
        self.has_counters = true;
        let mut found = Vec::new();
        match listing::sass_kind(text) {
            InstructionKind::ConditionalBranch => {
                found.extend(count(DIVERGENT)?.map(|split| (Measured::Branch, split, 0.0)))
            }
            InstructionKind::Memory { direction, .. } => {
                for (space, cost, ideal) in COSTS {
                    // An asynchronous copy loads from global memory and stores to shared memory.
                    let is_copied = space == Space::Shared && text.contains("LDGSTS");
                    let subject = Measured::Access(
                        space,
                        if is_copied { Direction::Store } else { direction },
                    );
                    let counts = count(cost)?.zip(count(ideal)?).filter(|&(_, ideal)| ideal > 0.0);
                    found.extend(counts.map(|(cost, ideal)| (subject, cost, ideal)));
                }
            }
            _ => {}
        }
        for (subject, cost, ideal) in found.into_iter().filter(|_| executed > 0.0) {
            let place = SourceLine { file: file.clone(), line };
            let empty =
                Measurement { lines: Vec::new(), subject, executed: 0.0, cost: 0.0, ideal: 0.0 };
            let sum = self
                .measurements
                .entry((self.kernel.clone(), address.to_owned(), subject))
                .or_insert(empty);
            if !sum.lines.contains(&place) {
                sum.lines.push(place.clone());
            }
            // Each launch is counted once, under the instruction's first line.
            if sum.lines[0] == place {
                sum.executed += executed;
                sum.cost += cost;
                sum.ideal += ideal;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAUNCH: &str = r#""File Path","C:\src\k.cu"
"Function Name","k(float *)"
"Line No","Source","Address","Source","Instructions Executed","L2 Theoretical Sectors Global","L2 Theoretical Sectors Global Ideal"
"3","return p[i];","-","-","10","1,320","40"
"","","0x10","      LDG.E R2, [R2.64]","10","1,320","40"
"","","...","...","-","-","-"
"","","0x10","      LDG.E R2, [R2.64]","10","1,320","40"
"7","get(p);","-","-","10","1,320","40"
"","","0x10","      LDG.E R2, [R2.64]","10","1,320","40"
"#;

    #[test]
    fn launches_add_up_and_repeated_instructions_count_once() {
        let profile = Profile::parse(&format!("a stray \" quote\n{LAUNCH}{LAUNCH}")).unwrap();
        let [load] = &profile.kernels["k(float *)"][..] else { panic!("{profile:?}") };
        assert_eq!((load.executed, load.cost, load.ideal), (20.0, 2640.0, 80.0));
        assert_eq!(load.lines.iter().map(|at| at.line).collect::<Vec<_>>(), [3, 7]);
        assert!(load.lines[0].file.ends_with("src/k.cu"));
    }

    /// The launch as a spreadsheet saves it: quotes only where needed, and rows of one length.
    fn saved(delimiter: u8, respell: impl Fn(&str) -> &str) -> String {
        let mut reader = csv::ReaderBuilder::new();
        let rows = reader.has_headers(false).flexible(true).from_reader(LAUNCH.as_bytes());
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        for row in rows.into_records().map(Result::unwrap) {
            writer.write_record((0..9).map(|at| respell(row.get(at).unwrap_or_default()))).unwrap();
        }
        String::from_utf8(writer.into_inner().unwrap()).unwrap()
    }

    #[test]
    fn a_table_that_a_spreadsheet_saved_again_reads_the_same() {
        let german = saved(b';', |cell| match cell {
            "1,320" => "1,32E+03",
            "40" => "40,000",
            "3" => "3,0",
            _ => cell,
        });
        let shifted = saved(b'\t', |cell| cell).lines().map(|row| format!("\t{row}\r\n")).collect();
        let titled = format!("sep=|\nAn \"export\n\n{}", saved(b'|', |cell| cell));
        for text in [german, shifted, titled, saved(b',', |cell| cell).replace('\n', "\r")] {
            assert_eq!(Profile::parse(&text), Profile::parse(LAUNCH), "{text}");
        }
    }

    #[test]
    fn a_table_that_a_spreadsheet_damaged_is_refused_with_the_cause() {
        let respelled = |new| saved(b';', |cell| if cell == "1,320" { new } else { cell });
        let in_one_column = saved(b',', |cell| cell);
        let in_one_column = in_one_column
            .lines()
            .map(|row| format!("\"{}\"\n", row.replace('"', "\"\"")))
            .collect();
        for (text, cause) in [
            (
                respelled("1,32"),
                "line 5: `1,32` under `L2 Theoretical Sectors Global` is not a whole",
            ),
            (respelled("####"), "`####` under `L2 Theoretical Sectors Global` is not a number"),
            (in_one_column, "each row is in a single cell"),
            ("PK\u{3}\u{4}\0\0".to_owned(), "not text"),
        ] {
            let error = Profile::parse(&text).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn another_page_is_refused_with_the_right_command() {
        let details = "\"ID\",\"Kernel Name\",\"Metric Name\"\n\"0\",\"k\",\"Duration\"\n";
        assert!(Profile::parse(details).unwrap_err().contains(EXPORT_OPTIONS));
        assert!(
            Profile::parse(&LAUNCH.replace(EXECUTED, "Samples"))
                .unwrap_err()
                .contains("SourceCounters")
        );
    }
}
