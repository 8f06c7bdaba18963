//! Folds a library's small helpers into their callers, as a compiler does.
//!
//! One subscript of a CuTe tensor is hundreds of calls that pass tuples through temporaries. Each function is
//! simplified once, callees first, and what remains of it is a few integer instructions. So the evaluator does not run
//! those calls afresh on every trip, and sees no accesses or registers that the machine code lacks.
//!
//! | Module | Job |
//! |---|---|
//! | `inline` | replaces calls of helpers that have no control flow |
//! | `propagate` | constants, copies and constant offsets; drops what nothing uses |
//! | `promote` | turns the fields of temporaries into registers |

mod inline;
mod promote;
mod propagate;

use crate::{Function, FunctionId, FunctionRole, Operand, Program, Site, SiteId, SourceMap};

/// The user's own functions change only where they call a helper.
pub fn fold_helpers(program: &mut Program, map: &mut SourceMap) {
    let is_library =
        |site: SiteId, map: &SourceMap| map.site(site).is_some_and(|it| it.library.is_some());
    let mut is_helper = vec![false; program.functions.len()];
    for id in callees_first(program) {
        let mut function = std::mem::take(&mut program.functions[id.index()]);
        let first_inlined = map.sites.len();
        let origins = inline::helpers(&mut function, program, &is_helper, first_inlined);
        let is_own = !is_library(function.site, map);
        if origins.is_some() || !is_own {
            propagate::values(&mut function);
            promote::temporaries(&mut function, |object| {
                let object = program.object(object);
                object.name.is_empty() || is_library(object.site, map)
            });
            propagate::values(&mut function);
            propagate::drop_unused(&mut function, |site| !is_own || site.index() >= first_inlined);
            add_sites(&mut function, &origins.unwrap_or_default(), map);
        }
        if !is_own {
            function.role = FunctionRole::Library;
        }
        is_helper[id.index()] = !is_own && inline::is_small_and_straight(&function);
        program.functions[id.index()] = function;
    }
    let mut is_used = vec![false; program.functions.len()];
    callees_first(program).into_iter().for_each(|id| is_used[id.index()] = true);
    for (index, function) in program.functions.iter_mut().enumerate() {
        if is_helper[index] && !is_used[index] {
            (function.blocks, function.registers, function.locals) = Default::default();
        }
    }
}

/// Gives a site of its own to each inlined access that is left. Other instructions take their call's.
fn add_sites(function: &mut Function, origins: &[inline::Origin], map: &mut SourceMap) {
    let first = map.sites.len();
    for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        let Some(origin) = instruction.site.index().checked_sub(first).map(|it| origins[it]) else {
            continue;
        };
        instruction.site = match map.site(origin.own).filter(|_| inline::is_access(&instruction.op))
        {
            Some(own) => map.add(Site { inlined_at: Some(origin.call), ..own.clone() }),
            None => origin.call,
        };
    }
}

/// The functions that the entries and the initialisers reach, each after those that it names.
fn callees_first(program: &Program) -> Vec<FunctionId> {
    let initializers = program.objects.iter().filter_map(|object| object.initializer);
    let mut pending: Vec<_> =
        program.entries.iter().copied().chain(initializers).map(|id| (id, false)).collect();
    let (mut order, mut is_seen) = (Vec::new(), vec![false; program.functions.len()]);
    while let Some((id, is_ready)) = pending.pop() {
        if is_ready {
            order.push(id);
        } else if !std::mem::replace(&mut is_seen[id.index()], true) {
            pending.push((id, true));
            program.function(id).for_each_input(|operand| {
                if let Operand::Function(callee) = *operand {
                    pending.push((callee, false));
                }
            });
        }
    }
    order
}
