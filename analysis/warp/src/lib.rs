//! The evaluator: IR in, facts out.
//!
//! It runs the code instead of matching patterns in it. [`evaluate`] runs one block of a kernel with a
//! concrete number in every thread, and prices each memory request with the hardware model.
//! [`evaluate_host`] runs host code with one thread, to find the launches.
//!
//! | Module | Job |
//! |---|---|
//! | `routine` | prepares functions: block order, loops, liveness |
//! | `value` | numbers for each thread, their origin, symbolic terms, the store |
//! | `machine` | runs instructions and writes a `trace` |
//! | `kernel`, `host` | turn traces into facts |
//! | `patterns` | finds slow or fragile ways of computing in a kernel's terms |
//! | `workload` | totals a block's instructions, traffic and waits, for the timing model |
//! | `hazards` | finds races and other mistakes in a kernel's traces |

mod facts;
mod hazards;
mod host;
mod kernel;
mod launch;
mod machine;
mod patterns;
mod routine;
mod trace;
mod value;
mod window;
mod workload;

pub use facts::*;
pub use hazards::*;
pub use host::*;
pub use kernel::{
    Line, PaddedArray, Ramp, RegisterFeatures, RegisterModel, assume_block, describe_trace,
    evaluate, keeps_elements,
};
pub use launch::*;
pub use patterns::*;
pub use workload::*;
