//! Lane maps: one request or one branch of one warp, drawn lane by lane.

use std::collections::{BTreeMap, BTreeSet};

use gpulint_engine::phrase::count;
use gpulint_engine::{AccessForm, AccessReport, Operation, Sample, Space, Split, Target};
use maud::{Markup, html};

const WIDTH: f64 = 768.0;
const LANE_HEIGHT: f64 = 16.0;
const WORD_BYTES: i64 = 4;
/// The lanes that `ldmatrix` serves together.
const MATRIX_GROUPS: [u64; 4] = [0xff, 0xff << 8, 0xff << 16, 0xff << 24];

pub fn access(access: &AccessReport, sample: &Sample, target: Target) -> Markup {
    let words = target.words();
    let (picture, legend) = match access.space {
        Space::Shared => (
            banks(&passes(access, sample, target)),
            "Each row is one pass and each column one bank; a cell names the lane that it serves, \
             with + if others share the word."
                .to_owned(),
        ),
        Space::Constant => (
            sectors(sample, access.width, access.width),
            "Each box is a distinct address, and they are read one after another.".to_owned(),
        ),
        Space::Global | Space::Local => (
            sectors(sample, access.width, target.sector_bytes()),
            format!(
                "Each box is a {}-byte {} that is moved; only its blue bytes are used.",
                target.sector_bytes(),
                words.sector
            ),
        ),
    };
    html! {
        figure.lanes {
            (picture)
            figcaption { "One request of " (words.warp) " " (sample.warp) ". " (legend) }
        }
    }
}

pub fn branch(split: &Split, target: Target) -> Markup {
    let side = |lane: usize| split.arms.iter().position(|arm| arm.lanes >> lane & 1 == 1);
    let classes = (0..target.lanes() as usize).map(|lane| match side(lane) {
        Some(0) => "on",
        Some(_) => "other",
        None => "off",
    });
    let [taken, other] = split.arms.map(|arm| {
        let instructions = count(arm.instructions.round() as u64, "instruction");
        format!("{} (about {instructions})", count(arm.lanes.count_ones(), "lane"))
    });
    html! {
        figure.lanes {
            (picture(LANE_HEIGHT, lane_row(&classes.collect::<Vec<_>>())))
            figcaption {
                "In " (target.words().warp) " " (split.warp) " the condition holds for "
                span.key.on { (taken) } " and fails for " span.key.other { (other) } "."
            }
        }
    }
}

fn picture(height: f64, contents: Markup) -> Markup {
    html! {
        svg viewBox={ "0 0 " (WIDTH) " " (height) } role="img" aria-label="Lane map" { (contents) }
    }
}

fn lane_row(classes: &[&str]) -> Markup {
    let step = WIDTH / classes.len().max(1) as f64;
    html! {
        @for (lane, class) in classes.iter().enumerate() {
            (cell(class, lane, step, 0.0, LANE_HEIGHT))
            text.(class) x=(middle(lane, step)) y="11" { (lane) }
        }
    }
}

/// A box in a row of columns that are `step` apart, with a gap to the next.
fn cell(class: &str, column: usize, step: f64, top: f64, height: f64) -> Markup {
    let (left, width) = (pixels(column as f64 * step), pixels(step - 1.0));
    html! { rect.(class) x=(left) y=(top) width=(width) height=(height) rx="2" {} }
}

/// Where the label of such a box goes.
fn middle(column: usize, step: f64) -> f64 {
    pixels((column as f64 + 0.5) * step - 0.5)
}

fn pixels(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

fn active_lanes(sample: &Sample) -> impl Iterator<Item = (usize, i64)> {
    sample.offsets.iter().enumerate().filter_map(|(lane, offset)| Some((lane, (*offset)?)))
}

/// The lanes above, the sectors that they touch below, and a wire from each lane to its bytes.
fn sectors(sample: &Sample, width: u32, sector_bytes: u32) -> Markup {
    const TOP: f64 = 62.0;
    let (width, size) = (i64::from(width.max(1)), i64::from(sector_bytes.max(1)));
    let touched =
        |offset: i64| offset.div_euclid(size)..=offset.saturating_add(width - 1).div_euclid(size);
    let sectors: BTreeSet<i64> = active_lanes(sample).flat_map(|(_, at)| touched(at)).collect();

    let step = (WIDTH / sectors.len().max(1) as f64).min(WIDTH / 4.0);
    let sector_width = step - (step / 6.0).min(4.0);
    let first = (WIDTH - step * sectors.len() as f64) / 2.0;
    let left_of = |sector: i64| first + step * sectors.range(..sector).count() as f64;
    let byte_width = sector_width / size as f64;
    let lane_step = WIDTH / sample.offsets.len().max(1) as f64;
    let classes: Vec<_> =
        sample.offsets.iter().map(|at| if at.is_some() { "on" } else { "off" }).collect();
    let contents = html! {
        (lane_row(&classes))
        @for &sector in &sectors {
            rect.sector x=(pixels(left_of(sector))) y=(TOP)
                width=(pixels(sector_width)) height=(LANE_HEIGHT) {}
        }
        @for (lane, offset) in active_lanes(sample) { @for sector in touched(offset) {
            @let start = offset.saturating_sub(sector.saturating_mul(size));
            @let (from, to) = (start.max(0) as f64, (start + width).min(size) as f64);
            @let (lane_x, left) = (pixels((lane as f64 + 0.5) * lane_step), left_of(sector));
            @let bytes_x = pixels(left + (from + to) / 2.0 * byte_width);
            @let wire = format!("M{lane_x} {LANE_HEIGHT}C{lane_x} 40 {bytes_x} 38 {bytes_x} {TOP}");
            path.wire d=(wire) {}
            rect.on x=(pixels(left + from * byte_width)) y=(TOP)
                width=(pixels((to - from) * byte_width)) height=(LANE_HEIGHT)
            {
                title { "lane " (lane) ": byte " (offset) }
            }
        } }
    };
    picture(TOP + LANE_HEIGHT + 1.0, contents)
}

/// For each pass through shared memory and each bank, the lanes that are served.
type Passes = Vec<Vec<Vec<usize>>>;

fn passes(access: &AccessReport, sample: &Sample, target: Target) -> Passes {
    let (groups, banks) = target.shared_groups(access.width, access.operation == Operation::Load);
    let groups = if access.form == AccessForm::Matrix { &MATRIX_GROUPS } else { groups };
    let passes = schedule(sample, access.width, groups, banks);
    if passes.len() <= sample.cost as usize {
        return passes;
    }
    // The hardware found that lanes read in pairs, and served groups of twice the size.
    let doubled: Vec<u64> = groups.chunks(2).map(|pair| pair.iter().sum()).collect();
    schedule(sample, access.width, &doubled, banks)
}

fn schedule(sample: &Sample, width: u32, groups: &[u64], banks: u32) -> Passes {
    let mut passes = Passes::new();
    for group in groups {
        let mut readers: BTreeMap<i64, Vec<usize>> = BTreeMap::new();
        for (lane, offset) in active_lanes(sample).filter(|(lane, _)| group >> lane & 1 == 1) {
            let last = offset.saturating_add(i64::from(width.max(1)) - 1);
            for word in offset.div_euclid(WORD_BYTES)..=last.div_euclid(WORD_BYTES) {
                readers.entry(word).or_default().push(lane);
            }
        }
        let mut next_pass = vec![passes.len(); banks as usize];
        for (word, lanes) in readers {
            let bank = word.rem_euclid(banks.into()) as usize;
            if next_pass[bank] == passes.len() {
                passes.push(vec![Vec::new(); banks as usize]);
            }
            passes[next_pass[bank]][bank] = lanes;
            next_pass[bank] += 1;
        }
    }
    passes
}

fn banks(passes: &Passes) -> Markup {
    const TOP: f64 = 13.0;
    let banks = passes.first().map_or(1, Vec::len);
    let step = WIDTH / banks as f64;
    let row = if passes.len() > 8 { 10.0 } else { LANE_HEIGHT };
    let contents = html! {
        @for bank in 0..banks {
            text x=(middle(bank, step)) y="9" { (bank) }
            (cell("off", bank, step, TOP, row * passes.len() as f64 - 1.0))
        }
        @for (index, pass) in passes.iter().enumerate() {
            @let top = TOP + row * index as f64;
            @for (bank, lanes) in pass.iter().enumerate() {
                @if let [first, others @ ..] = lanes.as_slice() {
                    (cell("on", bank, step, top, row - 1.0))
                    text.on x=(middle(bank, step)) y=(top + row / 2.0 + 2.5) {
                        (first) @if !others.is_empty() { "+" }
                    }
                }
            }
        }
    };
    picture(TOP + row * passes.len() as f64, contents)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(stride: i64) -> Sample {
        let offsets = (0..32).map(|lane| Some(lane * stride)).collect();
        Sample { warp: 0, offsets, cost: 0, ideal: 0 }
    }

    #[test]
    fn a_bank_serves_one_word_in_each_pass() {
        let two_way = schedule(&sample(8), 4, &[u64::MAX], 32);
        assert_eq!(two_way.len(), 2);
        assert_eq!([&two_way[0][2], &two_way[1][2]], [&[1], &[17]]);
        assert!(two_way[0][1].is_empty());

        let broadcast = schedule(&sample(0), 4, &[u64::MAX], 32);
        assert_eq!((broadcast.len(), broadcast[0][0].len()), (1, 32));
    }

    #[test]
    fn groups_of_lanes_take_their_passes_one_after_another() {
        let passes = schedule(&sample(16), 16, &MATRIX_GROUPS, 32);
        let first_lanes: Vec<_> = passes.iter().map(|pass| pass[0][0]).collect();
        assert_eq!(first_lanes, [0, 8, 16, 24]);
    }
}
