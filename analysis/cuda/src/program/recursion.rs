//! Finds the function templates whose recursion makes instances without end, such as an `f<N>` that
//! always calls `f<N + 1>`. The linker lowers one body at a time, so no depth limit stops those.

use gpulint_ir::FunctionId;
use gpulint_syntax::ast::TokenRange;
use rustc_hash::FxHashMap;

use crate::names::ItemId;

/// The instances of one template that its other instances may lead to, in one program.
pub const MAX_INSTANCES: usize = 4096;

/// The place of a function's name. All instances share it, those of an enclosing class included.
type Definition = (ItemId, TokenRange);

#[derive(Default)]
struct Instances {
    count: usize,
    /// Each as the program and as the unit number it.
    lowered: Vec<(FunctionId, FunctionId)>,
}

struct Node {
    instance: FunctionId,
    definition: Definition,
    /// The function that first named it.
    caller: Option<FunctionId>,
    is_recursive: bool,
}

#[derive(Default)]
pub struct Recursion {
    /// The function of the program whose callees are being added.
    pub caller: Option<FunctionId>,
    nodes: FxHashMap<FunctionId, Node>,
    recursive: FxHashMap<Definition, Instances>,
}

impl Recursion {
    pub fn add(&mut self, id: FunctionId, instance: FunctionId, definition: Definition) {
        let node_of = |id: Option<FunctionId>| self.nodes.get(&id?);
        let is_recursive = std::iter::successors(node_of(self.caller), |it| node_of(it.caller))
            .any(|caller| caller.definition == definition);
        self.nodes.insert(id, Node { instance, definition, caller: self.caller, is_recursive });
    }

    /// Counts a function that is about to be lowered. If it is past the limit, this gives the
    /// instances of its recursion that were lowered before, once.
    pub fn take_runaways(&mut self, id: FunctionId) -> Option<Vec<(FunctionId, FunctionId)>> {
        let node = self.nodes.get(&id).filter(|node| node.is_recursive)?;
        let instances = self.recursive.entry(node.definition).or_default();
        instances.count += 1;
        if instances.count > MAX_INSTANCES {
            return Some(std::mem::take(&mut instances.lowered));
        }
        instances.lowered.push((id, node.instance));
        None
    }
}
