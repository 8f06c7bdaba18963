//! Random programs give the addresses that a plain interpreter finds, one thread at a time.

use std::collections::BTreeSet;

use gpulint_ir::{BinaryOp, Space};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::build::{Expression, Statement, VARIABLES, binary, facts};

/// The variable that only loops write.
const COUNTER: usize = VARIABLES - 1;

fn any_expression() -> impl Strategy<Value = Expression> {
    use BinaryOp::*;
    let leaf = prop_oneof![
        3 => (-4..40).prop_map(Expression::Number),
        1 => prop::sample::select(vec![i32::MAX, i32::MIN, 1 << 30, 0x0101_0101]).prop_map(Expression::Number),
        4 => (0..2u8).prop_map(Expression::Thread),
        3 => (0..VARIABLES).prop_map(Expression::Variable),
    ];
    let ops = vec![
        Add, Add, Sub, Mul, Mul, MulHigh, Div, Rem, And, Or, Xor, Shl, Shr, Min, Max, Eq, Ne, Lt,
        Le, Gt, Ge,
    ];
    leaf.prop_recursive(4, 16, 2, move |inner| {
        (prop::sample::select(ops.clone()), any::<bool>(), inner.clone(), inner).prop_map(
            |(op, signed, left, right)| Expression::Binary {
                op,
                signed,
                left: Box::new(left),
                right: Box::new(right),
            },
        )
    })
}

fn any_branching() -> impl Strategy<Value = Vec<Statement>> {
    let assignment = (0..COUNTER, any_expression())
        .prop_map(|(variable, value)| Statement::Assign(variable, value));
    let statement = assignment.prop_recursive(2, 8, 3, |inner| {
        let side = prop::collection::vec(inner, 0..3);
        (any_expression(), side.clone(), side)
            .prop_map(|(condition, then, otherwise)| Statement::If(condition, then, otherwise))
    });
    prop::collection::vec(statement, 0..4)
}

/// Statements, then a loop of up to three trips that threads leave at different times.
fn any_program() -> impl Strategy<Value = Vec<Statement>> {
    (any_branching(), any_expression(), any_branching()).prop_map(
        |(mut program, trips, mut body)| {
            let counter = Expression::Variable(COUNTER);
            body.push(Statement::Assign(
                COUNTER,
                binary(BinaryOp::Add, counter.clone(), Expression::Number(1)),
            ));
            program.push(Statement::While(
                binary(BinaryOp::Lt, counter, binary(BinaryOp::And, trips, Expression::Number(3))),
                body,
            ));
            program
        },
    )
}

struct Thread {
    index: [i32; 2],
    variables: [i32; VARIABLES],
    trips: u64,
}

impl Thread {
    fn run(&mut self, body: &[Statement]) {
        for statement in body {
            match statement {
                Statement::Assign(variable, value) => self.variables[*variable] = self.value(value),
                Statement::If(condition, then, otherwise) => {
                    self.run(if self.value(condition) != 0 { then } else { otherwise })
                }
                Statement::While(condition, body) => {
                    while self.value(condition) != 0 {
                        self.run(body);
                        self.trips += 1;
                    }
                }
                Statement::Store(..) => {}
            }
        }
    }

    fn value(&self, expression: &Expression) -> i32 {
        match expression {
            Expression::Number(number) => *number,
            Expression::Thread(axis) => self.index[usize::from(*axis)],
            Expression::Variable(variable) => self.variables[*variable],
            Expression::Argument | Expression::Loaded(_) => {
                unreachable!("random programs have no unknowns")
            }
            Expression::Binary { op, signed, left, right } => {
                let [a, b] = [left, right]
                    .map(|side| self.value(side))
                    .map(|x| if *signed { i128::from(x) } else { (x as u32).into() });
                let count = (b as u32).min(32);
                (match op {
                    BinaryOp::Add => a + b,
                    BinaryOp::Sub => a - b,
                    BinaryOp::Mul => a * b,
                    BinaryOp::MulHigh => (a * b) >> 32,
                    BinaryOp::Div => a.checked_div(b).unwrap_or(0),
                    BinaryOp::Rem => a.checked_rem(b).unwrap_or(0),
                    BinaryOp::And => a & b,
                    BinaryOp::Or => a | b,
                    BinaryOp::Xor => a ^ b,
                    BinaryOp::Shl => a << count,
                    BinaryOp::Shr => a >> count,
                    BinaryOp::Min => a.min(b),
                    BinaryOp::Max => a.max(b),
                    BinaryOp::Eq => (a == b).into(),
                    BinaryOp::Ne => (a != b).into(),
                    BinaryOp::Lt => (a < b).into(),
                    BinaryOp::Le => (a <= b).into(),
                    BinaryOp::Gt => (a > b).into(),
                    BinaryOp::Ge => (a >= b).into(),
                }) as i32
            }
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 1_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn addresses_and_sectors_are_those_of_each_thread_run_alone(
        mut program in any_program(),
        index in any_expression(),
        block in prop::sample::select(vec![[32, 1, 1], [8, 12, 1], [50, 3, 1]]),
    ) {
        let offset_of = |thread: u32| {
            let mut thread = Thread { index: [(thread % block[0]) as i32, (thread / block[0]) as i32], variables: [0; VARIABLES], trips: 0 };
            thread.run(&program);
            4 * i64::from(thread.value(&index))
        };
        let offsets: Vec<i64> = (0..block[0] * block[1]).map(offset_of).collect();
        let sectors = |warp: &[i64]| warp.iter().map(|offset| offset.div_euclid(32)).collect::<BTreeSet<_>>().len();
        let mean = offsets.chunks(32).map(sectors).sum::<usize>() as f64 / offsets.len().div_ceil(32) as f64;

        program.push(Statement::Store(Space::Global, index));
        let access = facts(&program, block, "sm_90").accesses.remove(0);
        prop_assert!((access.cost.unwrap().cost - mean).abs() < 1e-9);
        let sample = access.sample.unwrap();
        let lanes: Vec<i64> = sample.offsets.into_iter().flatten().collect();
        prop_assert_eq!(&lanes[..], offsets.chunks(32).nth(sample.warp as usize).unwrap());
    }

    /// Most of these trips are skipped, so the values after the loop and the count come from closed forms.
    #[test]
    fn a_long_loop_ends_with_the_values_and_the_trips_of_each_thread_run_alone(
        start in prop_oneof![(-50..50).prop_map(Expression::Number), Just(Expression::Thread(0))],
        end in 400..6_000,
        step in 1..9,
        stride in -40..40,
        test in prop::sample::select(vec![BinaryOp::Lt, BinaryOp::Le]),
    ) {
        use {Expression::*, Statement::*};
        let advance = |variable, by| Assign(variable, binary(BinaryOp::Add, Variable(variable), Number(by)));
        // The threads start `step` apart at most, so all leave within a trip of each other.
        let first = binary(BinaryOp::Rem, start, Number(step));
        let body = vec![Store(Space::Shared, Thread(0)), advance(0, stride), advance(COUNTER, step)];
        let mut program = vec![
            Assign(COUNTER, first),
            Assign(0, Thread(0)),
            While(binary(test, Variable(COUNTER), Number(end)), body),
        ];
        let threads: Vec<_> = (0..32).map(|x| {
            let mut thread = self::Thread { index: [x, 0], variables: [0; VARIABLES], trips: 0 };
            thread.run(&program);
            thread
        }).collect();
        let trips = threads.iter().map(|thread| thread.trips).max();

        program.push(Store(Space::Global, Variable(0)));
        let facts = facts(&program, [32, 1, 1], "sm_90");
        let access = |space| facts.accesses.iter().find(|it| it.space == space).unwrap();
        prop_assert_eq!(facts.loops[0].trips, trips);
        // The trips after the skip are left out of an access's mean, and so of its count.
        let requests = access(Space::Shared).requests.round() as u64;
        prop_assert!(trips.is_some_and(|trips| (trips - 2..=trips).contains(&requests)), "{requests}");
        let offsets: Vec<_> = threads.iter().map(|it| Some(4 * i64::from(it.variables[0]))).collect();
        prop_assert_eq!(&access(Space::Global).sample.as_ref().unwrap().offsets, &offsets);
    }
}
