//! The advice that goes with occupancy.

use gpulint_hardware::{Demand, Limiter, Target};

use crate::target;

#[test]
fn the_next_step_names_every_limiter() {
    let step = target("sm_80").next_step(&Demand::new(256, 64, 40 * 1024)).unwrap();
    assert_eq!((step.registers, step.shared_bytes), (Some(48), Some(32_512)));
    assert_eq!((step.occupancy.blocks_per_sm, step.occupancy.fraction()), (5, 0.625));
}

#[test]
fn there_is_no_next_step_when_the_slots_are_full() {
    assert_eq!(target("sm_80").next_step(&Demand::new(256, 32, 0)), None);
    assert_eq!(target("sm_80").next_step(&Demand::new(32, 16, 0)), None);
}

#[test]
fn a_next_step_gains_a_block_and_nothing_less_would() {
    let mut steps = 0;
    for target in Target::architectures() {
        for (threads, registers, shared) in
            [(128, 200, 0), (256, 20, 30_000), (1024, 255, 300_000), (96, 100, 9000)]
        {
            let resources = Demand::new(threads, registers, shared);
            let Some(step) = target.next_step(&resources) else { continue };
            let blocks = |more_registers, more_bytes| {
                let registers = step.registers.map_or(registers, |most| most + more_registers);
                let shared = step.shared_bytes.map_or(shared, |most| most + more_bytes);
                target.occupancy(&Demand::new(threads, registers, shared)).blocks_per_sm
            };
            let now = target.occupancy(&resources).blocks_per_sm;
            assert!(blocks(0, 0) > now, "{target} {resources:?}");
            assert!(step.registers.is_none() || blocks(1, 0) == now, "{target} {resources:?}");
            assert!(step.shared_bytes.is_none() || blocks(0, 1) == now, "{target} {resources:?}");
            steps += 1;
        }
    }
    assert!(steps > 60, "{steps}");
}

#[test]
fn launch_bounds_cap_the_registers() {
    let budget = |threads, blocks| target("sm_90").register_budget(threads, blocks);
    assert_eq!(
        [budget(128, 1), budget(1024, 1), budget(256, 3), budget(1024, 9)],
        [Some(255), Some(64), Some(80), None]
    );
}

#[test]
fn the_table_has_a_row_for_each_whole_number_of_warps() {
    let table = target("gfx942").occupancy_by_block_size(&Demand::new(0, 128, 0));
    let rows: Vec<(u32, u32)> =
        table.iter().map(|(threads, row)| (*threads, row.warps_per_sm)).collect();
    assert_eq!(rows.len(), 16);
    assert_eq!(rows[..3], [(64, 16), (128, 16), (192, 15)]);
}

#[test]
fn absurd_resources_fit_no_block() {
    let most = Demand {
        accumulator_registers: u32::MAX,
        scalar_registers: u32::MAX,
        ..Demand::new(u32::MAX, u32::MAX, u64::MAX)
    };
    for target in Target::architectures() {
        assert_eq!(target.occupancy(&most).blocks_per_sm, 0);
        assert_eq!(target.next_step(&most), None);
        assert_eq!(target.occupancy(&Demand::new(0, 32, 0)).limiters, [Limiter::Warps]);
    }
}
