//! Ways of computing that are slow or fragile, found in the terms and events of a run.

mod accumulation;
mod arithmetic;
mod doubles;
mod gemm;
mod guards;
mod magnitudes;
mod narrowing;
mod products;
mod traffic;

pub use accumulation::HalfSum;
pub use arithmetic::SlowMath;
pub use doubles::Promotion;
pub use guards::BoundsGuard;
pub use narrowing::NarrowedSize;
pub(crate) use narrowing::narrowed_sizes;
pub(crate) use products::widened_products;
pub use products::{Overflow, Product, ProductKind};
pub use traffic::{Contention, Reload};

use crate::facts::Place;
use crate::kernel::{Kernel, Run};
use crate::trace::Trace;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patterns {
    /// 32-bit products that are then used as 64-bit numbers.
    pub widened_products: Vec<Product>,
    /// 32-bit products of a run-time stride that offset a global pointer, or are divided.
    pub narrow_offsets: Vec<Product>,
    pub narrowed_sizes: Vec<NarrowedSize>,
    pub half_sums: Vec<HalfSum>,
    pub promotions: Vec<Promotion>,
    pub slow_math: Vec<SlowMath>,
    pub contention: Vec<Contention>,
    pub reloads: Vec<Reload>,
    pub guards: Vec<BoundsGuard>,
    /// The multiplication at the heart of a dense matrix product.
    pub matrix_product: Option<Place>,
}

/// Those of the first run, and of each other at the places that it is the first to reach.
pub(crate) fn gather(kernel: &Kernel, runs: &[Run]) -> Patterns {
    let mut all = of_trace(kernel, &runs[0].trace);
    for Run { trace, fresh, .. } in runs.iter().filter(|run| !run.fresh.is_empty()) {
        let new = of_trace(kernel, trace);
        let is_fresh = |place: &Place| fresh.contains(place);
        add_new(&mut all.widened_products, new.widened_products, |it| &it.widened);
        add_new(&mut all.narrow_offsets, new.narrow_offsets, |it| &it.widened);
        add_new(&mut all.narrowed_sizes, new.narrowed_sizes, |it| &it.place);
        add_new(&mut all.half_sums, new.half_sums, |it| &it.place);
        all.promotions.extend(new.promotions.into_iter().filter(|it| is_fresh(&it.place)));
        all.contention.extend(new.contention.into_iter().filter(|it| is_fresh(&it.place)));
        all.reloads.extend(new.reloads.into_iter().filter(|it| is_fresh(&it.place)));
        all.slow_math
            .extend(new.slow_math.into_iter().filter(|it| it.places().take(1).all(is_fresh)));
    }
    all
}

/// `Run::fresh` holds the places of events, so what comes from terms is told apart by its own place.
fn add_new<T, K: PartialEq>(all: &mut Vec<T>, mut new: Vec<T>, key: impl Fn(&T) -> &K) {
    new.retain(|it| all.iter().all(|known| key(known) != key(it)));
    all.append(&mut new);
}

fn of_trace(kernel: &Kernel, trace: &Trace) -> Patterns {
    Patterns {
        widened_products: widened_products(trace, Some(kernel.launch)),
        narrow_offsets: products::narrow_offsets(trace, kernel.launch),
        narrowed_sizes: narrowed_sizes(kernel.program, trace, Some(kernel.launch)),
        half_sums: accumulation::gather(kernel.program, trace),
        promotions: doubles::gather(kernel, trace),
        slow_math: arithmetic::gather(trace, kernel.program.attributes.is_fast_math),
        contention: traffic::contention(trace),
        reloads: traffic::reloads(kernel, trace),
        guards: guards::gather(kernel, trace),
        matrix_product: gemm::find(kernel, trace),
    }
}
