//! The edges of request costs, which the measured rows do not reach.

use gpulint_hardware::{Cost, Request, Target};

use crate::{priced, target};

#[test]
fn negative_addresses_fall_in_their_own_sectors_and_banks() {
    let ampere = target("sm_80");
    assert_eq!(priced(32, 4, |lane| lane * 4 - 4, |request| ampere.global_cost(request)), (5, 4));
    assert_eq!(
        priced(32, 4, |lane| -4 * lane, |request| ampere.shared_cost(request, true)),
        (1, 1)
    );
    assert_eq!(
        priced(32, 4, |lane| -128 * lane, |request| ampere.shared_cost(request, true)),
        (32, 1)
    );
}

#[test]
fn an_access_across_a_sector_boundary_touches_both() {
    assert_eq!(priced(1, 8, |_| 28, |request| target("sm_80").global_cost(request)), (2, 1));
}

#[test]
fn constant_memory_serves_one_address_at_a_time() {
    let cost = |address: fn(i64) -> i64| {
        priced(32, 4, address, |request| target("sm_80").constant_cost(request))
    };
    assert_eq!(cost(|_| 8), (1, 1));
    assert_eq!(cost(|lane| lane % 4 * 4), (4, 1));
}

#[test]
fn a_request_with_no_active_lane_is_free() {
    for target in Target::architectures() {
        for request in [
            Request { addresses: &[0; 64], active: 0, width: 16 },
            Request { addresses: &[], active: u64::MAX, width: 4 },
        ] {
            let costs = [
                target.global_cost(&request),
                target.shared_cost(&request, true),
                target.matrix_cost(&request, 4),
                target.constant_cost(&request),
            ];
            assert_eq!(costs, [Cost::default(); 4], "{target}");
        }
    }
}

#[test]
fn extreme_addresses_do_not_overflow() {
    let request = Request { addresses: &[i64::MAX, i64::MIN], active: 3, width: 16 };
    assert_eq!(target("sm_80").global_cost(&request).cost, 2);
    assert_eq!(target("sm_80").shared_cost(&request, false).cost, 1);
}

#[test]
fn lane_groups_cover_each_lane_once_and_consecutive_elements_never_conflict() {
    for target in Target::architectures() {
        for (width, is_load) in
            [1, 2, 4, 8, 16].into_iter().flat_map(|width| [(width, true), (width, false)])
        {
            let addresses: Vec<_> = (0..target.lanes()).map(|lane| (lane * width).into()).collect();
            let request = Request { addresses: &addresses, active: u64::MAX, width };
            let schedule = target.shared_schedule(&request, is_load);
            let served =
                schedule.passes().map(|pass| pass.iter().fold(0, |all, lanes| all | lanes));
            assert_eq!(served.sum::<u64>(), u64::MAX >> (64 - target.lanes()), "{target}");
            let cost = target.shared_cost(&request, is_load);
            assert_eq!(
                (cost.cost, schedule.worst_conflict()),
                (cost.ideal, None),
                "{target} {width}"
            );
        }
    }
}
