//! Kernel launches, written with chevrons or made by the prelude's runtime calls.

use gpulint_ir::{LaunchArguments, LaunchOp, Op, Operand, SiteId};
use gpulint_syntax::ast::{self, TokenRange};
use gpulint_syntax::name;

use super::{Lowerer, Value, ValueKind};
use crate::context::Side;
use crate::types::Ty;

/// What a launch passes to its kernel.
pub enum Passed {
    Values(Vec<Value>),
    /// An array of pointers to them.
    Packed(Value),
}

impl<'a> Lowerer<'_, 'a> {
    pub fn launch_expression(&mut self, syntax: &'a ast::LaunchExpr) -> Value {
        let kernel = self.expression(&syntax.kernel);
        let configuration = self.expressions(&syntax.configuration);
        let values = self.expressions(&syntax.arguments);
        let sites =
            syntax.configuration.iter().map(|expression| self.cx.site(expression.range)).collect();
        // The range ends after the `>>` of the `>>>` that follows the configuration.
        let last = syntax.configuration.last().unwrap_or(&syntax.kernel).range;
        let site = self.cx.site(TokenRange { start: syntax.kernel.range.start, end: last.end + 1 });
        self.at(site, |this| {
            this.launch(kernel, None, &configuration, Passed::Values(values), sites)
        });
        Value::void()
    }

    /// `configuration` is the grid, then perhaps the block, the shared bytes and the stream. A kernel
    /// with `__block_size__` needs no block. The `attributes` are the cluster, and whether it is a dependent launch.
    pub fn launch(
        &mut self,
        kernel: Value,
        attributes: Option<[&Value; 2]>,
        configuration: &[Value],
        passed: Passed,
        configuration_sites: Vec<SiteId>,
    ) {
        let [grid, rest @ ..] = configuration else {
            self.syntax_error();
            return;
        };
        let (kernel, arguments) = match passed {
            Passed::Packed(array) => {
                (self.read(&kernel), LaunchArguments::Packed(self.read(&array)))
            }
            Passed::Values(mut values) => {
                let kernel = self.chosen_kernel(kernel, &mut values);
                let parameters = self
                    .cx
                    .types
                    .signature(kernel.ty)
                    .map(|(_, parameters)| parameters)
                    .unwrap_or_default();
                (kernel.operand(), LaunchArguments::Direct(self.pass_all(&values, &parameters)))
            }
        };
        let grid = self.dimensions(grid);
        let block = rest.first().map_or([Operand::Unknown; 3], |block| self.dimensions(block));
        let cluster =
            attributes.map_or([Operand::Int(1); 3], |[cluster, _]| self.dimensions(cluster));
        let is_dependent =
            attributes.map_or(Operand::Int(0), |[_, flag]| self.convert(flag, Ty::BOOL));
        let shared_bytes =
            rest.get(1).map_or(Operand::Int(0), |bytes| self.convert(bytes, Ty::SIZE));
        let stream_type = self.cx.types.pointer(Ty::VOID);
        let stream =
            rest.get(2).map_or(Operand::Int(0), |stream| self.convert(stream, stream_type));
        // A launch from the device costs its parent nothing that is modelled.
        if self.cx.side == Side::Host {
            let launch = LaunchOp {
                kernel,
                grid,
                block,
                cluster,
                is_dependent,
                shared_bytes,
                stream,
                arguments,
                configuration_sites,
            };
            self.body.emit(Op::Launch(Box::new(launch)));
        }
    }

    /// The kernel as a pointer in hand. Its default arguments are added to `values`.
    fn chosen_kernel(&mut self, kernel: Value, values: &mut Vec<Value>) -> Value {
        let chosen = match &kernel.kind {
            ValueKind::Functions(overloads) => self.choose(overloads, None, values),
            _ => None,
        };
        let kernel = chosen.map_or(kernel, |function| {
            self.add_defaults(function, values);
            self.cx.function_value(function)
        });
        self.loaded(&kernel)
    }

    fn dimensions(&mut self, value: &Value) -> [Operand; 3] {
        let is_number =
            value.ty.is_arithmetic() || value.ty.is(Ty::NUMBER) || self.cx.types.is_enum(value.ty);
        match self.cx.global_type(name!("dim3")) {
            Some(dim3) if !is_number => {
                let whole = self.referred(value, dim3.as_const());
                [0, 4, 8].map(|offset| {
                    let part = self.part(&whole, Ty::UNSIGNED, offset);
                    self.read(&part)
                })
            }
            _ => [self.convert(value, Ty::UNSIGNED), Operand::Int(1), Operand::Int(1)],
        }
    }
}
