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
pub use products::{Overflow, Product};
pub(crate) use products::widened_products;
pub use traffic::{Contention, Reload};

use crate::facts::Place;
use crate::kernel::Kernel;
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

pub(crate) fn gather(kernel: &Kernel, trace: &Trace) -> Patterns {
    Patterns {
        widened_products: widened_products(trace, Some(kernel.launch)),
        narrow_offsets: products::narrow_offsets(trace, kernel.launch),
        promotions: doubles::gather(kernel, trace),
        slow_math: arithmetic::gather(trace),
        contention: traffic::contention(trace),
        reloads: traffic::reloads(kernel, trace),
        guards: guards::gather(kernel, trace),
        matrix_product: gemm::find(kernel, trace),
    }
}
