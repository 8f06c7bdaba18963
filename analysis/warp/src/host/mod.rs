//! Runs host code to find its launches: which kernel instance, in what shape, with what arguments.
//!
//! The host runs both sides of every branch that it cannot decide, and keeps both results in the
//! value's term. At a launch those choices are enumerated, so one site may give several shapes.

mod alignment;
mod bounds;
mod calls;
mod choices;
mod cut_short;
mod dependents;
mod devices;
mod grids;
mod growth;
mod handed_out;
mod loops;
mod operators;
mod sizing;
mod sources;
mod streams;
mod tensor_maps;
mod unreached;

use crate::Sizing;
use gpulint_ir::{FunctionId, KernelId, Library, Name, Program, SiteId, Type};
use rustc_hash::FxHashSet;

pub use self::alignment::AlignmentTest;
use self::calls::{FunctionAttribute, HostTrace};
pub use self::calls::{OptIn, RuntimeCall};
use self::choices::Choices;
pub use self::dependents::DependentLaunch;
pub use self::devices::LimitTests;
pub use self::grids::Quotient;
pub use self::growth::{LaunchDimension, UncheckedSize};
pub use self::handed_out::ResultLaunch;
pub use self::loops::LaunchLoop;
pub use self::operators::{Operator, OperatorCall, OperatorName, TensorParameter};
use self::sources::Sources;
pub use self::streams::{DefaultStreamCall, ExpectedStream, GivenStream, PageableCopy, SlowCall};
pub use self::tensor_maps::TensorMap;
use crate::facts::{Incomplete, Place};
use crate::launch::{Argument, ArgumentPart, Known};
use crate::machine::run_host;
use crate::patterns::{NarrowedSize, Product, narrowed_sizes, widened_products};
use crate::routine::Routines;
use crate::trace::{CallEvent, Event, EventKind, LaunchEvent, Trace};
use crate::value::store::Cell;
use crate::value::term::Term;
use crate::value::term::{Input, TermId};
use crate::value::{Base, Value};

/// The most calls from other files that one entry is run for.
const MOST_CALLERS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HostFacts {
    /// In the order in which they run, without repeats.
    pub launches: Vec<LaunchFacts>,
    pub outside_calls: Vec<OutsideCall>,
    pub incomplete: Vec<Incomplete>,
    /// The kernels that may have more launches, in code that did not run in full.
    pub cut_short: Vec<KernelId>,
    /// The loops that launch kernels, innermost first.
    pub loops: Vec<LaunchLoop>,
    pub slow_calls: Vec<SlowCall>,
    pub default_stream_calls: Vec<DefaultStreamCall>,
    pub operators: Vec<Operator>,
    pub pageable_copies: Vec<PageableCopy>,
    pub tensor_maps: Vec<TensorMap>,
    /// 32-bit products that are then used as 64-bit numbers.
    pub widened_products: Vec<Product>,
    pub narrowed_sizes: Vec<NarrowedSize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaunchFacts {
    pub place: Place,
    pub kernel: KernelId,
    pub block: [Option<u32>; 3],
    pub grid: [Option<u32>; 3],
    /// From a launch attribute, or ones.
    pub cluster: [Option<u32>; 3],
    pub dependent: Option<DependentLaunch>,
    pub dynamic_shared: Option<u32>,
    pub arguments: Vec<Argument>,
    pub sizing: Sizing,
    /// The positions of the pointer arguments that point into the same buffer as another.
    pub aliased: Vec<usize>,
    /// The expressions between `<<<` and `>>>`; none for other spellings.
    pub configuration_sites: Vec<SiteId>,
    /// Whether the kernel and block are the same however the host's unknown conditions go.
    pub is_definite: bool,
    /// Whether they are one of several that the conditions on the way here leave open. Not every
    /// combination of such choices need be possible.
    pub is_one_of_several: bool,
    /// Whether some of those choices are left out, as their block is unknown or there are too many.
    pub has_unlisted_alternative: bool,
    /// Whether it is under an unknown condition other than an error check, the test of a loop, or a
    /// test of the sizes that its grid comes from.
    pub is_conditional: bool,
    /// Whether a condition on the way here tests a property of the GPU.
    pub tests_device: bool,
    /// Those of them that bear on the limits of a launch.
    pub limit_tests: Option<LimitTests>,
    /// Where that is not known, what it is under the choices that make it least.
    pub least_dynamic_shared: Option<u32>,
    pub alignment_test: Option<AlignmentTest>,
    /// The dynamic shared memory that the kernel asks for.
    pub shared_opt_in: OptIn,
    /// Whether it asks for clusters above the portable size.
    pub cluster_opt_in: OptIn,
    /// Whether an error check follows.
    pub is_checked: bool,
    /// The stream that it belongs on, where it uses the default one.
    pub ignored_stream: Option<ExpectedStream>,
    /// The axes of the grid that are a quotient, rounded down, of one of the arguments.
    pub quotients: Vec<Quotient>,
    /// The dimensions with a low limit whose size is a run-time value that nothing checks.
    pub unchecked: Vec<UncheckedSize>,
}

/// A call, with some known argument, to a function that this program does not define.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OutsideCall {
    pub name: Name,
    /// For a struct or the address of one, the parts are its fields.
    pub arguments: Vec<Argument>,
    /// How the caller launches the kernel that the call returns.
    pub launch: Option<ResultLaunch>,
    /// Set where a PyTorch operator makes the call.
    pub operator: Option<OperatorCall>,
}

/// Runs every entry of `program`. An entry that `callers` name runs with their arguments, which may be
/// the `outside_calls` of other files; the others run with unknown ones.
pub fn evaluate_host(program: &Program, callers: &[OutsideCall]) -> HostFacts {
    let routines = Routines::new(program);
    let mut cut = Vec::new();
    let entries = entries(program, callers, &mut cut);
    let runs: Vec<_> = entries
        .iter()
        .map(|&(entry, call)| (entry, call.map_or(&[][..], |call| &call.arguments)))
        .collect();
    let mut trace = run_host(&routines, &runs, &FxHashSet::default());
    trace.cut_short.splice(..0, cut);
    let handed_out = handed_out::launches(program, &trace, &entries);
    let mut facts = facts_of(program, trace, &entries);
    facts.launches.extend(handed_out);
    unreached::add_launches(&routines, &mut facts);
    facts
}

fn facts_of(
    program: &Program,
    mut trace: Trace,
    entries: &[(FunctionId, Option<&OutsideCall>)],
) -> HostFacts {
    let cut = std::mem::take(&mut trace.cut_short);
    let incomplete = std::mem::take(&mut trace.incomplete);
    let host = HostTrace::new(program, &trace, entries);
    let mut facts = HostFacts {
        incomplete,
        loops: loops::gather(&host),
        slow_calls: streams::slow_calls(&host),
        default_stream_calls: streams::default_stream_calls(&host),
        operators: operators::gather(&host),
        pageable_copies: streams::pageable_copies(&host),
        tensor_maps: tensor_maps::gather(&host),
        widened_products: widened_products(&trace, None),
        narrowed_sizes: narrowed_sizes(program, &trace, None),
        ..HostFacts::default()
    };
    let (mut seen_launches, mut seen_calls) = (FxHashSet::default(), FxHashSet::default());
    for &(index, launch) in &host.launches {
        let (found, is_all) = launches(&host, index, launch);
        if !is_all {
            facts.cut_short.extend(found.iter().map(|each| each.kernel));
        }
        facts.launches.extend(found.into_iter().filter(|each| seen_launches.insert(each.clone())));
    }
    facts.cut_short.extend(cut_short::kernels_named_from(program, cut));
    let launched = handed_out::by_call(&host);
    for (index, event) in trace.events.iter().enumerate() {
        if let EventKind::Call(call) = &event.kind {
            facts.outside_calls.extend(
                outside_call(
                    &trace,
                    event,
                    call,
                    launched.get(&index).copied(),
                    operators::call(&host, index, call),
                )
                .filter(|each| seen_calls.insert(each.clone())),
            );
        }
    }
    facts
}

/// An entry that has too many callers is added to `cut_short`.
fn entries<'c>(
    program: &Program,
    callers: &'c [OutsideCall],
    cut_short: &mut Vec<FunctionId>,
) -> Vec<(FunctionId, Option<&'c OutsideCall>)> {
    let mut entries = Vec::new();
    for &entry in &program.entries {
        let function = program.function(entry);
        let calls = callers.iter().filter(|call| {
            call.name == function.name && call.arguments.len() == function.parameters.len()
        });
        cut_short.extend(calls.clone().nth(MOST_CALLERS).map(|_| entry));
        let before = entries.len();
        entries.extend(calls.take(MOST_CALLERS).map(|call| (entry, Some(call))));
        if entries.len() == before {
            entries.push((entry, None));
        }
    }
    entries
}

/// The launches that one event may be, and whether they are all.
fn launches(host: &HostTrace, index: usize, launch: &LaunchEvent) -> (Vec<LaunchFacts>, bool) {
    let (trace, event) = (host.trace, &host.trace.events[index]);
    let [x, y, z] = launch.block;
    let is_of_grid = |input: &Input| {
        let mut sizes = launch.grid.iter().flat_map(|size| trace.terms.inputs_of(size.term));
        !input.is_device_property() && sizes.any(|size| std::ptr::eq(size, input))
    };
    let is_conditional = host.conditions_since(event, 0).any(|side| {
        let mut inputs = trace.terms.inputs_of(side.condition).peekable();
        inputs.peek().is_none() || !inputs.all(is_of_grid)
    });
    let tests_device = trace
        .conditions(event.path)
        .any(|side| host.sources(side.condition).includes(Sources::DEVICE_PROPERTY));
    let mut choices = Choices::on_path(trace, event.path);
    let is_one_of_several = !choices.settles(&[launch.kernel, x, y, z]);
    let has_exact_block = launch.block.iter().all(|size| size.origin.is_exact());
    let common = LaunchFacts {
        place: trace.place(event.at),
        configuration_sites: launch.configuration_sites.clone(),
        is_definite: has_exact_block && launch.kernel.origin.is_exact(),
        is_one_of_several,
        is_conditional,
        tests_device,
        limit_tests: devices::limit_tests(host, event.path),
        alignment_test: alignment::describe(host, index, launch),
        is_checked: launch.configuration_sites.is_empty() || host.is_checked_after(index),
        ignored_stream: streams::ignored_stream(host, index, &launch.stream),
        unchecked: growth::unchecked(host, index, launch),
        dependent: dependents::describe(host, index, launch),
        aliased: aliased(&launch.arguments),
        ..LaunchFacts::default()
    };
    let describe = |choices: &mut Choices| {
        let Base::Kernel(kernel) = choices.address(&launch.kernel)?.0 else { return None };
        // A global that is still zero is one that another file was to set.
        let mut size = |value: &Value| {
            let is_unset = |number: &i64| *number == 0 && value.origin.remembered;
            choices.number(value).filter(|number| !is_unset(number)).map(|number| number as u32)
        };
        let [mut block, mut grid, cluster] = [&launch.block, &launch.grid, &launch.cluster]
            .map(|sizes| sizes.each_ref().map(&mut size));
        if let Some(fixed) = host.program.kernels.get(kernel.index()).and_then(|it| it.block_size) {
            block = fixed.block.map(Some);
            let unit = fixed.cluster.unwrap_or([1; 3]);
            grid = std::array::from_fn(|axis| grid[axis]?.checked_mul(unit[axis]));
        }
        let mut unknowns = Vec::new();
        let dynamic_shared = size(&launch.shared_bytes);
        // Where the block is a choice too, there are too many ways to combine the two.
        let least = (dynamic_shared.is_none() && has_exact_block)
            .then(|| choices.least(&launch.shared_bytes));
        // The flag that chooses an instance with no wait may well leave out the attribute too.
        let flag = choices.number(&launch.is_dependent);
        let is_dependent = flag.map_or(launch.kernel.origin.is_exact(), |flag| flag != 0);
        Some(LaunchFacts {
            kernel,
            shared_opt_in: host.opt_in(kernel, FunctionAttribute::MaxDynamicShared),
            cluster_opt_in: host.opt_in(kernel, FunctionAttribute::NonPortableClusters),
            quotients: grids::quotients(host, launch, kernel),
            block,
            grid,
            cluster,
            dynamic_shared,
            least_dynamic_shared: least.flatten().map(|bytes| bytes as u32),
            dependent: common.dependent.clone().filter(|_| is_dependent),
            sizing: sizing::describe(host, launch, kernel, choices),
            arguments: launch
                .arguments
                .iter()
                .map(|cells| argument(trace, choices, cells, &mut unknowns))
                .collect(),
            ..common.clone()
        })
    };
    let (mut all, is_all) = choices.enumerate(&[launch.kernel, x, y, z], describe);
    let alternatives = all.len();
    all.retain(|launch| launch.is_definite || !launch.block.contains(&Some(0)));
    // Where some choices give a kernel a whole shape, those that leave it open add nothing.
    let is_whole = |launch: &LaunchFacts| launch.block.iter().all(Option::is_some);
    let shaped: Vec<KernelId> =
        all.iter().filter(|launch| is_whole(launch)).map(|launch| launch.kernel).collect();
    all.retain(|launch| is_whole(launch) || !shaped.contains(&launch.kernel));
    let has_unlisted_alternative = !is_all || all.len() < alternatives;
    all.iter_mut().for_each(|launch| launch.has_unlisted_alternative = has_unlisted_alternative);
    (all, is_all)
}

/// What a pointer argument points into. Pointers of unknown descent are told apart by how they were computed.
fn buffer_of(cells: &[Cell]) -> Option<(Base, TermId)> {
    match *cells {
        [Cell { ty: Type::Pointer, value, .. }] if value.exact().is_none() => match value.base {
            Base::None | Base::Loaded => Some((Base::None, value.term)),
            base => Some((base, TermId::UNDEFINED)),
        },
        _ => None,
    }
}

fn aliased(arguments: &[Vec<Cell>]) -> Vec<usize> {
    let buffers: Vec<_> = arguments.iter().map(|cells| buffer_of(cells)).collect();
    let is_shared =
        |own: &Option<_>| own.is_some() && buffers.iter().filter(|it| *it == own).count() > 1;
    (0..buffers.len()).filter(|&position| is_shared(&buffers[position])).collect()
}

/// `unknowns` numbers the unknown integers of one call, so that equal ones are known to be equal.
fn argument(
    trace: &Trace,
    choices: &mut Choices,
    cells: &[Cell],
    unknowns: &mut Vec<TermId>,
) -> Argument {
    let mut known = |cell: &Cell| {
        if cell.ty.is_float() {
            return cell.value.exact_float().map(|number| Known::Float(number.to_bits()));
        }
        if let Some(number) = choices.number(&cell.value) {
            return Some(Known::Int(number));
        }
        if cell.ty == Type::Pointer {
            let (Base::Input(id), offset) = choices.address(&cell.value)? else { return None };
            let input = trace.terms.input(id);
            let bytes = input.bytes.and_then(|bytes| u64::try_from(choices.of_term(bytes)?).ok());
            return input.is_allocation().then_some(Known::Allocation { offset, bytes });
        }
        let term = trace.terms.unconverted(cell.value.term);
        let number = unknowns.iter().position(|&other| other == term).unwrap_or_else(|| {
            unknowns.push(term);
            unknowns.len() - 1
        });
        let mut bounds = bounds::on_path(trace, choices.path, term);
        if let Term::Convert { source: Type::I32, to: Type::I64, .. } = trace.terms[cell.value.term]
        {
            bounds.most = bounds.most.min(u32::MAX.into());
        }
        Some(Known::Same(number as u32, bounds))
    };
    Argument {
        parts: cells
            .iter()
            .filter_map(|cell| {
                Some(ArgumentPart { offset: cell.offset as u64, ty: cell.ty, value: known(cell)? })
            })
            .collect(),
    }
}

fn outside_call(
    trace: &Trace,
    event: &Event,
    call: &CallEvent,
    launch: Option<ResultLaunch>,
    operator: Option<OperatorCall>,
) -> Option<OutsideCall> {
    if call.callee.name.is_empty() || call.callee.library != Library::Other {
        return None;
    }
    let mut choices = Choices::on_path(trace, event.path);
    let mut unknowns = Vec::new();
    let describe = |(&value, pointee): (&Value, &Vec<Cell>)| {
        // A zero may be a null pointer, and as an integer it would read as a field behind an address.
        let is_pointer = value.base != Base::None || value.exact() == Some(0) && !value.is_float;
        let ty = match () {
            () if is_pointer => Type::Pointer,
            () if value.is_float => Type::F64,
            () => Type::I64,
        };
        // A struct that starts with a pointer would read as that pointer, so that field is left out.
        let fields = &pointee[pointee.iter().take_while(|cell| cell.ty == Type::Pointer).count()..];
        let scalar = [Cell { offset: 0, ty, value }];
        argument(
            trace,
            &mut choices,
            if pointee.is_empty() { &scalar } else { fields },
            &mut unknowns,
        )
    };
    let arguments: Vec<Argument> =
        call.arguments.iter().zip(&call.pointees).map(describe).collect();
    let is_informative = arguments
        .iter()
        .flat_map(|argument| &argument.parts)
        .any(|part| !matches!(part.value, Known::Same(..)));
    (is_informative || launch.is_some() || operator.is_some()).then(|| OutsideCall {
        name: call.callee.name.clone(),
        arguments,
        launch,
        operator,
    })
}
