//! Where running a kernel differs from running host code.
//!
//! The device gives every unknown a stand-in number, so that addresses can be priced. The host keeps
//! unknowns as terms, and both results of an unknown branch, so that launches can be enumerated.

use gpulint_ir::{
    BlockId, Call, External, FunctionId, LaunchOp, ObjectId, Operand, Register, Special, Type,
};

use super::control::Activation;
use super::policy::Progress;
use super::{Machine, StandIns, State};
use crate::value::lanes::Lanes;
use crate::value::store::{Contents, Rest};
use crate::value::term::Term;
use crate::value::{Base, Origin, Uniformity, Value};

/// Each function takes the machine whose side this is.
pub(super) trait Side: Sized {
    /// Whether a run records what costs are made of: every block, request and live value.
    const MEASURES: bool;
    /// Whether an unknown has numbers that may decide a branch, an offset or a formula.
    const HAS_STAND_INS: bool;
    /// Whether the contents of all memory are followed, and not only those of local variables.
    const FOLLOWS_ALL_MEMORY: bool;
    /// The origin of a choice of which nothing is known, but on which all threads agree.
    const UNDECIDED: Origin;

    // Unknown values.

    fn stand_ins(&self) -> StandIns;
    /// The number that this run is to use for the unknown of a name.
    fn pinned(&self, name: &str) -> Option<i64>;
    fn special(machine: &mut Machine<'_, Self>, which: Special) -> Value;
    /// Data that is equal for the threads that have equal keys.
    fn data(
        machine: &mut Machine<'_, Self>,
        ty: Type,
        uniformity: Uniformity,
        key: Lanes,
        term: Term,
    ) -> Value;
    /// The numbers and the origin of a result that is not computed.
    fn uncomputed(machine: &mut Machine<'_, Self>, ty: Type, uniformity: Uniformity) -> Value;
    /// What stands for a value that changed in trips that did not run. If it `is_lost`, their number
    /// is not known either.
    fn after_skipped_trips(
        machine: &mut Machine<'_, Self>,
        value: Value,
        ty: Type,
        is_lost: bool,
    ) -> Value;
    /// `condition ? then : otherwise`, for two defined values that differ.
    fn select(
        machine: &mut Machine<'_, Self>,
        condition: Value,
        then: Value,
        otherwise: Value,
    ) -> Value;
    fn note_assignment<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &Activation<'a>,
        to: Register,
    );

    // Control.

    /// The operand to test at the end of a block, which as a rule is the one that stands there.
    fn condition(&self, function: FunctionId, block: BlockId, own: Operand) -> Operand;
    /// Whether all threads run both sides of a branch whose condition is not exact.
    fn forks(machine: &Machine<'_, Self>, condition: &Value, leaves_loop: bool) -> bool;
    /// Whether to stop running the trips of a loop, be it to skip the rest or to leave it.
    fn has_run_enough(progress: &Progress) -> bool;
    /// Records that the trips of a loop after those since `first_event` are not followed.
    fn leave_trips_out(machine: &mut Machine<'_, Self>, function: FunctionId, first_event: usize);

    // Calls.

    fn enter_function<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &mut Activation<'a>,
        state: &mut State,
    );
    /// A call has returned after this many instructions.
    fn leave_function(&mut self, function: FunctionId, steps: usize);
    /// Whether a call would take too long for a run that is short of steps.
    fn is_slow(&self, function: FunctionId) -> bool;
    /// Calls one of `targets`, of which `refused` has a body that cannot be entered now.
    fn call_unfollowed<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &mut Activation<'a>,
        call: &Call,
        targets: &[FunctionId],
        refused: FunctionId,
        state: &mut State,
    );
    fn call_external<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &mut Activation<'a>,
        call: &Call,
        callee: External,
        state: &mut State,
    );
    fn launch<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &Activation<'a>,
        launch: &LaunchOp,
        state: &mut State,
    );

    // Memory.

    /// Reads a place that nothing has written, in memory whose other bytes are `rest`.
    fn load_unwritten(
        machine: &mut Machine<'_, Self>,
        base: Base,
        offset: i64,
        ty: Type,
        rest: Rest,
        state: &mut State,
    ) -> Value;
    /// Reads at an offset that differs between threads, or is unknown.
    fn gather(
        machine: &mut Machine<'_, Self>,
        contents: &Contents,
        address: Value,
        ty: Type,
    ) -> Value;
    /// A local object ends, as its function returns.
    fn end_local(machine: &mut Machine<'_, Self>, state: &State, object: ObjectId);
    /// Whether `wmma` tiles move as they do from sm_75 on.
    fn models_fragments(&self) -> bool;
}
