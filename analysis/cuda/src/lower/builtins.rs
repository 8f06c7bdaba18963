//! The `__gpulint_*` functions through which the prelude reaches the IR. `prelude/README.md` lists them.
//! Each gives `None` for arguments that it cannot take.

use gpulint_ir::{
    Access, AtomicOp, BinaryOp, BranchKind, Fragment, FragmentRole, Note, Op, Operand, ShuffleMode,
    Special, Sync, Terminator, Type, UnaryOp, WarpOp,
};
use gpulint_syntax::Symbol;
use gpulint_syntax::ast::{Expr, ExprKind, Path};

use super::inlining::word;
use super::launches::Passed;
use super::meaning::variant;
use super::{Lowerer, Value};
use crate::context::Side;
use crate::functions::Rank;
use crate::names::Entity;
use crate::types::Ty;

/// The largest struct that is shuffled, in bytes.
const MAX_SHUFFLED: u64 = 256;
/// The builtins whose first argument is a bare word.
const WORDED: [&str; 9] =
    ["special", "unary", "binary", "atomic", "shuffle", "warp", "sync", "fragment", "is"];

impl<'a> Lowerer<'_, 'a> {
    pub fn builtin(&mut self, name: &str, path: &'a Path, arguments: &'a [Expr]) -> Option<Value> {
        if WORDED.contains(&name) {
            let (first, rest) = arguments.split_first()?;
            let values = self.expressions(rest);
            return self.builtin_with_word(name, word(first)?, &values);
        }
        if let ("unsupported", [Expr { kind: ExprKind::String(reason), .. }, rest @ ..]) =
            (name, arguments)
        {
            let values = self.expressions(rest);
            let inputs = self.hand_over_all(&values);
            return Some(self.unsupported(reason, &inputs));
        }
        if let ("stub" | "unmodelled", [Expr { kind: ExprKind::String(function), .. }]) =
            (name, arguments)
        {
            self.stub(function, name == "unmodelled");
            return Some(Value::void());
        }
        let ty = path
            .last()
            .arguments
            .as_deref()
            .and_then(|list| self.cx.template_argument(list.first()?).as_type());
        let values = self.expressions(arguments);
        match (name, values.as_slice()) {
            ("bit_cast", [value]) => return Some(self.bit_cast(value, ty?)),
            ("unknown", []) => return Some(self.arbitrary(ty?)),
            ("copy", [to, from, bytes]) => self.copy_builtin(to, Some(from), bytes),
            ("zero", [to, bytes]) => self.copy_builtin(to, None, bytes),
            ("async_copy", [to, from, size, read @ ..]) => {
                let (to, from) = (self.read(to), self.read(from));
                let bytes = size.as_integer()?.try_into().ok()?;
                let source_bytes = self.convert(read.first().unwrap_or(size), Ty::UNSIGNED);
                self.body.emit(Op::AsyncCopy {
                    to,
                    from,
                    bytes,
                    source_bytes,
                    bypasses_l1: bytes == 16,
                });
            }
            ("read_only_load", []) => self.body.emit(Op::Note(Note::ReadOnlyLoad)),
            ("grid_barrier", []) => self.body.emit(Op::Note(Note::GridBarrier)),
            ("exit", []) => self.body.leave(Terminator::Exit),
            ("assert", [condition]) => {
                let holds = self.convert(condition, Ty::BOOL);
                let to = self.body.targets(BranchKind::Predicate, self.body.builder.site);
                self.body.branch(holds, to);
                self.body.builder.switch_to(to.otherwise);
                self.body.terminate(Terminator::Exit, to.then);
            }
            ("launch", [cluster, is_dependent, kernel, rest @ ..]) => {
                let (configuration, values) = rest.split_at_checked(4)?;
                let passed = Passed::Values(values.to_vec());
                self.launch(
                    kernel.clone(),
                    Some([cluster, is_dependent]),
                    configuration,
                    passed,
                    Vec::new(),
                );
            }
            ("launch_packed", [cluster, is_dependent, kernel, configuration @ .., array]) => {
                let passed = Passed::Packed(array.clone());
                self.launch(
                    kernel.clone(),
                    Some([cluster, is_dependent]),
                    configuration,
                    passed,
                    Vec::new(),
                );
            }
            _ => return None,
        }
        Some(Value::void())
    }

    /// Stands for what a library function does to memory, and perhaps to the order of threads.
    fn stub(&mut self, function: &str, orders_threads: bool) {
        if self.cx.side == Side::Host {
            return;
        }
        let what = if orders_threads { "synchronisation" } else { "memory accesses" };
        let reason = format!("call to `{function}`, whose {what} gpulint does not model").into();
        self.body.emit(match orders_threads {
            true => Op::Unsupported { to: Vec::new(), inputs: Vec::new(), reason },
            false => Op::Note(Note::Stub { reason }),
        });
    }

    fn builtin_with_word(&mut self, name: &str, word: &str, values: &[Value]) -> Option<Value> {
        match (name, values) {
            ("special", []) => {
                let which = variant!(word, Special: Lane DynamicSharedBytes UnknownInBlock)?;
                Some(Value::scalar(
                    Ty::UNSIGNED,
                    self.body.define(Type::I32, |to| Op::Special { to, which }),
                ))
            }
            ("unary", [value]) if !self.cx.types.is_aggregate(value.ty) => {
                let op =
                    variant!(word, UnaryOp: Abs PopCount LeadingZeros FindFirstSet ReverseBits)?;
                Some(self.compute_unary(op, value, value.ty.unqualified()))
            }
            ("binary", [left, right]) => {
                let (left, right) = (self.loaded(left), self.loaded(right));
                self.builtin_binary(variant!(word, BinaryOp: Min Max MulHigh)?, &left, &right)
            }
            ("atomic", [pointer, value]) => self.atomic(
                variant!(word, AtomicOp: Add MinMax Bitwise Exchange CompareAndSwap)?,
                pointer,
                value,
            ),
            ("shuffle", [mask, value, lane, width]) => {
                let mode = variant!(word, ShuffleMode: Index Up Down Xor)?;
                let width = (width.as_integer() != Some(0)).then(|| self.convert(width, Ty::INT));
                let op = WarpOp::Shuffle { mode, lane: self.convert(lane, Ty::INT), width };
                self.shuffle(op, mask, value)
            }
            ("warp", _) => {
                self.vote(variant!(word, WarpOp: Ballot Any All ActiveMask Reduce Match)?, values)
            }
            ("sync", _) => {
                let operand = values.first().and_then(|value| self.mask(value));
                self.body.emit(Op::Sync(match word {
                    "Warp" => Sync::Warp { mask: operand.unwrap_or(Operand::Int(-1)) },
                    "AsyncWait" => Sync::AsyncWait { pending: operand? },
                    _ => variant!(word, Sync: Block Fence AsyncCommit)?,
                }));
                Some(Value::void())
            }
            ("fragment", _) => {
                self.fragment(variant!(word, FragmentRole: A B Accumulator)?, values)
            }
            ("is", _) => self.type_trait(word, values).map(Value::boolean),
            _ => None,
        }
    }

    fn bit_cast(&mut self, value: &Value, ty: Ty) -> Value {
        if self.cx.types.is_aggregate(ty) || self.cx.types.is_aggregate(value.ty) {
            let bits = self.reinterpreted(value, ty);
            return self.converted(&bits, ty);
        }
        let (mut from, source, target) =
            (self.read(value), self.cx.types.ir(value.ty), self.cx.types.ir(ty));
        if source == target {
            return self.cx.scalar(ty, from);
        }
        // A constant's operand does not say how wide it is, so it first goes to a register that does.
        if value.is_constant() {
            from = self.body.copy_to_register(from, source).into();
        }
        Value::scalar(ty, self.body.copy_to_register(from, target).into())
    }

    /// What a pointer points to, as aligned as its type says.
    fn bytes_at(&mut self, pointer: &Value) -> Value {
        let pointer = self.loaded(pointer);
        let target =
            self.cx.types.pointee(pointer.ty).filter(|&target| !self.cx.types.is_unknown(target));
        self.pointed_to(target.unwrap_or(Ty::CHAR), pointer.operand())
    }

    fn copy_builtin(&mut self, to: &Value, from: Option<&Value>, bytes: &Value) {
        let Some(count) = bytes.as_integer().and_then(|count| u64::try_from(count).ok()) else {
            let name = if from.is_some() { "memcpy" } else { "memset" };
            let values =
                [to.clone(), from.cloned().unwrap_or(Value::integer(Ty::INT, 0)), bytes.clone()];
            match (self.cx.side, self.cx.lookup(Symbol::new(&format!("__{name}_bytewise")))) {
                (Side::Device, Some(Entity::Functions(bytewise))) => {
                    self.call_overloads(&bytewise.into(), None, values.into())
                }
                _ => self.library_call(name, &values, Ty::VOID),
            };
            return;
        };
        let to = self.bytes_at(to);
        match from.map(|from| self.bytes_at(from)) {
            Some(from) => self.copy_bytes(&to, &from, count),
            None => {
                let to = self.whole_access(&to);
                self.body.emit(Op::Zero { to, bytes: count });
            }
        }
    }

    fn atomic(&mut self, op: AtomicOp, pointer: &Value, value: &Value) -> Option<Value> {
        let pointer = self.loaded(pointer);
        let ty = self.cx.types.pointee(pointer.ty)?.unqualified();
        // A vector goes as one floating-point word, in an access as wide as all of it.
        let size = self.cx.size_of(ty)?;
        let word = match (self.cx.types.class(ty), size) {
            (Some(_), ..=4) => Ty::FLOAT,
            (Some(_), _) => Ty::DOUBLE,
            (None, _) => ty,
        };
        let value = self.converted(value, ty);
        let value = self.bit_cast(&value, word).operand();
        let access = Access::new(pointer.operand(), self.cx.types.ir(word));
        let access = Access { align: if size == 16 { 16 } else { access.align }, ..access };
        let old = self.body.define(access.ty, |to| Op::Atomic { to: Some(to), op, value, access });
        Some(if word == ty { Value::scalar(ty, old) } else { self.arbitrary(ty) })
    }

    /// `None` for `nullptr`.
    fn mask(&mut self, mask: &Value) -> Option<Operand> {
        (!mask.ty.is(Ty::NULL)).then(|| self.read(mask))
    }

    fn exchange(&mut self, op: WarpOp, mask: Option<Operand>, value: Operand, result: Ty) -> Value {
        let ir = self.cx.types.ir(result);
        Value::scalar(result, self.body.define(ir, |to| Op::Warp { to: Some(to), op, mask, value }))
    }

    fn shuffle(&mut self, op: WarpOp, mask: &Value, value: &Value) -> Option<Value> {
        let mask = self.mask(mask);
        if self.cx.types.class(value.ty).is_none() {
            let value = self.loaded(value);
            return Some(self.exchange(op, mask, value.operand(), value.ty));
        }
        let size = self.cx.size_of(value.ty).filter(|&size| size <= MAX_SHUFFLED)?;
        let (word, step) = if size % 4 == 0 { (Ty::UNSIGNED, 4) } else { (Ty::UNSIGNED_CHAR, 1) };
        let (source, result) =
            (Value::memory(value.ty, self.place_of(value)), self.temporary(value.ty));
        for offset in (0..size).step_by(step) {
            let [from, to] = [&source, &result].map(|whole| self.part(whole, word, offset));
            let from = self.read(&from);
            let moved = self.exchange(op, mask, from, word);
            self.store(&to, moved.operand());
        }
        Some(result)
    }

    /// `values` are the mask and the value, either of which may be missing.
    fn vote(&mut self, op: WarpOp, values: &[Value]) -> Option<Value> {
        let own = values.get(1).map_or(Ty::INT, |value| value.ty.unqualified());
        let (input, result) = match op {
            _ if self.cx.types.is_aggregate(own) => return None,
            WarpOp::Ballot => (Ty::BOOL, Ty::UNSIGNED_LONG_LONG),
            WarpOp::Any | WarpOp::All => (Ty::BOOL, Ty::BOOL),
            WarpOp::Reduce => (own, own),
            _ => (own, Ty::UNSIGNED_LONG_LONG),
        };
        let mask = values.first().and_then(|mask| self.mask(mask));
        let value = values.get(1).map_or(Operand::Int(0), |value| self.convert(value, input));
        Some(self.exchange(op, mask, value, result))
    }

    fn fragment(&mut self, role: FragmentRole, values: &[Value]) -> Option<Value> {
        let [m, n, k, pointer, stride, row_major, is_store] = values else { return None };
        let length = |value: &Value| u32::try_from(value.as_integer()?).ok();
        let pointer = self.loaded(pointer);
        let fragment = Fragment {
            address: pointer.operand(),
            space: None,
            stride: self.convert(stride, Ty::UNSIGNED),
            role,
            shape: [length(m)?, length(n)?, length(k)?],
            element_bytes: self.cx.size_of(self.cx.types.pointee(pointer.ty)?)? as u32,
            row_major: self.convert(row_major, Ty::BOOL),
            is_store: is_store.as_integer()? != 0,
            to: Vec::new(),
        };
        self.body.emit(Op::Fragment(Box::new(fragment)));
        Some(Value::void())
    }

    fn type_trait(&mut self, word: &str, pointers: &[Value]) -> Option<bool> {
        let known = |pointer: &Value| {
            let holder = self.cx.types.class(self.cx.types.pointee(pointer.ty)?)?;
            let ty = self.cx.classes[holder].template.as_ref()?.1.first()?.as_type()?;
            (!self.cx.types.is_unknown(self.cx.types.without_reference(ty))).then_some(ty)
        };
        let types: Vec<Ty> = pointers.iter().map(known).collect::<Option<_>>()?;
        Some(match (word, types.as_slice()) {
            ("Integral", &[ty]) => ty.is_integer(),
            // The narrow floats are classes to C++.
            ("FloatingPoint", &[ty]) => ty.is_float() && !ty.is_narrow_float(),
            ("Signed", &[ty]) => {
                ty.is_arithmetic() && !ty.is_narrow_float() && self.cx.types.is_signed(ty)
            }
            ("Class", &[ty]) => {
                self.cx.types.class(ty).is_some_and(|class| !self.cx.is_union(class))
            }
            ("Union", &[ty]) => {
                self.cx.types.class(ty).is_some_and(|class| self.cx.is_union(class))
            }
            ("Enum", &[ty]) => self.cx.types.is_enum(ty),
            ("Empty", &[ty]) => self.cx.is_empty_class(ty),
            ("BaseOf", &[base, derived]) => {
                self.cx.types.class(base).and(self.cx.base_distance(derived, base)).is_some()
            }
            ("Convertible", &[from, to]) => {
                let is_lvalue = self.cx.types.referent(from).is_some()
                    && !self.cx.types.is_rvalue_reference(from);
                let value = self.cx.unreachable_variable(from).with_category(!is_lvalue);
                from.is(to) && to.is(Ty::VOID)
                    || self
                        .cx
                        .conversion_cost(&value, to, true)
                        .is_some_and(|cost| cost < Rank::ILL_FORMED)
            }
            _ => return None,
        })
    }
}
