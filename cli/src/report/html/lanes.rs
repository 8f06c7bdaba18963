//! Lane maps: one request or one branch of one warp, drawn lane by lane.

use gpulint_engine::hardware::BankSchedule;
use gpulint_engine::{Split, Target};
use gpulint_present::lanes::{LaneMap, outcomes};
use gpulint_present::{branch, count};
use maud::{Markup, html};

const WIDTH: f64 = 768.0;
const LANE_HEIGHT: f64 = 16.0;

pub fn access(map: &LaneMap, target: Target) -> Markup {
    html! {
        figure.lanes {
            @match &map.schedule {
                Some(schedule) => (banks(schedule)),
                None => (slots(map)),
            }
            figcaption {
                (map.sentence(target))
                @if map.schedule.is_some() {
                    " Each row is one pass and each column one bank; a cell names the lane that it "
                    "serves, with + if others share the word."
                } @else {
                    " Each box is one " (map.unit) ", and its blue part is used."
                }
            }
        }
    }
}

pub fn branch(split: &Split, target: Target) -> Markup {
    let classes = outcomes(split, target).into_iter().map(|outcome| match outcome {
        Some(true) => "on",
        Some(false) => "other",
        None => "off",
    });
    let [taken, other] = split.arms.map(|arm| count(arm.lanes.count_ones(), "lane"));
    html! {
        figure.lanes {
            (picture(LANE_HEIGHT, lane_row(&classes.collect::<Vec<_>>())))
            figcaption {
                "The condition holds for " span.key.on { (taken) }
                " and fails for " span.key.other { (other) } ". " (branch::sides(split, target))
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

/// The lanes above, the slots that they use below, and a wire from each lane to its bytes.
fn slots(map: &LaneMap) -> Markup {
    const TOP: f64 = 62.0;
    let step = (WIDTH / map.slots.len().max(1) as f64).min(WIDTH / 4.0);
    let slot_width = step - (step / 6.0).min(4.0);
    let first = (WIDTH - step * map.slots.len() as f64) / 2.0;
    let x = |slot: usize, part: f64| pixels(first + step * slot as f64 + part * slot_width);
    let lane_step = WIDTH / map.lanes.len().max(1) as f64;
    let classes: Vec<_> =
        map.lanes.iter().map(|wires| if wires.is_empty() { "off" } else { "on" }).collect();
    let contents = html! {
        (lane_row(&classes))
        @for slot in 0..map.slots.len() {
            rect.sector x=(x(slot, 0.0)) y=(TOP) width=(pixels(slot_width)) height=(LANE_HEIGHT) {}
        }
        @for (lane, wires) in map.lanes.iter().enumerate() { @for wire in wires {
            @let (from, to) = (wire.part.start, wire.part.end);
            @let (top, bottom) = (pixels((lane as f64 + 0.5) * lane_step), x(wire.slot, (from + to) / 2.0));
            path.wire d=(format!("M{top} {LANE_HEIGHT}C{top} 40 {bottom} 38 {bottom} {TOP}")) {}
            rect.on x=(x(wire.slot, from)) y=(TOP)
                width=(pixels((to - from) * slot_width)) height=(LANE_HEIGHT)
            {
                title { "lane " (lane) }
            }
        } }
    };
    picture(TOP + LANE_HEIGHT + 1.0, contents)
}

fn banks(schedule: &BankSchedule) -> Markup {
    const TOP: f64 = 13.0;
    let (step, passes) = (WIDTH / schedule.banks as f64, schedule.passes().count());
    let row = if passes > 8 { 10.0 } else { LANE_HEIGHT };
    let contents = html! {
        @for bank in 0..schedule.banks {
            text x=(middle(bank, step)) y="9" { (bank) }
            (cell("off", bank, step, TOP, row * passes as f64 - 1.0))
        }
        @for (index, pass) in schedule.passes().enumerate() {
            @let top = TOP + row * index as f64;
            @for (bank, lanes) in pass.iter().enumerate().filter(|(_, lanes)| **lanes != 0) {
                (cell("on", bank, step, top, row - 1.0))
                text.on x=(middle(bank, step)) y=(top + row / 2.0 + 2.5) {
                    (lanes.trailing_zeros()) @if lanes.count_ones() > 1 { "+" }
                }
            }
        }
    };
    picture(TOP + row * passes as f64, contents)
}
