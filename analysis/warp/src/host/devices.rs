//! What host code asks about its GPU, and on which GPUs the tests of the answers lead to a launch.

use gpulint_hardware::Target;
use gpulint_ir::{HostEffect, Program};
use rustc_hash::FxHashMap;

use super::calls::HostTrace;
use super::choices::Choices;
use super::sources::Sources;
use crate::facts::Place;
use crate::trace::{CallEvent, EventKind, PathId, Trace};
use crate::value::Base;
use crate::value::term::{InputId, Term};

/// What the runtime was asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Property {
    /// A number of multiprocessors, resident threads or devices, on which no limit of a launch depends.
    Count,
    /// How many blocks fit, which is none for a launch that exceeds a limit.
    Occupancy,
    Major,
    Minor,
    SharedPerBlock,
    SharedPerBlockOptIn,
    Other,
}

impl Property {
    fn asked_by(call: &CallEvent) -> Self {
        let name = &call.callee.name;
        if name.contains("Occupancy") {
            return Self::Occupancy;
        }
        if name.ends_with("GetDevice") || name.ends_with("Count") {
            return Self::Count;
        }
        let attribute = call.arguments.get(1).filter(|_| name.ends_with("DeviceGetAttribute"));
        // The values of `cudaDeviceAttr`.
        match attribute.and_then(|attribute| attribute.exact()) {
            Some(8) => Self::SharedPerBlock,
            Some(16 | 39) => Self::Count,
            Some(75) => Self::Major,
            Some(76) => Self::Minor,
            Some(97) => Self::SharedPerBlockOptIn,
            _ => Self::Other,
        }
    }

    fn on(self, target: Target) -> Option<i64> {
        let (capability, limits) = (i64::from(target.compute_capability()?), target.limits());
        match self {
            Self::Major => Some(capability / 10),
            Self::Minor => Some(capability % 10),
            Self::SharedPerBlock => Some(limits.shared_per_block as i64),
            Self::SharedPerBlockOptIn => Some(limits.shared_per_block_opt_in as i64),
            Self::Count | Self::Occupancy | Self::Other => None,
        }
    }
}

/// The inputs that are answers of the runtime. One is named for the variable that a query wrote it to.
pub(super) fn properties(program: &Program, trace: &Trace) -> FxHashMap<InputId, Property> {
    let mut queries: FxHashMap<&str, Vec<(usize, Property)>> = FxHashMap::default();
    for (index, event) in trace.events.iter().enumerate() {
        let EventKind::Call(call) = &event.kind else { continue };
        for argument in
            call.arguments.iter().filter(|_| call.callee.effect == HostEffect::QueryDevice)
        {
            if let Base::Object(id) = argument.base {
                let answers = queries.entry(&program.object(id).name).or_default();
                answers.push((index, Property::asked_by(call)));
            }
        }
    }
    let answers = trace.terms.inputs.iter().enumerate().filter_map(|(number, input)| {
        let asked = queries.get(&*input.name).filter(|_| !input.name.is_empty());
        let last = asked.and_then(|asked| asked.iter().rfind(|(index, _)| *index < input.born));
        let property = match last.map(|&(_, property)| property) {
            // The machine marks only the first of the two sizes that an occupancy query gives.
            Some(Property::Occupancy) => Property::Occupancy,
            _ if !input.is_device_property() => return None,
            property => property.unwrap_or(Property::Other),
        };
        Some((InputId::new(number), property))
    });
    answers.collect()
}

/// The conditions on the way to a launch that test the GPU's limits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LimitTests {
    pub last: Place,
    /// The compute capabilities that surely pass them all.
    pub passed_by: Vec<u32>,
}

pub(super) fn limit_tests(host: &HostTrace, path: PathId) -> Option<LimitTests> {
    let (trace, terms) = (host.trace, &host.trace.terms);
    let bears_on_limits =
        |sources: Sources| sources.includes(Sources::DEVICE_LIMIT) || sources == Sources::OCCUPANCY;
    let tests: Vec<_> = trace
        .conditions(path)
        .filter(|side| bears_on_limits(host.sources(side.condition)))
        .collect();
    let last = trace.place(trace.events[tests.first()?.branch].at);
    let asked: Vec<_> = (tests.iter().flat_map(|side| terms.parts(side.condition)))
        .filter_map(|part| match terms[part] {
            Term::Input(id) => Some((part, *host.properties.get(&id)?)),
            _ => None,
        })
        .collect();
    let passes = |target: &Target| {
        let answers =
            asked.iter().filter_map(|&(term, property)| Some((term, property.on(*target)?)));
        let mut choices = Choices::given(trace, answers);
        tests
            .iter()
            .all(|side| choices.of_term(side.condition).is_some_and(|it| (it != 0) == side.holds))
    };
    let passed_by =
        Target::architectures().filter(passes).filter_map(Target::compute_capability).collect();
    Some(LimitTests { last, passed_by })
}
