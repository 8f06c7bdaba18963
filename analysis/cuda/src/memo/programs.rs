//! The programs of a unit, kept from one version of its text to the next.
//!
//! An edit inside a function's body costs only the programs that rest on that body. Any other change
//! of meaning may change what a name finds, and so costs them all.

use super::Changes;

use gpulint_ir::{Lowered, Name};
use rustc_hash::FxHashMap;

use crate::names::Index;
use crate::program::{Linked, may_run_on_host};
use crate::{LoweredHost, SourceInstance};

/// An instance goes once this many versions in a row have not asked for it.
const IDLE_VERSIONS: u64 = 8;

/// An index into the unit's kernels, and template arguments whose spelling says all there is to know.
pub type InstanceKey = (usize, Vec<Name>);

#[derive(Default)]
pub struct Programs {
    version: u64,
    host: Option<(Linked, Vec<SourceInstance>)>,
    /// Each with the version that last asked for it.
    kernels: FxHashMap<InstanceKey, (Linked, u64)>,
}

impl Programs {
    /// Drops what the new version of the unit outdates, and moves the sites of the rest.
    pub(super) fn apply(&mut self, changes: &Changes, index: &Index<'_>) {
        self.version += 1;
        let edited = &changes.edited;
        // What any host function mentions decides which others are entries.
        let is_host_edited = edited.iter().any(|&id| may_run_on_host(index.item(id).specifiers()));
        self.host.take_if(|(host, _)| is_host_edited || !host.bodies.is_disjoint(edited));
        self.kernels.retain(|_, (kernel, asked)| {
            self.version - *asked < IDLE_VERSIONS && kernel.bodies.is_disjoint(edited)
        });
        let kernels = self.kernels.values_mut().map(|(kernel, _)| kernel);
        for linked in kernels.chain(self.host.as_mut().map(|(host, _)| host)) {
            for (site, (item, range)) in
                linked.lowered.map.sites.iter_mut().skip(1).zip(&linked.places)
            {
                if changes.moved.contains(item) {
                    *site = index.item(*item).site(*range);
                }
            }
        }
    }

    pub(super) fn has_kernels(&self) -> bool {
        !self.kernels.is_empty()
    }

    pub(crate) fn host(&self) -> Option<LoweredHost> {
        let (host, instances) = self.host.as_ref()?;
        Some(LoweredHost { lowered: host.lowered.clone(), instances: instances.clone() })
    }

    /// Each instance must be one that its spelling finds again.
    pub(crate) fn keep_host(&mut self, host: Linked, instances: &[SourceInstance]) {
        let spelled =
            |instance: &SourceInstance| SourceInstance { function: None, ..instance.clone() };
        self.host = Some((host, instances.iter().map(spelled).collect()));
    }

    pub(crate) fn kernel(&mut self, key: &InstanceKey) -> Option<Lowered> {
        let (kernel, asked) = self.kernels.get_mut(key)?;
        *asked = self.version;
        Some(kernel.lowered.clone())
    }

    pub(crate) fn keep_kernel(&mut self, key: InstanceKey, kernel: Linked) {
        self.kernels.insert(key, (kernel, self.version));
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::Arc;

    use gpulint_syntax::{Frontend, PreprocessOptions, SourceFile};

    use super::*;
    use crate::{Memo, PRELUDE};

    #[test]
    fn an_edit_lowers_only_the_programs_that_rest_on_it() {
        let (frontend, mut memo, mut last) = (Frontend::new(PRELUDE), Memo::default(), Vec::new());
        // Whether the host code and each kernel are lowered anew.
        let mut lowered_after = |[declared, helper, first, host]: [&str; 4]| {
            let text = format!(
                "{declared}\n__device__ int helper() {{ return {helper}; }}
                template <int N> __global__ void first(int* p) {{ {first} }}
                __global__ void second(int* p) {{ *p = helper(); }}
                void run(int* p) {{ first<2><<<1, 1>>>(p); second<<<1, 1>>>(p); {host} }}"
            );
            let main = SourceFile::new(Path::new("/k.cu").into(), text.into());
            let syntax = frontend.unit(
                &Vec::new(),
                &main,
                &PreprocessOptions::new("sm_90".parse().unwrap()),
            );
            let programs = memo.read(&syntax, |unit| {
                let LoweredHost { lowered, instances } = unit.host();
                let mut programs = vec![lowered.program];
                programs.extend(instances.iter().map(|instance| unit.lower(instance).program));
                programs
            });
            let is_new = |program| !last.iter().any(|old| Arc::ptr_eq(old, program));
            let are_new: Vec<bool> = programs.iter().map(is_new).collect();
            last = programs;
            are_new
        };
        assert_eq!(lowered_after(["", "1", "", ""]), [true, true, true]);
        assert_eq!(lowered_after(["", "1", "\n*p = (N", ""]), [false, true, false]);
        assert_eq!(lowered_after(["", "1", "\n*p = N;", ""]), [false, true, false]);
        assert_eq!(lowered_after(["", "2", "\n*p = N;", ""]), [false, false, true]);
        assert_eq!(lowered_after(["", "2", "\n*p = N;", "*p = 0;"]), [true, false, false]);
        assert_eq!(lowered_after(["int n;", "2", "\n*p = N;", "*p = 0;"]), [true, true, true]);
    }
}
