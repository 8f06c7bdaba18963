//! Runs statements on what is known of their values.
//!
//! Every side of a branch runs, and a variable keeps what they agree on. A loop runs once, with all that it
//! assigns unknown. A function runs where it is called, or else once at the end with unknown parameters.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use crate::tree::{children, descendants, spelling, targets, variables};
use crate::unit::Program;
use crate::value::{Arguments, Value, Variables};

/// Nodes visited and bytes copied. A file of 20,000 lines needs about a tenth.
const FUEL: usize = 20_000_000;
const MOST_DEPTH: u32 = 120;
const MOST_CALLS_OF_A_FUNCTION: u32 = 32;

pub(crate) struct Function<'t> {
    node: Node<'t>,
    /// The variables of the function around it, as they were at its definition.
    captured: Rc<Variables<'t>>,
    class: Option<usize>,
    calls: u32,
}

#[derive(Default)]
pub(crate) struct Class<'t> {
    pub attributes: Variables<'t>,
    /// How many statements give each attribute a value.
    pub writes: FxHashMap<&'t str, u32>,
}

#[derive(Default)]
pub(crate) struct Interpreter<'t> {
    pub source: &'t str,
    /// The module's variables, then those of each call.
    scopes: Vec<Variables<'t>>,
    /// What some function declares `global` or `nonlocal`.
    shared: FxHashSet<&'t str>,
    returned: Option<Value>,
    functions: Vec<Function<'t>>,
    pub classes: Vec<Class<'t>>,
    pub programs: Vec<Program>,
    spent: usize,
    depth: u32,
}

pub(crate) fn run(source: &str, root: Node<'_>) -> Vec<Program> {
    let mut interpreter =
        Interpreter { source, scopes: vec![Variables::default()], ..Interpreter::default() };
    let mut callees = FxHashSet::default();
    for node in descendants(root) {
        match node.kind() {
            "global_statement" | "nonlocal_statement" => {
                interpreter.shared.extend(variables(source, node));
            }
            "call" => {
                let callee = node.child_by_field_name("function");
                callees.extend(callee.and_then(|it| spelling(source, it).rsplit('.').next()));
            }
            _ => {}
        }
    }
    interpreter.execute(root);
    // Callers go first, so that a helper runs with the arguments that it is given.
    for takes_helpers in [false, true] {
        let mut next = 0;
        while let Some(&Function { node, calls, .. }) = interpreter.functions.get(next) {
            if calls == 0 && (takes_helpers || !callees.contains(interpreter.field(node, "name"))) {
                interpreter
                    .call_function(next, &Arguments { is_open: true, ..Arguments::default() });
            }
            next += 1;
        }
    }
    interpreter.programs
}

impl<'t> Interpreter<'t> {
    pub fn field(&self, node: Node<'_>, name: &str) -> &'t str {
        node.child_by_field_name(name).map_or("", |child| spelling(self.source, child))
    }

    /// Whether there is fuel left.
    pub fn spend(&mut self, fuel: usize) -> bool {
        self.spent = self.spent.saturating_add(fuel);
        self.spent <= FUEL
    }

    /// Does one step of a recursion, unless a limit is reached.
    pub fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MOST_DEPTH || !self.spend(8) {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn scope(&mut self) -> &mut Variables<'t> {
        self.scopes.last_mut().expect("the module's scope stays")
    }

    pub fn look_up(&self, name: &str) -> Value {
        let local = self.scopes[1..].last().and_then(|scope| scope.get(name));
        match local.or(self.scopes[0].get(name)) {
            None => Value::Foreign(name.into()),
            Some(Value::None) => Value::None,
            Some(_) if local.is_none() && self.shared.contains(name) => Value::Unknown,
            Some(value) => value.clone(),
        }
    }

    pub fn assign(&mut self, target: Node<'t>, value: Value) {
        match (target.kind(), &value) {
            ("identifier", _) => {
                let name = spelling(self.source, target);
                self.scope().insert(name, value);
            }
            ("attribute", _) => {
                if let Value::Class(class) = self.evaluate_field(target, "object") {
                    let name = self.field(target, "attribute");
                    let known = self.classes[class].attributes.entry(name).or_insert(Value::None);
                    *known = std::mem::take(known).either(value, target.byte_range());
                }
            }
            ("pattern_list" | "tuple_pattern" | "list_pattern", Value::List(items))
                if items.len() == target.named_child_count() =>
            {
                for (target, item) in children(target).into_iter().zip(items.iter()) {
                    self.assign(target, item.clone());
                }
            }
            _ => self.forget(target),
        }
    }

    fn forget(&mut self, target: Node<'t>) {
        let names = variables(self.source, target);
        self.scope().extend(names.into_iter().map(|name| (name, Value::Unknown)));
    }

    /// Makes all that `node` assigns unknown.
    pub fn forget_targets(&mut self, node: Node<'t>) {
        if self.spend(node.descendant_count()) {
            targets(self.source, node).for_each(|target| self.forget(target));
        }
    }

    /// Runs the parts of a lambda or a comprehension, whose variables are their own.
    pub fn in_own_scope(&mut self, node: Node<'t>) {
        let outer = self.scope().clone();
        self.spend(outer.len());
        self.forget_targets(node);
        children(node).into_iter().for_each(|child| _ = self.evaluate(child));
        *self.scope() = outer;
    }

    fn execute(&mut self, node: Node<'t>) {
        self.nested(|this| match node.kind() {
            "import_statement" | "import_from_statement" => this.import(node),
            "function_definition" => this.define_function(node, None),
            "class_definition" => this.define_class(node),
            "return_statement" => {
                let value = children(node).first().map_or(Value::None, |&it| this.evaluate(it));
                let earlier = this.returned.take().unwrap_or(Value::None);
                this.returned = Some(earlier.either(value, node.byte_range()));
            }
            "if_statement" | "try_statement" => this.branch(node),
            "for_statement" | "while_statement" | "case_clause" | "delete_statement" => {
                this.forget_targets(node);
                this.execute_children(node);
                this.forget_targets(node);
            }
            "module"
            | "block"
            | "decorated_definition"
            | "with_statement"
            | "match_statement"
            | "elif_clause"
            | "else_clause"
            | "except_clause"
            | "finally_clause"
            | "ERROR" => {
                this.execute_children(node);
            }
            _ => _ = this.evaluate(node),
        });
    }

    fn execute_children(&mut self, node: Node<'t>) {
        children(node).into_iter().for_each(|child| self.execute(child));
    }

    fn branch(&mut self, node: Node<'t>) {
        let is_if = node.kind() == "if_statement";
        let (others, first): (Vec<_>, Vec<_>) = children(node).into_iter().partition(|part| {
            matches!(part.kind(), "elif_clause" | "except_clause")
                || is_if && part.kind() == "else_clause"
        });
        let may_skip = is_if && others.last().is_none_or(|last| last.kind() != "else_clause");
        let sides = others.into_iter().map(|side| vec![side]).chain(may_skip.then(Vec::new));
        let before = self.scope().clone();
        first.into_iter().for_each(|part| self.execute(part));
        for side in sides {
            let earlier = std::mem::replace(self.scope(), before.clone());
            self.spend(earlier.len() + before.len());
            side.into_iter().for_each(|part| self.execute(part));
            for (name, value) in earlier {
                let is_local = self.scopes.len() > 1 && self.shared.contains(name);
                let unset = if is_local { self.look_up(name) } else { Value::None };
                let known = self.scope().entry(name).or_insert(unset);
                // Most variables are untouched, and their texts need no comparing.
                if !matches!((&*known, &value), (Value::Text(a), Value::Text(b)) if Rc::ptr_eq(a, b))
                {
                    let size = value.size();
                    *known = std::mem::take(known).either(value, node.byte_range());
                    self.spend(size);
                }
            }
        }
    }

    fn import(&mut self, node: Node<'t>) {
        let module = self.field(node, "module_name");
        for item in node.children_by_field_name("name", &mut node.walk()) {
            let name = spelling(self.source, item.child_by_field_name("name").unwrap_or(item));
            let (bound, name) = match self.field(item, "alias") {
                "" => name.split('.').next().map_or((name, name), |root| (root, root)),
                alias => (alias, name),
            };
            let path = if module.is_empty() { name.to_owned() } else { format!("{module}.{name}") };
            self.scope().insert(bound, Value::Foreign(path.into()));
        }
    }

    fn define_function(&mut self, node: Node<'t>, class: Option<usize>) {
        let captured = self.scopes[1..].last().cloned().unwrap_or_default();
        self.spend(captured.len());
        let (name, value) = (self.field(node, "name"), Value::Function(self.functions.len()));
        self.functions.push(Function { node, captured: Rc::new(captured), class, calls: 0 });
        match class {
            Some(class) => self.classes[class].attributes.insert(name, value),
            None => self.scope().insert(name, value),
        };
    }

    fn define_class(&mut self, node: Node<'t>) {
        let (class, mut writes) = (self.classes.len(), FxHashMap::default());
        self.spend(node.descendant_count());
        for target in targets(self.source, node).filter(|target| target.kind() == "attribute") {
            if target.next_named_sibling().is_none_or(|value| value.kind() != "none") {
                *writes.entry(self.field(target, "attribute")).or_default() += 1;
            }
        }
        self.classes.push(Class { writes, ..Class::default() });
        let outer = self.scope().clone();
        self.spend(outer.len());
        for member in node.child_by_field_name("body").map(children).unwrap_or_default() {
            let member = member.child_by_field_name("definition").unwrap_or(member);
            if member.kind() == "function_definition" {
                self.define_function(member, Some(class));
                continue;
            }
            self.execute(member);
            let source = self.source;
            for name in targets(source, member).flat_map(|target| variables(source, target)) {
                let value = self.look_up(name);
                *self.classes[class].writes.entry(name).or_default() +=
                    u32::from(value != Value::None);
                self.classes[class].attributes.insert(name, value);
            }
        }
        let name = self.field(node, "name");
        *self.scope() = outer;
        self.scope().insert(name, Value::Class(class));
    }

    pub fn call_function(&mut self, function: usize, arguments: &Arguments<'t>) -> Value {
        self.functions[function].calls += 1;
        let Function { node, ref captured, class, calls } = self.functions[function];
        let body = node.child_by_field_name("body").filter(|_| calls <= MOST_CALLS_OF_A_FUNCTION);
        let Some(body) = body else { return Value::Unknown };
        let mut scope = Variables::clone(captured);
        scope.retain(|name, _| !self.shared.contains(name));
        self.spend(scope.len());
        let mut position = 0;
        for parameter in node.child_by_field_name("parameters").map(children).unwrap_or_default() {
            let named = descendants(parameter).find(|part| part.kind() == "identifier");
            let Some(name) = named.map(|name| spelling(self.source, name)) else { continue };
            let value = match class.filter(|_| matches!(name, "self" | "cls")) {
                Some(class) => Value::Class(class),
                None if spelling(self.source, parameter).starts_with('*') => {
                    position = Arguments::KEYWORD_ONLY;
                    Value::Unknown
                }
                None => {
                    let given = arguments.given(position, name);
                    position = position.saturating_add(1);
                    given.unwrap_or_else(|| self.evaluate_field(parameter, "value"))
                }
            };
            scope.insert(name, value);
        }
        self.scopes.push(scope);
        let outer = self.returned.take();
        self.execute(body);
        self.scopes.pop();
        std::mem::replace(&mut self.returned, outer).unwrap_or_default()
    }
}
