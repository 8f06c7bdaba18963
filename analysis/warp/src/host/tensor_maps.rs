//! The tensor maps that host code encodes, with the arguments that are exact.

use gpulint_ir::HostEffect;

use super::calls::HostTrace;
use crate::facts::Place;
use crate::value::{Base, Value};

/// One call of `cuTensorMapEncodeTiled`.
#[derive(Clone, Debug, PartialEq)]
pub struct TensorMap {
    pub place: Place,
    /// `None` also for the packed types.
    pub element_bytes: Option<u64>,
    pub rank: Option<u64>,
    /// The bytes from the start of an allocation.
    pub offset: Option<i64>,
    /// For each axis. The strides start with the second.
    pub sizes: Vec<Option<u64>>,
    pub strides: Vec<Option<u64>>,
    pub lengths: Vec<Option<u64>>,
    pub steps: Vec<Option<u64>>,
    pub interleave: Option<u64>,
    pub swizzle: Option<u64>,
}

const MOST_AXES: u64 = 5;

pub(super) fn gather(host: &HostTrace) -> Vec<TensorMap> {
    let mut maps = Vec::new();
    for &(index, effect, call) in &host.runtime_calls {
        let (HostEffect::EncodeTensorMap, [element_bytes, rank, data, .., interleave, swizzle]) =
            (effect, &call.arguments[..])
        else {
            continue;
        };
        let exact = |value: &Value| value.exact().map(|number| number as u64);
        let axes = exact(rank).unwrap_or(1).min(MOST_AXES);
        let array = |argument: usize, bytes: u64, length: u64| {
            let element = |axis: u64| {
                let cell = call
                    .pointees
                    .get(argument)?
                    .iter()
                    .find(|cell| cell.offset as u64 == axis * bytes)?;
                exact(&cell.value).filter(|_| u64::from(cell.ty.bytes()) == bytes)
            };
            (0..length).map(element).collect()
        };
        let is_allocation =
            matches!(data.base, Base::Input(id) if host.trace.terms.input(id).is_allocation());
        let map = TensorMap {
            place: host.trace.place(host.trace.events[index].at),
            element_bytes: exact(element_bytes).filter(|&bytes| bytes > 0),
            rank: exact(rank),
            offset: data.lanes.uniform().filter(|_| is_allocation && data.origin.is_exact()),
            sizes: array(3, 8, axes),
            strides: array(4, 8, axes.saturating_sub(1)),
            lengths: array(5, 4, axes),
            steps: array(6, 4, axes),
            interleave: exact(interleave),
            swizzle: exact(swizzle),
        };
        if !maps.contains(&map) {
            maps.push(map);
        }
    }
    maps
}
