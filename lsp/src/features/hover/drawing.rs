//! Lane maps in a fixed-width font.

use gpulint_engine::{Split, Target};
use gpulint_present::lanes::{LaneMap, outcomes};

const LANES_IN_A_ROW: usize = 16;

/// Under each lane the first slot that it touches, and last a bar for how full each slot is.
pub(super) fn access(map: &LaneMap) -> Vec<String> {
    const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let margin = map.unit.len() + 1;
    let cell = map.slots.len().max(map.lanes.len()).to_string().len() + 1;
    let row = |name: &str, cells: Vec<String>| {
        let cells: String = cells.iter().map(|text| format!("{text:>cell$}")).collect();
        format!("{name:margin$}{cells}")
    };
    let mut lines = Vec::new();
    for (index, lanes) in map.lanes.chunks(LANES_IN_A_ROW).enumerate() {
        if lanes.iter().any(|slots| !slots.is_empty()) {
            let numbers = (0..lanes.len()).map(|lane| (index * LANES_IN_A_ROW + lane).to_string());
            let slots = lanes
                .iter()
                .map(|slots| slots.first().map_or("·".into(), |wire| wire.slot.to_string()));
            lines.extend([
                row("lane", numbers.collect()),
                row(map.unit, slots.collect()),
                String::new(),
            ]);
        }
    }
    let bars: String =
        map.slots.iter().map(|slot| BARS[(slot.fill * 8.0).ceil().min(8.0) as usize]).collect();
    let plural = format!("{}{}", map.unit, if map.unit.ends_with('s') { "es" } else { "s" });
    lines.push(format!("{plural:width$}{bars}", width = margin + 2));
    lines
}

/// A row for each side of a branch, with a mark for each lane that takes it.
pub(super) fn branch(split: &Split, target: Target) -> Vec<String> {
    let lanes = outcomes(split, target);
    let ruler: String = (0..lanes.len()).step_by(8).map(|lane| format!("{lane:<8}")).collect();
    let side = |holds: bool| {
        let takes_it = lanes.iter().map(|&outcome| outcome == Some(holds));
        let marks: String = takes_it.clone().map(|it| if it { '█' } else { '·' }).collect();
        format!("{holds:7}{marks} {:2}", takes_it.filter(|&it| it).count())
    };
    vec![format!("{:7}{}", "lane", ruler.trim_end()), side(true), side(false)]
}
