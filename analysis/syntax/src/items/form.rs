//! The form of an expression, from its tokens.

use gpulint_ir::ExpressionForm;

use crate::Symbol;
use crate::token::{Kind, Token};

/// `neighbours` are the tokens before and after the expression.
pub(super) fn of(tokens: &[Token], neighbours: [Option<&Token>; 2]) -> ExpressionForm {
    let in_path = |token: &&Token| matches!(token.kind, Kind::Identifier | Kind::Dot);
    let (path, rest) = tokens.split_at(tokens.iter().take_while(in_path).count());
    let is_subscripted = rest.first().is_some_and(|next| next.kind == Kind::OpenBracket);
    let array = match path {
        _ if !is_subscripted => None,
        [] => None,
        [only] => Some(only.text),
        _ => Some(Symbol::new(&path.iter().map(|token| token.text.as_str()).collect::<String>())),
    };
    let selects_field =
        |pair: &[Token]| (pair[0].kind, pair[1].kind) == (Kind::CloseBracket, Kind::Dot);
    let ends_in_subscript = tokens.last().is_some_and(|last| last.kind == Kind::CloseBracket);
    ExpressionForm {
        array: array.map(Symbol::as_str),
        is_field_of_element: !ends_in_subscript && tokens.windows(2).any(selects_field),
        is_index: neighbours.map(|it| it.map(|token| token.kind))
            == [Some(Kind::OpenBracket), Some(Kind::CloseBracket)],
    }
}
