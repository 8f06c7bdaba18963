//! Evaluates expressions, as far as they make strings, lists and integers.

use std::ops::Range;

use tree_sitter::Node;

use crate::formatting::{self, Style};
use crate::literal;
use crate::statements::Interpreter;
use crate::text::Text;
use crate::tree::{MUTATORS, children, spelling};
use crate::value::{Arguments, Value};

const DEEPEST_LIST: usize = 4;

impl<'t> Interpreter<'t> {
    pub fn evaluate(&mut self, node: Node<'t>) -> Value {
        let value = self.nested(|this| this.value_of(node).unwrap_or_default());
        let is_bounded = self.spend(value.size()) && value.depth() <= DEEPEST_LIST;
        if is_bounded { value } else { Value::Unknown }
    }

    pub fn evaluate_field(&mut self, node: Node<'t>, field: &str) -> Value {
        node.child_by_field_name(field).map_or(Value::Unknown, |child| self.evaluate(child))
    }

    fn value_of(&mut self, node: Node<'t>) -> Option<Value> {
        let (at, spelled) = (node.byte_range(), spelling(self.source, node));
        Some(match node.kind() {
            "none" => Value::None,
            "integer" => Value::Int(integer(spelled)?),
            "identifier" => self.look_up(spelled),
            "string" => literal::decode(self.source, node)?.into(),
            "concatenated_string" => {
                let mut text = Text::default();
                for part in children(node) {
                    text.append(&self.evaluate(part).text(part.byte_range()));
                }
                text.into()
            }
            "parenthesized_expression" => self.evaluate(*children(node).first()?),
            "list" | "tuple" | "expression_list" => {
                let mut items = Vec::new();
                for item in children(node) {
                    match item.kind() {
                        "list_splat" => match self.evaluate(item.named_child(0)?) {
                            Value::List(more) => items.extend_from_slice(&more),
                            _ => return None,
                        },
                        _ => items.push(self.evaluate(item)),
                    }
                }
                Value::List(items.into())
            }
            "assignment" | "named_expression" => {
                let [target, value] =
                    if node.kind() == "assignment" { ["left", "right"] } else { ["name", "value"] };
                let value = self.evaluate(node.child_by_field_name(value)?);
                self.assign(node.child_by_field_name(target)?, value.clone());
                value
            }
            "binary_operator" | "augmented_assignment" => {
                let (left, right) =
                    (node.child_by_field_name("left")?, node.child_by_field_name("right")?);
                let operator = self.field(node, "operator").trim_end_matches('=');
                let [first, second] = [left, right].map(|it| (self.evaluate(it), it.byte_range()));
                let value = binary(operator, first, second).unwrap_or_default();
                if node.kind() == "augmented_assignment" {
                    self.assign(left, value.clone());
                }
                value
            }
            "conditional_expression" => {
                let [then, condition, otherwise] = children(node).try_into().ok()?;
                self.evaluate(condition);
                self.evaluate(then).either(self.evaluate(otherwise), at)
            }
            "attribute" => {
                let object = self.evaluate_field(node, "object");
                self.attribute(&object, self.field(node, "attribute"))?
            }
            "subscript" => {
                let (list, index) =
                    (self.evaluate_field(node, "value"), self.evaluate_field(node, "subscript"));
                match (list, usize::try_from(index.int()?).ok()?) {
                    (Value::List(items), index) => items.get(index)?.clone(),
                    _ => return None,
                }
            }
            "call" => self.call(node)?,
            "as_pattern" => {
                children(node).first().map(|&value| self.evaluate(value));
                self.forget_targets(node);
                return None;
            }
            "lambda"
            | "list_comprehension"
            | "set_comprehension"
            | "dictionary_comprehension"
            | "generator_expression" => {
                self.in_own_scope(node);
                return None;
            }
            _ => {
                children(node).into_iter().for_each(|child| _ = self.evaluate(child));
                return None;
            }
        })
    }

    fn attribute(&self, object: &Value, name: &str) -> Option<Value> {
        match object {
            Value::Foreign(path) if path.len() < 200 => {
                Some(Value::Foreign(format!("{path}.{name}").into()))
            }
            &Value::Class(class) => {
                let class = &self.classes[class];
                let is_stable = class.writes.get(name).is_none_or(|&writes| writes <= 1);
                class.attributes.get(name).filter(|_| is_stable).cloned()
            }
            _ => None,
        }
    }

    fn call(&mut self, node: Node<'t>) -> Option<Value> {
        let callee = node.child_by_field_name("function")?;
        let Some(receiver) = callee.child_by_field_name("object") else {
            let (callee, arguments) = (self.evaluate(callee), self.arguments(node));
            return self.call_value(callee, &arguments);
        };
        let (object, name) = (self.evaluate(receiver), self.field(callee, "attribute"));
        let arguments = self.arguments(node);
        match object {
            Value::Text(text) => string_method(&text, name, &arguments),
            Value::Template(text, style) => {
                let fills = matches!(name, "substitute" | "safe_substitute" | "render");
                fills.then(|| formatting::fill(&text, style))?.map(Value::from)
            }
            Value::List(items) if MUTATORS.contains(&name) => {
                let added = match (name, arguments.positional.first()) {
                    ("append", Some(item)) => Some(std::slice::from_ref(item)),
                    ("extend", Some(Value::List(more))) => Some(&**more),
                    _ => None,
                };
                let list = added.map(|added| Value::List([&items, added].concat().into()));
                self.assign(
                    receiver,
                    list.filter(|it| it.depth() <= DEEPEST_LIST).unwrap_or_default(),
                );
                None
            }
            Value::Program(_) | Value::Kernel(..) => self.call_handle(&object, name, &arguments),
            _ => self.call_value(self.attribute(&object, name)?, &arguments),
        }
    }

    fn call_value(&mut self, callee: Value, arguments: &Arguments<'t>) -> Option<Value> {
        match callee {
            Value::Function(function) => Some(self.call_function(function, arguments)),
            Value::Kernel(..) => self.call_handle(&callee, "__call__", arguments),
            Value::Foreign(path) => {
                standard_call(&path, arguments).or_else(|| self.call_framework(&path, arguments))
            }
            _ => None,
        }
    }

    fn arguments(&mut self, call: Node<'t>) -> Arguments<'t> {
        let mut arguments = Arguments { at: call.byte_range(), ..Arguments::default() };
        let Some(list) = call.child_by_field_name("arguments") else { return arguments };
        for argument in if list.kind() == "argument_list" { children(list) } else { vec![list] } {
            match argument.kind() {
                "keyword_argument" => {
                    let value = self.evaluate_field(argument, "value");
                    arguments.keywords.insert(self.field(argument, "name"), value);
                }
                kind => {
                    let value = self.evaluate(argument);
                    arguments.is_open |= matches!(kind, "list_splat" | "dictionary_splat");
                    arguments.positional.extend((!arguments.is_open).then_some(value));
                }
            }
        }
        arguments
    }
}

fn integer(spelled: &str) -> Option<i64> {
    let digits = spelled.replace('_', "").to_ascii_lowercase();
    let radices = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)];
    radices
        .iter()
        .find_map(|&(prefix, radix)| i64::from_str_radix(digits.strip_prefix(prefix)?, radix).ok())
}

type Operand = (Value, Range<usize>);

fn binary(operator: &str, (left, left_at): Operand, (right, right_at): Operand) -> Option<Value> {
    match (operator, &left, &right) {
        ("%", Value::Text(text), _) => formatting::fill(text, Style::Percent).map(Value::from),
        ("+", Value::List(left), Value::List(right)) => {
            Some(Value::List([&**left, right].concat().into()))
        }
        ("+", Value::Text(_), _) | ("+", _, Value::Text(_)) => {
            let mut text = left.text(left_at);
            text.append(&right.text(right_at));
            Some(text.into())
        }
        (_, &Value::Int(left), &Value::Int(right)) => match operator {
            "+" => left.checked_add(right),
            "-" => left.checked_sub(right),
            "*" => left.checked_mul(right),
            "//" if right > 0 => Some(left.div_euclid(right)),
            "%" if right > 0 => Some(left.rem_euclid(right)),
            "**" => left.checked_pow(right.try_into().ok()?),
            "<<" => left.checked_mul(2i64.checked_pow(right.try_into().ok()?)?),
            ">>" => left.checked_shr(right.try_into().ok()?),
            _ => None,
        }
        .map(Value::Int),
        _ => None,
    }
}

fn string_method(text: &Text, name: &str, arguments: &Arguments<'_>) -> Option<Value> {
    const LONGEST_JOIN: usize = 1 << 22;
    let text = match (name, &arguments.positional[..]) {
        ("encode" | "decode", _) | ("strip" | "lstrip" | "rstrip", []) => text.clone(),
        ("format" | "format_map", _) => formatting::fill(text, Style::Braces)?,
        ("replace", [pattern, _, ..]) => formatting::replace(text, &pattern.string()?)?,
        ("join", [Value::List(items)]) if items.len() * text.0.len() <= LONGEST_JOIN => {
            let parts: Vec<_> = items.iter().map(|it| it.text(arguments.at.clone()).0).collect();
            Text(parts.join(&text.0[..]))
        }
        _ => return None,
    };
    Some(text.into())
}

/// The built-in and library functions that pass on a string, a list or a number.
fn standard_call(path: &str, arguments: &Arguments<'_>) -> Option<Value> {
    let first = arguments.positional.first()?;
    let is_integer_type =
        |name: &str| matches!(name.trim_start_matches('u'), "int32" | "int64" | "intc" | "intp");
    let numbers = || arguments.positional.iter().map(Value::int).collect::<Option<Vec<_>>>();
    match (path, first) {
        (
            "str" | "bytes" | "str.encode" | "textwrap.dedent" | "inspect.cleandoc",
            Value::Text(_),
        )
        | ("list" | "tuple", Value::List(_))
        | ("int", Value::Int(_)) => Some(first.clone()),
        ("string.Template", Value::Text(text)) => {
            Some(Value::Template(text.clone(), Style::Dollar))
        }
        ("jinja2.Template", Value::Text(text)) if arguments.keywords.is_empty() => {
            Some(Value::Template(text.clone(), Style::Jinja))
        }
        ("min", _) => numbers()?.into_iter().min().map(Value::Int),
        ("max", _) => numbers()?.into_iter().max().map(Value::Int),
        (_, Value::Int(_)) => {
            let (module, name) = path.split_once('.')?;
            (matches!(module, "numpy" | "cupy") && is_integer_type(name)).then(|| first.clone())
        }
        _ => None,
    }
}
