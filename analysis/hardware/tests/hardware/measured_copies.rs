//! `cp.async` against the requests that `corpus/copies/measure.py` measured.

use gpulint_hardware::{Request, copy_cost};
use serde_json::Value;

#[test]
fn nearly_all_copies_cost_what_was_measured() {
    let text = include_str!("../../../../corpus/copies/requests.jsonl");
    let (mut exact, mut close, mut wrong_sectors) = (0, 0, 0);
    for line in text.lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let [from, to] = ["global", "shared"]
            .map(|side| serde_json::from_value::<Vec<i64>>(row[side].clone()).unwrap());
        let number = |name: &str| row[name].as_u64().unwrap() as u32;
        let request = Request { addresses: &from, active: u32::MAX.into(), width: number("width") };
        let cost = copy_cost(&request, &to, row["cache"] == "cg");
        exact += u32::from(cost.passes == number("passes"));
        close += u32::from(
            f64::from(cost.passes.abs_diff(number("passes"))) <= 0.15 * f64::from(number("passes")),
        );
        wrong_sectors +=
            u32::from(cost.sectors.is_some_and(|sectors| sectors != number("sectors")));
    }
    println!("{exact} exact, {close} within 15%, {wrong_sectors} with other sectors");
    assert_eq!(text.lines().count(), 320);
    assert!(exact >= 285 && close >= 300 && wrong_sectors <= 1);
}
