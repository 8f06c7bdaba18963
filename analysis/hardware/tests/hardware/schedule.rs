//! The schedule of a request to shared memory, and that it has the passes that are priced.

use gpulint_hardware::{Request, Target};

fn request(addresses: &[i64], width: u32) -> Request<'_> {
    Request { addresses, active: u64::MAX, width }
}

fn strided(stride: i64) -> Vec<i64> {
    (0..32).map(|lane| lane * stride).collect()
}

#[test]
fn a_bank_serves_one_word_in_each_pass() {
    let target = Target::default();
    let two_way = target.shared_schedule(&request(&strided(8), 4), true);
    let banks = two_way.passes().map(|pass| [pass[1], pass[2]]);
    assert_eq!(banks.collect::<Vec<_>>(), [[0, 1 << 1], [0, 1 << 17]]);
    assert_eq!((two_way.depth(2), two_way.worst_conflict()), (2, Some(1 | 1 << 16)));

    let broadcast = target.shared_schedule(&request(&strided(0), 4), true);
    assert_eq!(broadcast.passes().map(|pass| pass[0]).collect::<Vec<_>>(), [0xffff_ffff]);
    assert_eq!(broadcast.worst_conflict(), None);
}

#[test]
fn groups_of_lanes_take_their_passes_one_after_another() {
    let schedule = Target::default().matrix_schedule(&request(&strided(16), 4));
    let first_lanes: Vec<_> = schedule.passes().map(|pass| pass[0].trailing_zeros()).collect();
    assert_eq!((first_lanes, schedule.worst_conflict()), (vec![0, 8, 16, 24], None));
}

#[test]
fn it_has_as_many_passes_as_the_request_costs() {
    for target in Target::architectures() {
        for (width, sharing, stride) in [4, 8, 16]
            .into_iter()
            .flat_map(|width| [1, 2, 4].map(|sharing| (width, sharing)))
            .flat_map(|(width, sharing)| (0..10).map(move |stride| (width, sharing, stride)))
        {
            let address = |lane: u32| i64::from(lane / sharing * stride * width);
            let addresses: Vec<_> = (0..target.lanes()).map(address).collect();
            let request = request(&addresses, width);
            for is_load in [true, false] {
                assert_eq!(
                    target.shared_schedule(&request, is_load).passes().count() as u32,
                    target.shared_cost(&request, is_load).cost,
                    "{target}: {request:?}"
                );
            }
        }
    }
}
