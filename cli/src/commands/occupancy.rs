//! `gpulint occupancy`: the occupancy calculator, for figures that the user gives.

use anyhow::Result;
use gpulint_engine::hardware::{Demand, Limiter};
use gpulint_engine::phrase::{count, percent};
use gpulint_present as present;
use serde_json::json;

use crate::arguments::{OccupancyOptions, PlainFormat};
use crate::output::{BOLD, DIM, Document, YELLOW, paint};
use crate::table::Table;

pub fn render(options: &OccupancyOptions) -> Result<Document> {
    let target = options.arch;
    let threads = options.block.into_iter().fold(1, u32::saturating_mul);
    let demand = Demand::new(threads, options.registers, options.shared);
    let occupancy = target.occupancy(&demand);
    if let PlainFormat::Json = options.format {
        return Document::json(&json!({
            "arch": target,
            "blocks_per_sm": occupancy.blocks_per_sm,
            "warps_per_sm": occupancy.warps_per_sm,
            "max_warps_per_sm": occupancy.max_warps_per_sm,
            "occupancy": occupancy.fraction(),
            "limiters": occupancy.limiters,
        }));
    }

    let mut limits = Table::default();
    limits.row(["resource", "allows"].map(|heading| paint(DIM, heading)));
    for limiter in Limiter::ALL {
        let Some(blocks) = target.blocks_allowed(limiter, &demand) else { continue };
        let is_limit = occupancy.limiters.contains(&limiter);
        let mark = if is_limit { paint(YELLOW, "the limit") } else { String::new() };
        limits.row([limiter.describe(target), count(blocks, target.words().block), mark]);
    }
    let headline = paint(BOLD, format_args!("{} on {target}", percent(occupancy.fraction())));
    let residents = present::kernel::residents(target, &occupancy);
    let mut text = format!("{headline}: {residents}\n\n{}", limits.render("  "));
    if let Some(step) = present::kernel::next_step(target, &demand) {
        text += &format!("\nNext step: {step}.\n");
    }
    Ok(Document::Styled(text))
}
