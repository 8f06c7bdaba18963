//! Finds two threads that use one byte of shared memory, one of them writing, where neither access
//! happens before the other.
//!
//! The trace is cut into *epochs* at barriers and wherever the order is unknown. Within one, each access
//! is compared with the earlier ones to its variable. A race ends its epoch, as the missing barrier
//! would, so that one mistake is reported once.

mod epoch;
mod gap;
mod judge;

use gpulint_ir::{ObjectId, WarpOp};
use rustc_hash::FxHashSet;

use super::async_copy::Landing;
use super::footprint::Footprints;
use super::ordering::Ordering;
use super::{Hazards, Reach, Scene};
use crate::facts::{AccessForm, Operation};
use crate::trace::EventKind;
use epoch::{Access, Epoch};
use judge::Judge;

const TOO_MANY: &str = "too many accesses to shared memory to check them all for races";
const POLLED: &str = "threads may wait on a flag here, so races across it are not checked";

/// Returns the first event at which a race could be missed, with the reason.
pub(super) fn find(
    scene: &Scene,
    ordering: &Ordering,
    landings: &[Landing],
    footprints: &mut Footprints,
    hazards: &mut Hazards,
) -> Option<(usize, &'static str)> {
    let stores = scene.requests().filter(|(.., request)| request.operation != Operation::Load);
    let written: FxHashSet<ObjectId> =
        stores.filter_map(|(.., request)| scene.shared_object(request)).collect();
    if written.is_empty() || scene.trace.vectors.threads == 1 {
        return None;
    }
    let mut epoch = Epoch::default();
    let mut judge = Judge::new(scene, footprints);
    let mut gap = None;
    let mut landings = landings.iter().peekable();
    for (index, event) in scene.events() {
        if ordering.is_unknown(index) {
            // Skipped trips repeat those that ran, and unknown code is a gap of its own.
            let mut lost = std::mem::take(&mut epoch.lost);
            if matches!(event.kind, EventKind::Request(_)) {
                lost.extend(epoch.kinds().map(|kind| (kind, (index, POLLED))));
            }
            epoch.end(event.mask);
            epoch.lost = lost;
            continue;
        }
        match &event.kind {
            EventKind::Barrier => epoch.end(event.mask),
            EventKind::WarpBarrier { .. } => epoch.warp_barriers.push(index),
            EventKind::Exchange { op, .. } if *op != WarpOp::ActiveMask => {
                epoch.exchanges.push(index)
            }
            // What a copy writes becomes an ordinary store at the wait that covers it.
            EventKind::AsyncWait { .. } => {
                while let Some(landing) = landings.next_if(|landing| landing.wait == index) {
                    if let EventKind::Request(request) = &scene.trace.events[landing.copy].kind
                        && let Some(object) = scene.shared_object(request)
                    {
                        epoch.add(Access {
                            time: index,
                            ..Access::new(landing.copy, object, request)
                        });
                    }
                }
            }
            EventKind::Request(request) => {
                let object = scene.shared_object(request).filter(|id| written.contains(id));
                let Some(object) = object else { continue };
                if judge.is_exhausted() {
                    return gap.or(Some((index, TOO_MANY)));
                }
                let access = Access::new(index, object, request);
                gap = gap.or(epoch.lost_rival_of(&access));
                check(&mut judge, &mut epoch, access, hazards);
            }
            _ => {}
        }
    }
    gap
}

fn check<'a>(
    judge: &mut Judge<'a, '_, '_>,
    epoch: &mut Epoch<'a>,
    access: Access<'a>,
    hazards: &mut Hazards,
) {
    if let Some(race) = judge.first_race(epoch, &access) {
        match race.reach {
            // Code that relies on warp lock-step races on many lines, so each variable is reported
            // once.
            Reach::Warp => epoch.lock_step.push(access.object),
            Reach::SynchronisedWarps | Reach::Block => epoch.forget_accesses(),
        }
        hazards.races.push(race);
    }
    if access.request.form != AccessForm::AsyncCopy {
        epoch.add(access);
    }
}
