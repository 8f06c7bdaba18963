//! The expressions of `#if`.

use super::Reader;
use super::directive::is_cuda_keyword;
use super::include::Request;
use crate::ast::{BinaryOperator, ExprKind};
use crate::token::{Kind, Token, after_group, kind_at};
use crate::{limits, literal, name};

impl Reader<'_, '_> {
    pub(super) fn evaluate_condition(&mut self, directive: &Token, line: Vec<Token>) -> bool {
        self.is_reading_condition = true;
        let tokens = self.expand_line(directive, line);
        self.is_reading_condition = false;
        let line = self.file.map_or(1, |file| file.position(directive.start).line);
        let mut evaluator = Evaluator { tokens: &tokens, next: 0, depth: 0, line };
        let value = evaluator.conditional().filter(|_| evaluator.next == tokens.len());
        if value.is_none() {
            self.report(
                directive,
                "this condition cannot be evaluated, so it counts as false".into(),
            );
        }
        value.is_some_and(|value| value.bits != 0)
    }

    pub(super) fn is_defined(&mut self, name: &Token) -> bool {
        self.unit.macros.get(name.text).is_some()
            || is_cuda_keyword(name)
            || matches!(name.text.as_str(), "__has_include" | "__LINE__" | "__COUNTER__")
    }

    /// The value of `defined x` or `__has_include(x)`, if `token` starts one.
    pub(super) fn condition_operator(&mut self, token: Token) -> Option<Token> {
        let holds = match token.text.as_str() {
            "defined" => {
                let is_parenthesized = self.is_before_parenthesis();
                if is_parenthesized {
                    self.next_unexpanded();
                }
                let name = self.next_unexpanded()?;
                if is_parenthesized {
                    self.next_unexpanded();
                }
                self.is_defined(&name)
            }
            "__has_include" => {
                let group = self.read_parentheses().ok()??;
                let request = Request::parse(&group[1..group.len() - 1]);
                request
                    .zip(self.file)
                    .is_some_and(|(request, file)| self.unit.has_header(file, request))
            }
            _ => return None,
        };
        Some(token.respelled(if holds { name!("1") } else { name!("0") }))
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl Value {
    fn signed(bits: impl Into<u64>) -> Self {
        Self { bits: bits.into(), is_unsigned: false }
    }

    fn number(self, is_unsigned: bool) -> i128 {
        if is_unsigned { i128::from(self.bits) } else { i128::from(self.bits as i64) }
    }

    /// Division by zero gives zero, since it may stand in an operand that is not evaluated.
    fn apply(self, operator: BinaryOperator, other: Self) -> Self {
        let is_unsigned = self.is_unsigned || other.is_unsigned;
        let (left, right) = (self.number(is_unsigned), other.number(is_unsigned));
        let number = match operator {
            BinaryOperator::Add => left + right,
            BinaryOperator::Subtract => left - right,
            BinaryOperator::Multiply => left.wrapping_mul(right),
            BinaryOperator::Divide => left.checked_div(right).unwrap_or(0),
            BinaryOperator::Remainder => left.checked_rem(right).unwrap_or(0),
            BinaryOperator::BitAnd => left & right,
            BinaryOperator::BitOr => left | right,
            BinaryOperator::BitXor => left ^ right,
            BinaryOperator::Comma => return other,
            BinaryOperator::ShiftLeft => {
                return Self { bits: self.bits.unbounded_shl(other.bits.min(64) as u32), ..self };
            }
            BinaryOperator::ShiftRight => {
                return Self {
                    bits: (self.number(self.is_unsigned) >> other.bits.min(64)) as u64,
                    ..self
                };
            }
            BinaryOperator::And => return Self::signed(left != 0 && right != 0),
            BinaryOperator::Or => return Self::signed(left != 0 || right != 0),
            BinaryOperator::Equal => return Self::signed(left == right),
            BinaryOperator::NotEqual => return Self::signed(left != right),
            BinaryOperator::Less => return Self::signed(left < right),
            BinaryOperator::LessEqual => return Self::signed(left <= right),
            BinaryOperator::Greater => return Self::signed(left > right),
            BinaryOperator::GreaterEqual => return Self::signed(left >= right),
        };
        Self { bits: number as u64, is_unsigned }
    }
}

struct Evaluator<'a> {
    tokens: &'a [Token],
    next: usize,
    depth: usize,
    line: u32,
}

impl Evaluator<'_> {
    fn eat(&mut self, kind: Kind) -> bool {
        let is_there = kind_at(self.tokens, self.next) == kind;
        self.next += usize::from(is_there);
        is_there
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Option<Value>) -> Option<Value> {
        self.depth += 1;
        let value = if self.depth > limits::NESTING { None } else { parse(self) };
        self.depth -= 1;
        value
    }

    fn conditional(&mut self) -> Option<Value> {
        let condition = self.binary(BinaryOperator::Or.precedence())?;
        if !self.eat(Kind::Question) {
            return Some(condition);
        }
        let then = self.nested(Self::conditional)?;
        let otherwise = self.eat(Kind::Colon).then(|| self.nested(Self::conditional))??;
        let bits = if condition.bits != 0 { then.bits } else { otherwise.bits };
        Some(Value { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned })
    }

    fn binary(&mut self, least_precedence: u8) -> Option<Value> {
        let mut left = self.unary()?;
        while let Some(operator) =
            self.tokens.get(self.next).and_then(|token| BinaryOperator::spelled(&token.text))
            && operator.precedence() >= least_precedence
        {
            self.next += 1;
            left = left.apply(operator, self.binary(operator.precedence() + 1)?);
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Value> {
        let token = self.tokens.get(self.next)?;
        self.next += 1;
        match token.kind {
            Kind::Number => match literal::number(&token.text)? {
                ExprKind::Integer(integer) => Some(Value {
                    bits: integer.value,
                    is_unsigned: integer.is_unsigned || i64::try_from(integer.value).is_err(),
                }),
                _ => None,
            },
            Kind::Char => {
                let code = literal::character(&token.text);
                // A plain `char` is signed.
                Some(match u8::try_from(code) {
                    Ok(byte) if token.text.starts_with('\'') => Value::signed(byte as i8 as u64),
                    _ => Value::signed(code),
                })
            }
            Kind::OpenParen => {
                self.nested(Self::conditional).filter(|_| self.eat(Kind::CloseParen))
            }
            Kind::Not => Some(Value::signed(self.nested(Self::unary)?.bits == 0)),
            Kind::Tilde => {
                self.nested(Self::unary).map(|value| Value { bits: !value.bits, ..value })
            }
            Kind::Sign if token.text == "+" => self.nested(Self::unary),
            Kind::Sign => self
                .nested(Self::unary)
                .map(|value| Value { bits: value.bits.wrapping_neg(), ..value }),
            _ if token.text == "__LINE__" => Some(Value::signed(self.line)),
            kind if kind.is_word() => {
                // `__has_feature(x)`, or a macro from a header that is missing.
                if kind_at(self.tokens, self.next) == Kind::OpenParen {
                    self.next = after_group(self.tokens, self.next);
                }
                Some(Value::signed(token.text == "true"))
            }
            _ => None,
        }
    }
}
