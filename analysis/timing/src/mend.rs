//! An execution with one cause of waste taken out. Each method is given the places to mend.

use gpulint_hardware::{Demand, Effort};
use gpulint_ir::{ObjectId, SiteId, Space};
use gpulint_warp::{AccessWork, Activity, Operation, OperationWork, Service};

use crate::Execution;

type Places<'a> = &'a dyn Fn(&[SiteId]) -> bool;

impl Execution {
    /// How many times as fast the launch is after `mend`, and never less than once.
    pub fn gain(&self, now: f64, mend: impl FnOnce(&mut Self)) -> f64 {
        let mut mended = self.clone();
        mend(&mut mended);
        (now / mended.estimate().microseconds).max(1.0)
    }

    /// Neighbouring lanes use neighbouring addresses.
    pub fn make_contiguous(&mut self, space: Space, places: Places<'_>) {
        for (access, packed) in self.workload.accesses.iter_mut().zip(&mut self.packed) {
            if access.space == space && access.actual != access.ideal && places(&access.place) {
                // A broadcast moves less than its lanes' bytes would fill, and stays as it is.
                *packed = access.actual.sectors > access.ideal.sectors;
                access.actual = access.ideal;
            }
        }
    }

    /// Each lane moves `elements` at once, and a block does the work of as many.
    pub fn widen(&mut self, elements: f64, places: Places<'_>) {
        for access in self.workload.accesses.iter_mut().filter(|access| places(&access.place)) {
            access.requests /= elements;
            (access.actual.passes, access.actual.lines) =
                (access.actual.passes / elements, access.actual.lines / elements);
        }
        if self.blocks / elements >= self.resident * self.multiprocessors() {
            self.spread /= elements;
        } else {
            self.overlap *= elements;
        }
    }

    /// One lane of each warp makes the update.
    pub fn combine_atomics(&mut self, places: Places<'_>) {
        for access in self
            .workload
            .accesses
            .iter_mut()
            .filter(|access| access.operation == Operation::Atomic && places(&access.place))
        {
            access.serial_updates = access.serial_updates.min(access.requests);
        }
    }

    pub fn remove_accesses(&mut self, is_removed: impl Fn(&AccessWork) -> bool) {
        for access in self.workload.accesses.iter_mut().filter(|access| is_removed(access)) {
            (access.requests, access.actual, access.local_bytes) = (0.0, Service::default(), 0.0);
            for operation in self
                .workload
                .operations
                .iter_mut()
                .filter(|operation| operation.place == access.place)
            {
                operation.effort = Effort::default();
            }
        }
    }

    pub fn keep_in_registers(&mut self, array: Option<ObjectId>) {
        self.remove_accesses(|access| {
            access.space == Space::Local && (array.is_none() || access.object == array)
        });
    }

    pub fn use_single_precision(&mut self, places: Places<'_>) {
        self.replace(places, |operation| operation.single);
    }

    pub fn simplify_math(&mut self, places: Places<'_>) {
        self.replace(places, |operation| operation.simplified);
    }

    fn replace(&mut self, places: Places<'_>, cheaper: fn(&OperationWork) -> Option<Effort>) {
        for operation in &mut self.workload.operations {
            if let Some(effort) = cheaper(operation).filter(|_| places(&operation.place)) {
                operation.effort = effort;
            }
        }
    }

    /// The threads that go one way at these branches share their warps.
    pub fn reconverge(&mut self, branches: Places<'_>) {
        self.fill_warps(|activity| {
            activity.split_by.as_ref().filter(|branch| branches(branch)).map(|_| activity.lanes)
        });
    }

    /// The block is a whole number of warps.
    pub fn complete_warps(&mut self) {
        let lanes =
            f64::from(self.demand.threads) / (self.warps() * f64::from(self.target.lanes()));
        self.fill_warps(|_| Some(lanes));
        self.overlap /= lanes;
    }

    /// `share` gives the part of the warps that remain.
    fn fill_warps(&mut self, share: impl Fn(&Activity) -> Option<f64>) {
        for operation in &mut self.workload.operations {
            let Some(share) = share(&operation.activity) else { continue };
            operation.effort = Effort {
                mix: operation.effort.mix * share,
                cycles: operation.effort.cycles * share,
            };
            operation.shuffles *= share;
        }
        for access in &mut self.workload.accesses {
            let Some(share) = share(&access.activity) else { continue };
            access.requests *= share;
            access.actual.passes *= share;
        }
    }

    /// At least this share of the warp slots is used, as far as the block's size allows.
    pub fn raise_occupancy(&mut self, fraction: f64) {
        let slots = f64::from(self.target.limits().warps_per_sm);
        self.resident = self
            .resident
            .max((fraction * slots / self.warps()).ceil().min((slots / self.warps()).floor()));
        let most = self.target.limits().shared_per_sm / self.resident as u64;
        self.demand = Demand { shared_bytes: self.demand.shared_bytes.min(most), ..self.demand };
    }

    /// The work of each block is shared among enough to fill the card, but at most `most`.
    pub fn fill_card(&mut self, most: f64) {
        self.spread = (self.resident * self.multiprocessors() / self.blocks)
            .floor()
            .clamp(1.0, most.max(1.0));
    }
}
