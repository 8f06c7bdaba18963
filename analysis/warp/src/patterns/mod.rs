//! Ways of computing that are slow or fragile, found in the terms and events of a run.

mod arithmetic;
mod doubles;
mod gemm;
mod guards;
mod products;
mod traffic;

pub use arithmetic::SlowMath;
pub use doubles::Promotion;
pub use guards::BoundsGuard;
pub(crate) use products::widened_products;
pub use products::{Overflow, Product};
pub use traffic::{Contention, Reload};

use crate::facts::Place;
use crate::kernel::{Kernel, Run};
use crate::trace::Trace;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patterns {
    /// 32-bit products that are then used as 64-bit numbers.
    pub widened_products: Vec<Product>,
    /// 32-bit products of a run-time stride that offset a global pointer.
    pub narrow_offsets: Vec<Product>,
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
        all.widened_products
            .extend(new.widened_products.into_iter().filter(|it| is_fresh(&it.place)));
        all.narrow_offsets.extend(new.narrow_offsets.into_iter().filter(|it| is_fresh(&it.place)));
        all.promotions.extend(new.promotions.into_iter().filter(|it| is_fresh(&it.place)));
        all.contention.extend(new.contention.into_iter().filter(|it| is_fresh(&it.place)));
        all.reloads.extend(new.reloads.into_iter().filter(|it| is_fresh(&it.place)));
        all.slow_math
            .extend(new.slow_math.into_iter().filter(|it| it.places().take(1).all(is_fresh)));
    }
    all
}

fn of_trace(kernel: &Kernel, trace: &Trace) -> Patterns {
    Patterns {
        widened_products: widened_products(trace, Some(kernel.launch)),
        narrow_offsets: products::narrow_offsets(trace, kernel.launch),
        promotions: doubles::gather(kernel, trace),
        slow_math: arithmetic::gather(trace, kernel.program.attributes.is_fast_math),
        contention: traffic::contention(trace),
        reloads: traffic::reloads(kernel, trace),
        guards: guards::gather(kernel, trace),
        matrix_product: gemm::find(kernel, trace),
    }
}
