//! Lowers the statements of one function body or `asm` string.
//!
//! Integer instructions are expressed exactly in IR operations, because any of them may feed an
//! address or a branch. Floating-point and packed ones only need their data flow, and become
//! `Op::Compute`. Each lowering returns `None` for a form that it does not know, and the
//! instruction is then `Op::Unsupported`.

mod arithmetic;
mod bits;
mod call;
mod compare;
mod control;
mod convert;
mod memory;
mod names;
mod special;
mod synchronise;
mod units;
mod values;
mod warp;

use gpulint_ir::{
    ComputeClass, FunctionBuilder, Intrinsic, Name, Note, Op, Operand, Register, SiteId,
    Terminator, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use self::call::signature;
use self::names::Scope;
use crate::parse::{Expression, Instruction, Routine, Statement};
use crate::unit::Unit;
use crate::{UnknownInstruction, requirements};

/// What the lowering of a function learns for the passes after it.
#[derive(Debug, Default)]
pub(crate) struct Observations {
    /// The registers that `cvta` converts, which are surely addresses.
    pub converted_addresses: Vec<Register>,
    pub field_reads: Vec<FieldRead>,
    /// With their results.
    pub unknown: Vec<(UnknownInstruction, Vec<Register>)>,
}

/// A load from a fixed place in a struct parameter.
#[derive(Debug)]
pub(crate) struct FieldRead {
    pub parameter: Register,
    pub offset: u64,
    pub ty: Type,
    pub to: Register,
}

pub(crate) struct Body<'a, 'b> {
    builder: &'b mut FunctionBuilder,
    /// `None` for inline assembly, which has no module around it.
    unit: Option<&'b mut Unit<'a>>,
    /// Never empty.
    scopes: Vec<Scope<'a>>,
    /// How many instructions write each name.
    writes: FxHashMap<&'a str, u32>,
    /// The registers whose only write is of a constant. nvcc passes many immediates this way.
    constants: FxHashMap<Register, i64>,
    /// The first register that the current instruction made for its own use.
    first_temporary: usize,
    /// The condition code of `add.cc`.
    carry: Option<Register>,
    /// What `ret` returns.
    result: Option<Operand>,
    /// Whether sites come from `.loc`, or are the lines of the PTX.
    has_locations: bool,
    notes: FxHashSet<(SiteId, Note)>,
    /// Whether to leave out the targets that each instruction needs.
    pub omits_requirements: bool,
    pub observations: Observations,
}

impl<'a, 'b> Body<'a, 'b> {
    pub fn new(builder: &'b mut FunctionBuilder, unit: Option<&'b mut Unit<'a>>) -> Self {
        Self {
            builder,
            unit,
            scopes: vec![Scope::default()],
            writes: FxHashMap::default(),
            constants: FxHashMap::default(),
            first_temporary: 0,
            carry: None,
            result: None,
            has_locations: false,
            notes: FxHashSet::default(),
            omits_requirements: false,
            observations: Observations::default(),
        }
    }

    pub fn lower_routine(
        &mut self,
        routine: &Routine<'a>,
        statements: &[Statement<'a>],
        has_locations: bool,
    ) {
        self.has_locations = has_locations;
        self.bind_parameters(routine);
        self.lower_statements(statements);
        if routine.is_truncated {
            self.unsupported("", routine.line, Vec::new(), Vec::new());
        }
        let last = self.builder.current_block();
        self.builder.terminate(Terminator::Return(self.result), last);
    }

    pub fn lower_statements(&mut self, statements: &[Statement<'a>]) {
        let mut labels = self.survey(statements).into_iter();
        self.declare_labels(labels.next().unwrap_or_default());
        for statement in statements {
            match statement {
                Statement::Open => {
                    self.scopes.push(Scope::default());
                    self.declare_labels(labels.next().unwrap_or_default());
                }
                Statement::Close => drop(self.scopes.pop()),
                Statement::Label(name) => self.enter_label(name),
                Statement::Targets(name, labels) => self.declare_targets(name, labels),
                Statement::Declaration(variables) => {
                    variables.iter().for_each(|variable| self.declare(variable));
                }
                // Line 0 is code of no particular line, which tools count with what comes before it.
                Statement::Location { at, inlined_at } => {
                    if let Some(unit) = self.unit.as_mut().filter(|_| at.line > 0) {
                        self.builder.site = unit.sites.source(*at, *inlined_at);
                    }
                }
                Statement::Instruction(instruction) => {
                    self.enter_line(instruction.line);
                    self.guarded(instruction);
                }
                Statement::Malformed(line) => {
                    self.enter_line(*line);
                    let outputs = self.scopes[0].outputs.clone();
                    self.unsupported("", *line, outputs, Vec::new());
                }
            }
        }
    }

    /// Counts the writes of each name, and returns the labels of each scope in the order of opening.
    fn survey(&mut self, statements: &[Statement<'a>]) -> Vec<Vec<&'a str>> {
        let (mut labels, mut open) = (vec![Vec::new()], Vec::new());
        for statement in statements {
            match statement {
                Statement::Open => {
                    open.push(labels.len());
                    labels.push(Vec::new());
                }
                Statement::Close => drop(open.pop()),
                Statement::Label(name) => labels[open.last().copied().unwrap_or(0)].push(*name),
                Statement::Instruction(instruction) => {
                    for name in results(instruction).iter().filter_map(|leaf| leaf.name()) {
                        *self.writes.entry(name).or_default() += 1;
                    }
                }
                _ => {}
            }
        }
        labels
    }

    fn enter_line(&mut self, line: u32) {
        if let Some(unit) = &mut self.unit {
            if !self.has_locations {
                self.builder.site = unit.sites.own_line(line);
            }
            unit.sites.record(self.builder.site, line);
        }
    }

    /// Lowers an instruction, but for its guard.
    fn instruction(&mut self, instruction: &Instruction<'a>) {
        let last_value = instruction.operands.last().and_then(|operand| self.constant(operand));
        if let Some(availability) = requirements::availability(instruction, last_value) {
            self.note(Note::Requires { what: instruction.spelling.into(), availability });
        }
        requirements::features(instruction).for_each(|feature| self.note(Note::Feature(feature)));
        self.first_temporary = self.builder.function.registers.len();
        if self.dispatch(instruction).is_none() {
            let (to, inputs) = self.data_flow(instruction);
            self.unsupported(instruction.spelling, instruction.line, to, inputs);
        }
    }

    fn dispatch(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        match instruction.opcode {
            "add" | "sub" | "addc" | "subc" | "mul" | "mad" | "madc" | "mul24" | "mad24"
            | "div" | "rem" | "min" | "max" | "abs" | "neg" | "sad" => self.arithmetic(instruction),
            "and" | "or" | "xor" | "not" | "cnot" | "shl" | "shr" | "shf" | "popc" | "clz"
            | "brev" | "bfind" | "bfe" | "bfi" | "bmsk" | "szext" | "lop3" | "prmt" => {
                self.bitwise(instruction)
            }
            "setp" | "set" => self.comparison(instruction),
            "selp" | "slct" => self.selection(instruction),
            "mov" => self.movement(instruction),
            "cvt" => self.conversion(instruction),
            "cvta" => self.address_conversion(instruction),
            "st" | "red" if instruction.has_any(&["async", "bulk"]) => {
                self.remote_store(instruction)
            }
            "ld" | "ldu" => self.load(instruction),
            "st" => self.store(instruction),
            "atom" | "red" => self.atomic(instruction),
            "cp" => self.async_copy(instruction),
            "ldmatrix" | "stmatrix" => self.matrix(instruction),
            "wmma" if instruction.has_any(&["load", "store"]) => self.fragment(instruction),
            "shfl" => self.shuffle(instruction),
            "vote" | "redux" | "match" | "activemask" => self.collective(instruction),
            "elect" => self.election(instruction),
            "bar" | "barrier" => self.barrier(instruction),
            "membar" | "fence" => self.fence(instruction),
            "mbarrier" => self.memory_barrier(instruction),
            "wgmma" => self.group_product(instruction),
            "tcgen05" => self.tensor_memory(instruction),
            "clusterlaunchcontrol" => self.launch_control(instruction),
            "mapa" => self.map_address(instruction),
            "setmaxnreg" => self.set_registers(instruction),
            "griddepcontrol" if instruction.has("wait") => {
                self.emit_async(gpulint_ir::Async::WaitForGrid)
            }
            "bra" => self.jump(instruction),
            "brx" => self.indexed_jump(instruction),
            "call" => self.call(instruction),
            "ret" => self.leave(Terminator::Return(self.result)),
            "exit" | "trap" => self.leave(Terminator::Exit),
            "mma" | "wmma" | "movmatrix" => self.compute(instruction, ComputeClass::TensorCore),
            "fma" | "rcp" | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh"
            | "copysign" | "testp" | "dp4a" | "dp2a" | "fns" | "isspacep" | "istypep"
            | "createpolicy" | "txq" | "suq" => self.compute(instruction, ComputeClass::Simple),
            "tex" | "tld4" | "suld" | "sust" | "sured" | "multimem" => {
                self.stub(instruction, ComputeClass::Opaque)
            }
            "getctarank" | "alloca" | "stacksave" => {
                self.compute(instruction, ComputeClass::Opaque)
            }
            "prefetch" | "prefetchu" | "applypriority" | "discard" | "nanosleep" | "pmevent"
            | "brkpt" | "griddepcontrol" | "tensormap" | "stackrestore" => Some(()),
            opcode if is_video(opcode) => self.compute(instruction, ComputeClass::Simple),
            _ => None,
        }
    }

    /// Lowers an instruction whose values are not modelled.
    fn compute(&mut self, instruction: &Instruction<'a>, class: ComputeClass) -> Option<()> {
        let (to, inputs) = self.data_flow(instruction);
        let intrinsic = match instruction.opcode {
            "fma" | "mad" => Intrinsic::MultiplyAdd,
            "mul" => Intrinsic::Multiply,
            "dp4a" | "dp2a" => Intrinsic::DotProduct,
            "rcp" | "div" if !instruction.has("approx") => Intrinsic::Divide,
            "sqrt" if !instruction.has("approx") => Intrinsic::Sqrt,
            "rcp" | "div" | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => {
                Intrinsic::Approximate
            }
            _ if class == ComputeClass::TensorCore => {
                products_per_thread(instruction).map(Intrinsic::MatrixProduct).unwrap_or_default()
            }
            _ => Intrinsic::Other,
        };
        self.emit(Op::Compute { to, name: instruction.spelling.into(), intrinsic, class, inputs })
    }

    /// What an instruction writes and reads, judging only by the shape of its operands.
    fn data_flow(&mut self, instruction: &Instruction<'a>) -> (Vec<Register>, Vec<Operand>) {
        let results = results(instruction);
        let sources = &instruction.operands[usize::from(!results.is_empty())..];
        let mut inputs = Vec::new();
        for source in sources {
            source.for_each_leaf(&mut |leaf| inputs.push(self.leaf(leaf)));
        }
        (results.into_iter().filter_map(|result| self.register(result)).collect(), inputs)
    }

    fn unsupported(&mut self, opcode: &str, line: u32, to: Vec<Register>, inputs: Vec<Operand>) {
        let reason: Name = match opcode {
            "" => "PTX that is malformed or cut short".into(),
            _ => format!("the PTX instruction `{opcode}`").into(),
        };
        let instruction =
            UnknownInstruction { opcode: opcode.into(), line, feeds_address_or_branch: false };
        self.observations.unknown.push((instruction, to.clone()));
        self.builder.emit(Op::Unsupported { to, inputs, reason });
    }

    /// Emits a note, once for each site.
    fn note(&mut self, note: Note) {
        let is_omitted = self.omits_requirements && matches!(note, Note::Requires { .. });
        if !is_omitted && self.notes.insert((self.builder.site, note.clone())) {
            self.builder.emit(Op::Note(note));
        }
    }

    /// Emits the last operation of a lowering, which has then succeeded.
    fn emit(&mut self, op: Op) -> Option<()> {
        self.builder.emit(op);
        Some(())
    }
}

/// The names in the first operand, which is the result unless it is an address.
fn results<'e, 'a>(instruction: &'e Instruction<'a>) -> SmallVec<[&'e Expression<'a>; 4]> {
    let mut leaves = SmallVec::new();
    match instruction.operands.first() {
        None | Some(Expression::Address(_)) => {}
        Some(first) => first.for_each_leaf(&mut |leaf| leaves.push(leaf)),
    }
    leaves
}

/// The instructions on the bytes or halves of a word, such as `vsub4`.
fn is_video(opcode: &str) -> bool {
    let operation = opcode.trim_end_matches(['2', '4']);
    ["vadd", "vsub", "vabsdiff", "vmin", "vmax", "vavrg", "vset", "vshl", "vshr", "vmad"]
        .contains(&operation)
}

/// The m, n and k of a matrix instruction.
fn matrix_shape(instruction: &Instruction<'_>) -> Option<[u32; 3]> {
    instruction.find(|modifier| {
        let (m, rest) = modifier.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        let [m, n, k] = [m, n, k].map(|size| size.parse::<u16>().ok().map(u32::from));
        Some([m?, n?, k?])
    })
}

/// The size of an `mma`, from its shape and the width of its operands.
fn products_per_thread(instruction: &Instruction<'_>) -> Option<u16> {
    let bits = match () {
        () if instruction.has("f64") => 64.0,
        () if instruction.has("tf32") => 32.0,
        () if instruction.has_any(&["s8", "u8", "e4m3", "e5m2"]) => 8.0,
        () if instruction.has_any(&["s4", "u4", "e2m1"]) => 4.0,
        () if instruction.has("b1") => 1.0,
        () => 16.0,
    };
    let lanes = if instruction.opcode == "wgmma" { 128.0 } else { 32.0 };
    let products: f64 = matrix_shape(instruction)?.map(f64::from).iter().product();
    Some((products * bits / 16.0 / lanes) as u16)
}
