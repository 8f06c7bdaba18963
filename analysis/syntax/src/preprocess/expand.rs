//! Macro expansion.
//!
//! Each expansion is a context on a stack, and its macro is disabled until a read goes past its end.
//! A token from a body takes the place of the macro's use; an argument keeps its own.

use std::sync::Arc;

use super::Reader;
use super::macros::Macro;
use crate::lexer::Lexer;
use crate::token::{Kind, Token, after_group, kind_at, spell};
use crate::{Symbol, limits, name};

pub(super) struct Context {
    tokens: std::vec::IntoIter<Token>,
    source: Source,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Macro(Symbol),
    /// Tokens that were read ahead or made up.
    Inserted,
    /// An argument or a directive's line, which is expanded alone: reads stop at its end.
    Isolated,
}

/// An expansion that passed a limit.
pub(super) enum Overflow {
    Size,
    Depth,
}

type Expansion<T> = Result<T, Overflow>;

/// One use of a macro.
struct Call<'a> {
    definition: &'a Macro,
    /// The macro's name, with the range of the whole use.
    place: Token,
    arguments: Vec<Vec<Token>>,
    expanded: Vec<Option<Vec<Token>>>,
}

impl Reader<'_, '_> {
    /// The next fully expanded token of the file. A use of a macro that passes a limit becomes an invalid token.
    pub(super) fn next_output(&mut self) -> Option<Token> {
        loop {
            let token = self.next_unexpanded()?;
            if self.contexts.is_empty() {
                self.expansion_tokens = 0;
            }
            match self.expand(token) {
                Ok(None) => {}
                Ok(output) => return output,
                Err(overflow) => {
                    self.contexts.clear();
                    self.is_reading_arguments = false;
                    self.report_overflow(&token, overflow);
                    return Some(Token { kind: Kind::Invalid, ..token });
                }
            }
        }
    }

    fn report_overflow(&mut self, token: &Token, overflow: Overflow) {
        let message = match overflow {
            Overflow::Size if self.unit.spent.expansion_tokens > limits::UNIT_EXPANSION_TOKENS => {
                format!(
                    "the unit's macros expand to more than {} tokens",
                    limits::UNIT_EXPANSION_TOKENS
                )
            }
            Overflow::Size => {
                format!("this macro expands to more than {} tokens", limits::EXPANSION_TOKENS)
            }
            Overflow::Depth => format!("macros nest more than {} deep", limits::EXPANSION_DEPTH),
        };
        self.passed_limit(token, message);
    }

    /// Expands the tokens of a directive.
    pub(super) fn expand_line(&mut self, directive: &Token, tokens: Vec<Token>) -> Vec<Token> {
        let (depth, was_reading_arguments) = (self.contexts.len(), self.is_reading_arguments);
        if !was_reading_arguments {
            self.expansion_tokens = 0;
        }
        let result = self.expand_alone(tokens);
        self.contexts.truncate(depth);
        self.is_reading_arguments = was_reading_arguments;
        result.unwrap_or_else(|overflow| {
            self.report_overflow(directive, overflow);
            Vec::new()
        })
    }

    /// Makes `tokens` the next to be read.
    pub(super) fn insert(&mut self, tokens: Vec<Token>) {
        self.contexts.push(Context { tokens: tokens.into_iter(), source: Source::Inserted });
    }

    fn push_context(&mut self, tokens: Vec<Token>, source: Source) -> Expansion<()> {
        if self.contexts.len() >= limits::EXPANSION_DEPTH {
            return Err(Overflow::Depth);
        }
        self.contexts.push(Context { tokens: tokens.into_iter(), source });
        Ok(())
    }

    fn spend(&mut self, tokens: usize) -> Expansion<()> {
        self.expansion_tokens += tokens;
        self.unit.spent.expansion_tokens += tokens;
        let is_over = self.expansion_tokens > limits::EXPANSION_TOKENS
            || self.unit.spent.expansion_tokens > limits::UNIT_EXPANSION_TOKENS;
        if is_over { Err(Overflow::Size) } else { Ok(()) }
    }

    pub(super) fn next_unexpanded(&mut self) -> Option<Token> {
        loop {
            let Some(context) = self.contexts.last_mut() else {
                let token = self.lexer.next()?;
                if token.kind == Kind::Hash && token.has(Token::LINE_START) {
                    self.directive(token);
                    continue;
                }
                return Some(token);
            };
            let token = context.tokens.next();
            if token.is_some() || context.source == Source::Isolated {
                return token;
            }
            self.contexts.pop();
        }
    }

    pub(super) fn is_before_parenthesis(&mut self) -> bool {
        for context in self.contexts.iter().rev() {
            match context.tokens.as_slice().first() {
                Some(token) => return token.kind == Kind::OpenParen,
                None if context.source == Source::Isolated => return false,
                None => {}
            }
        }
        self.lexer.peek() == b'('
    }

    fn is_disabled(&self, name: Symbol) -> bool {
        self.contexts.iter().any(|context| context.source == Source::Macro(name))
    }

    fn expand_alone(&mut self, tokens: Vec<Token>) -> Expansion<Vec<Token>> {
        let mut output = Vec::with_capacity(tokens.len());
        self.push_context(tokens, Source::Isolated)?;
        while let Some(token) = self.next_unexpanded() {
            output.extend(self.expand(token)?);
        }
        self.contexts.pop();
        Ok(output)
    }

    /// Starts the expansion of `token`, or returns it if it is not a use of a macro.
    fn expand(&mut self, mut token: Token) -> Expansion<Option<Token>> {
        if token.kind == Kind::Hash
            && let Some(words) = self.pragma_in_body()
        {
            self.pragma(token, &words);
            return Ok(None);
        }
        if !token.kind.is_word() || token.has(Token::PAINTED) {
            return Ok(Some(token));
        }
        if self.is_reading_condition
            && let Some(answer) = self.condition_operator(token)
        {
            return Ok(Some(answer));
        }
        let Some(definition) = self.unit.macros.get(token.text).map(Arc::clone) else {
            return self.pragma_operator(token);
        };
        if self.is_disabled(token.text) {
            token.flags |= Token::PAINTED;
            return Ok(Some(token));
        }
        let mut call = Call {
            definition: &definition,
            place: token,
            arguments: Vec::new(),
            expanded: Vec::new(),
        };
        if let Some(count) = definition.parameters {
            let Some(group) = self.read_parentheses()? else { return Ok(Some(token)) };
            let Some(arguments) = split_arguments(&group, count, definition.is_variadic) else {
                self.insert(group);
                return Ok(Some(token));
            };
            let close = group[group.len() - 1];
            (call.place.start, call.place.end) =
                (token.start.min(close.start), token.end.max(close.end));
            (call.arguments, call.expanded) = (arguments, vec![None; count]);
        }
        let mut output = Vec::with_capacity(definition.body.len());
        self.spend(1)?;
        self.substitute(&definition.body, &mut call, &mut output)?;
        if let Some(first) = output.first_mut() {
            first.space_like(&token);
        }
        self.push_context(output, Source::Macro(token.text))?;
        Ok(None)
    }

    /// The rest of a body like that of `#define UNROLL #pragma unroll`, which nvcc accepts.
    fn pragma_in_body(&mut self) -> Option<Vec<Token>> {
        let rest = &mut self.contexts.last_mut()?.tokens;
        (rest.as_slice().first()?.text == "pragma").then(|| rest.skip(1).collect())
    }

    /// Handles `_Pragma("...")` and `__pragma(...)`, and returns any other token.
    fn pragma_operator(&mut self, token: Token) -> Expansion<Option<Token>> {
        if token.text != name!("_Pragma") && token.text != name!("__pragma") {
            return Ok(Some(token));
        }
        let Some(group) = self.read_parentheses()? else { return Ok(Some(token)) };
        let close = group[group.len() - 1];
        let place = Token { end: token.end.max(close.end), ..token };
        let mut words = self.expand_alone(group[1..group.len() - 1].to_vec())?;
        if let [literal] = words[..]
            && literal.kind == Kind::String
        {
            let text = crate::literal::string(&literal.text);
            words = Lexer::new(&text).map(|word| place.respelled(word.text)).collect();
        }
        self.pragma(place, &words);
        Ok(None)
    }

    /// The next tokens from `(` to its `)`. Half-typed ones are put back, so that they swallow nothing.
    pub(super) fn read_parentheses(&mut self) -> Expansion<Option<Vec<Token>>> {
        if !self.is_before_parenthesis() {
            return Ok(None);
        }
        let was_reading_arguments = std::mem::replace(&mut self.is_reading_arguments, true);
        let (mut group, mut parentheses, mut braces) = (Vec::new(), 0, 0);
        while let Some(mut token) = self.next_unexpanded() {
            match token.kind {
                Kind::OpenParen => parentheses += 1,
                Kind::CloseParen => parentheses -= 1,
                Kind::OpenBrace => braces += 1,
                Kind::CloseBrace => braces -= 1,
                Kind::Identifier if self.is_disabled(token.text) => token.flags |= Token::PAINTED,
                _ => {}
            }
            group.push(token);
            if parentheses == 0 || braces < 0 && self.is_in_first_column(&token) {
                break;
            }
        }
        self.is_reading_arguments = was_reading_arguments;
        self.spend(group.len())?;
        if parentheses == 0 {
            return Ok(Some(group));
        }
        self.push_context(group, Source::Inserted)?;
        Ok(None)
    }

    fn is_in_first_column(&self, token: &Token) -> bool {
        token.kind == Kind::CloseBrace
            && self.file.is_some_and(|file| file.position(token.start).column == 1)
    }

    fn substitute(
        &mut self,
        body: &[Token],
        call: &mut Call,
        output: &mut Vec<Token>,
    ) -> Expansion<()> {
        let (mut index, mut is_pasting, mut is_left_empty) = (0, false, true);
        while let Some(token) = body.get(index) {
            if token.kind == Kind::Paste {
                (index, is_pasting) = (index + 1, true);
                continue;
            }
            let start = output.len();
            let is_variadic = token.kind == Kind::Parameter
                && call.definition.is_variadic
                && token.start as usize + 1 == call.arguments.len();
            let follows_comma = index >= 2 && body[index - 2].kind == Kind::Comma;
            index = self.substitute_operand(body, index, is_pasting, call, output)?;
            self.spend(output.len() - start)?;
            let is_empty = output.len() == start;
            if let Some(first) = output.get_mut(start) {
                first.space_like(token);
            }
            if is_pasting && is_variadic && follows_comma {
                // GNU's `, ## __VA_ARGS__` drops the comma when there are no arguments.
                output.truncate(output.len() - usize::from(is_empty));
            } else if is_pasting && !is_left_empty && !is_empty && start > 0 {
                self.paste(output, start, &call.place)?;
            }
            is_left_empty = is_empty && (is_left_empty || !is_pasting);
            is_pasting = false;
        }
        Ok(())
    }

    /// Appends what the token, parameter, `#x` or `__VA_OPT__(...)` at `index` stands for, and returns its end.
    fn substitute_operand(
        &mut self,
        body: &[Token],
        index: usize,
        is_pasting: bool,
        call: &mut Call,
        output: &mut Vec<Token>,
    ) -> Expansion<usize> {
        let token = Token { start: call.place.start, end: call.place.end, ..body[index] };
        let is_variadic = call.definition.is_variadic;
        let is_option = |at: usize| {
            is_variadic
                && kind_at(body, at + 1) == Kind::OpenParen
                && body[at].text == name!("__VA_OPT__")
        };
        if token.kind == Kind::Parameter {
            let number = body[index].start as usize;
            let argument = if is_pasting || kind_at(body, index + 1) == Kind::Paste {
                &call.arguments[number]
            } else {
                self.expanded_argument(call, number)?
            };
            output.extend(argument.iter().map(|&argument| match argument.spelling.definition {
                0 if !argument.has(Token::FROM_BODY) => {
                    Token { spelling: token.spelling, ..argument }
                }
                _ => argument,
            }));
        } else if token.kind == Kind::Hash
            && (kind_at(body, index + 1) == Kind::Parameter || is_option(index + 1))
        {
            let mut operand = Vec::new();
            let end = self.substitute_operand(body, index + 1, true, call, &mut operand)?;
            let text = stringify(&operand);
            self.spend(text.len())?;
            output.push(token.respelled(Symbol::new(&text)));
            return Ok(end);
        } else if is_option(index) {
            let end = after_group(body, index + 1);
            let contents = body.get(index + 2..end - 1).unwrap_or_default();
            let is_nested = contents.iter().any(|inner| inner.text == token.text);
            if !is_nested && !self.expanded_argument(call, call.arguments.len() - 1)?.is_empty() {
                self.substitute(contents, call, output)?;
            }
            return Ok(end);
        } else {
            output.push(token);
        }
        Ok(index + 1)
    }

    fn expanded_argument<'c>(
        &mut self,
        call: &'c mut Call,
        number: usize,
    ) -> Expansion<&'c Vec<Token>> {
        let tokens = match call.expanded[number].take() {
            Some(tokens) => tokens,
            None => self.expand_alone(call.arguments[number].clone())?,
        };
        Ok(call.expanded[number].insert(tokens))
    }

    /// Joins the token at `right` to the one before it, if they make one token.
    fn paste(&mut self, output: &mut Vec<Token>, right: usize, place: &Token) -> Expansion<()> {
        let text = [output[right - 1].text.as_str(), output[right].text.as_str()].concat();
        self.spend(text.len())?;
        if let Some(joined) =
            Lexer::new(&text).next().filter(|joined| joined.text.len() == text.len())
        {
            let left = output[right - 1].respelled(joined.text);
            output[right - 1] = Token {
                start: place.start,
                end: place.end,
                flags: left.flags | Token::FROM_BODY,
                ..left
            };
            output.remove(right);
        }
        Ok(())
    }
}

/// The arguments in `( ... )`, or `None` if they are not as many as the macro takes.
fn split_arguments(group: &[Token], count: usize, is_variadic: bool) -> Option<Vec<Vec<Token>>> {
    let inner = &group[1..group.len() - 1];
    let (mut arguments, mut depth, mut start) = (Vec::with_capacity(count), 0, 0);
    for (index, token) in inner.iter().enumerate() {
        match token.kind {
            Kind::OpenParen => depth += 1,
            Kind::CloseParen => depth -= 1,
            Kind::Comma if depth == 0 && !(is_variadic && arguments.len() + 1 == count) => {
                arguments.push(inner[start..index].to_vec());
                start = index + 1;
            }
            _ => {}
        }
    }
    if count > 0 || !inner.is_empty() {
        arguments.push(inner[start..].to_vec());
    }
    if is_variadic && arguments.len() + 1 == count {
        arguments.push(Vec::new());
    }
    (arguments.len() == count).then_some(arguments)
}

fn stringify(tokens: &[Token]) -> String {
    format!("\"{}\"", spell(tokens).replace('\\', "\\\\").replace('"', "\\\""))
}
