//! Variables in memory, and the tables that initialise them.

use gpulint_ir::{
    Access, BinaryOp, Function, FunctionBuilder, Name, Object, ObjectId, Op, Operand, Program,
    SiteId, Space, Type,
};

use crate::demangle;
use crate::parse::{Expression, Scalar, StateSpace, Variable, initial_values};

/// Larger tables are indexed by data in practice, so their values would decide nothing.
const MAX_TABLE_BYTES: u64 = 1024;

pub(crate) fn memory_space(space: StateSpace) -> Option<Space> {
    match space {
        StateSpace::Global => Some(Space::Global),
        StateSpace::Shared => Some(Space::Shared),
        StateSpace::Local => Some(Space::Local),
        StateSpace::Constant => Some(Space::Constant),
        StateSpace::Register | StateSpace::Parameter => None,
    }
}

pub(crate) fn add(program: &mut Program, variable: &Variable, site: SiteId) -> ObjectId {
    let is_temporary =
        variable.space == StateSpace::Parameter || variable.name.starts_with("__local_depot");
    let name = if is_temporary { Name::default() } else { demangle(variable.name).name };
    let space = memory_space(variable.space).unwrap_or(Space::Local);
    let mut object = Object::new(name, site, space, variable.size, variable.align);
    object.element_size = element(variable).bytes().into();
    object.is_dynamic = space == Space::Shared && variable.size.is_none();
    let id = ObjectId::new(program.objects.len());
    if let Some(table) =
        table(variable).filter(|_| matches!(space, Space::Global | Space::Constant))
    {
        // PTX has lost `const`. The host often overwrites a scalar, but seldom a table that has values.
        object.is_const = variable.is_array && table.iter().any(|&value| value != Operand::Int(0));
        object.initializer =
            Some(program.add_function(initializer(id, site, element(variable), table)));
    }
    program.add_object(object)
}

/// Compilers declare arrays as bytes, and only the alignment tells of their elements.
fn element(variable: &Variable) -> Scalar {
    let divides = variable.size.is_none_or(|size| size.is_multiple_of(variable.align.into()));
    let aligned =
        Scalar::of_bytes(variable.align).filter(|_| variable.scalar.bytes() == 1 && divides);
    aligned.unwrap_or(variable.scalar)
}

/// The first value of each element.
fn table(variable: &Variable) -> Option<Vec<Operand>> {
    let size = variable.size.filter(|&size| size <= MAX_TABLE_BYTES)?;
    let mut values = initial_values(variable.initializer?)?;
    values.resize((size / u64::from(variable.scalar.bytes())) as usize, Expression::Int(0));
    let per_element = element(variable).bytes() / variable.scalar.bytes();
    let join = |parts: &[Expression]| match *parts {
        [Expression::Float(value)] => Some(Operand::float(value)),
        [Expression::Int(value)] => Some(Operand::Int(value)),
        _ => parts
            .iter()
            .try_rfold(0, |word, part| match part {
                Expression::Int(byte) => Some(word << 8 | byte & 0xff),
                _ => None,
            })
            .map(Operand::Int),
    };
    values.chunks(per_element as usize).map(join).collect()
}

fn initializer(object: ObjectId, site: SiteId, element: Scalar, table: Vec<Operand>) -> Function {
    let mut builder = FunctionBuilder::new(Name::default(), site, Vec::new());
    for (value, index) in table.into_iter().zip(0..) {
        let offset = Operand::Int(index * i64::from(element.bytes()));
        let address =
            builder.binary(BinaryOp::Add, Type::I64, false, Operand::Object(object), offset);
        builder.emit(Op::Store { values: vec![value], access: Access::new(address, element.ty) });
    }
    builder.finish()
}
