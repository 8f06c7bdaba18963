//! Tells pointers from 64-bit integers, which PTX does not.
//!
//! The evaluator gives an unknown pointer an object of its own and an unknown integer a stand-in, so
//! parameters, fields and loaded values need the right type. A forward pass grades each register by
//! how likely it is to carry a pointer; a backward pass from every address then follows the likelier
//! side of each sum to the value that it started from.

use gpulint_ir::{BinaryOp, Field, Function, Op, Operand, Register, Type};

use crate::lower::Observations;
use crate::slice::{addresses, backward_slice};

/// Enough for a pointer to pass through the back edges of nested loops.
const MAX_PASSES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    /// A constant, a product or a widened index.
    Offset,
    /// Derived from a parameter or a load.
    Possible,
    Certain,
}

pub(crate) fn infer(function: &mut Function, observations: &Observations) {
    let grades = grades(function, &observations.converted_addresses);
    let is_pointer = bases(function, &grades, &observations.converted_addresses);
    for (index, parameter) in function.parameters.iter_mut().enumerate() {
        if is_pointer[index] && parameter.ty == Type::I64 {
            parameter.ty = Type::Pointer;
            function.registers[index].ty = Type::Pointer;
        }
    }
    for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        if let Op::Load { to, access } = &mut instruction.op
            && access.ty == Type::I64
            && to.iter().all(|register| is_pointer[register.index()])
        {
            access.ty = Type::Pointer;
            to.iter().for_each(|register| function.registers[register.index()].ty = Type::Pointer);
        }
    }
    for read in &observations.field_reads {
        let ty = if read.ty == Type::I64 && is_pointer[read.to.index()] {
            Type::Pointer
        } else {
            read.ty
        };
        let Some(aggregate) = &mut function.parameters[read.parameter.index()].aggregate else {
            continue;
        };
        match aggregate.fields.binary_search_by_key(&read.offset, |field| field.offset) {
            Ok(known) if ty == Type::Pointer => aggregate.fields[known].ty = ty,
            Ok(_) => {}
            Err(place) => {
                let path = format!("+{}", read.offset).into();
                aggregate.fields.insert(place, Field { path, offset: read.offset, ty });
            }
        }
    }
}

fn grade_of(grades: &[Grade], operand: Operand) -> Grade {
    match operand {
        Operand::Register(register) => grades[register.index()],
        Operand::Object(_) => Grade::Certain,
        _ => Grade::Offset,
    }
}

/// The inputs through which a pointer would pass to the result of `op`.
fn carriers(op: &Op, grades: &[Grade]) -> [Option<Operand>; 2] {
    match *op {
        Op::Move { from, .. } | Op::Binary { op: BinaryOp::Sub, left: from, .. } => {
            [Some(from), None]
        }
        Op::Select { then, otherwise, .. } => [Some(then), Some(otherwise)],
        // In a tie the base is on the left, as compilers write it.
        Op::Binary { op: BinaryOp::Add | BinaryOp::And | BinaryOp::Or, left, right, .. } => {
            let is_right = grade_of(grades, right) > grade_of(grades, left);
            [Some(if is_right { right } else { left }), None]
        }
        _ => [None, None],
    }
}

fn grades(function: &Function, converted: &[Register]) -> Vec<Grade> {
    let mut grades = vec![Grade::Offset; function.registers.len()];
    for (grade, parameter) in grades.iter_mut().zip(&function.parameters) {
        *grade = if parameter.ty == Type::Pointer { Grade::Certain } else { Grade::Possible };
    }
    converted.iter().for_each(|register| grades[register.index()] = Grade::Certain);
    for _ in 0..MAX_PASSES {
        let mut has_changed = false;
        for instruction in function.instructions() {
            let grade = match &instruction.op {
                Op::Load { .. } | Op::Call(_) => Some(Grade::Possible),
                op => carriers(op, &grades)
                    .into_iter()
                    .flatten()
                    .map(|input| grade_of(&grades, input))
                    .max(),
            };
            for &output in instruction.op.outputs() {
                if let Some(grade) = grade.filter(|&grade| grade > grades[output.index()])
                    && function.type_of(output).bytes() == 8
                {
                    grades[output.index()] = grade;
                    has_changed = true;
                }
            }
        }
        if !has_changed {
            break;
        }
    }
    grades
}

/// For each register, whether some address is based on it.
fn bases(function: &Function, grades: &[Grade], converted: &[Register]) -> Vec<bool> {
    let mut roots: Vec<Operand> = converted.iter().map(|&register| register.into()).collect();
    roots.extend(
        function.instructions().flat_map(|instruction| addresses(&instruction.op)).flatten(),
    );
    backward_slice(function, roots, |op, pending| {
        pending.extend(carriers(op, grades).into_iter().flatten())
    })
}
