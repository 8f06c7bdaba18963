//! Expressions that tree-sitter gives a structure.

use std::ops::Range;

use super::mask::Fragment;
use super::{Converter, Node, contents, token_range};
use crate::ast::{
    BinaryOperator, Capture, CaptureMode, CastKind, Expr, ExprKind, FoldOperator, Identifier,
    Lambda, LaunchExpr, Signature, TemplateArgument, TypeExpr, TypeKind, UnaryOperator,
};
use crate::items::mentions;
use crate::limits;
use crate::token::Kind;

impl Converter<'_> {
    /// The expression that all of `tokens` spell.
    pub(super) fn expression_in(&mut self, tokens: Range<usize>) -> Expr {
        let kind = self.node(tokens.clone(), |this| {
            if this.is_operand(&tokens) {
                return this.operand(tokens.clone());
            }
            let tree = this.parse(Fragment::Expression, tokens.clone())?;
            this.expression_kind(contents(&tree, Fragment::Expression)?)
        });
        Expr { kind: kind.unwrap_or(ExprKind::Error), range: token_range(tokens) }
    }

    /// The expressions between the commas of `tokens`.
    pub(super) fn expressions(&mut self, tokens: Range<usize>) -> Vec<Expr> {
        self.outline.split_commas(tokens).into_iter().map(|part| self.element(part)).collect()
    }

    pub(super) fn expression(&mut self, node: Node) -> Expr {
        let kind =
            self.node(node.tokens(), |this| this.expression_kind(node)).unwrap_or(ExprKind::Error);
        let has_keyword = self.kind(node.start().wrapping_sub(1)) == Kind::Typename;
        Expr { kind, range: token_range(node.start() - usize::from(has_keyword)..node.end()) }
    }

    fn child(&mut self, node: Node, field: &'static str) -> Option<Box<Expr>> {
        Some(Box::new(self.expression(node.field(field)?)))
    }

    pub(super) fn arguments(&mut self, list: Node) -> Vec<Expr> {
        let convert = |node: Node| {
            let value = self.expression(node);
            if self.kind(node.end()) != Kind::Ellipsis {
                return value;
            }
            Expr {
                kind: ExprKind::Pack(Box::new(value)),
                range: token_range(node.start()..node.end() + 1),
            }
        };
        list.children().map(convert).collect()
    }

    fn operator(&self, node: Node) -> Option<&'static str> {
        Some(self.tokens.get(node.field("operator")?.start())?.text.as_str())
    }

    fn expression_kind(&mut self, node: Node) -> Option<ExprKind> {
        Some(match node.kind() {
            "identifier" | "number_literal" | "initializer_list" | "compound_statement" => {
                self.operand(node.tokens())?
            }
            "binary_expression" if matches!(self.operator(node)?, "." | "->") => {
                self.member_through(node)?
            }
            "binary_expression" => ExprKind::Binary(
                BinaryOperator::spelled(self.operator(node)?)?,
                self.child(node, "left")?,
                self.child(node, "right")?,
            ),
            "comma_expression" => ExprKind::Binary(
                BinaryOperator::Comma,
                self.child(node, "left")?,
                self.child(node, "right")?,
            ),
            "assignment_expression" => {
                let operator = BinaryOperator::spelled(self.operator(node)?.strip_suffix('=')?);
                ExprKind::Assign(operator, self.child(node, "left")?, self.child(node, "right")?)
            }
            "parenthesized_expression" => {
                let inner = node.first_child()?;
                // The skeleton makes up a first operand for some commas.
                let inner =
                    if inner.start() == node.start() { inner.field("right")? } else { inner };
                ExprKind::Paren(Box::new(self.expression(inner)))
            }
            "unary_expression" | "pointer_expression" | "update_expression" => self.unary(node)?,
            "conditional_expression" => ExprKind::Conditional(
                self.child(node, "condition")?,
                self.child(node, "consequence")?,
                self.child(node, "alternative")?,
            ),
            "subscript_expression" => {
                let mut indices = node.field("indices")?.children();
                let index = indices.next().filter(|_| indices.next().is_none())?;
                ExprKind::Index(self.child(node, "argument")?, Box::new(self.expression(index)))
            }
            "field_expression" => ExprKind::Member {
                object: self.child(node, "argument")?,
                member: self.path(node.field("field")?.tokens())?,
                is_arrow: self.operator(node)? == "->",
            },
            "call_expression" => self.call(node)?,
            "cast_expression" => ExprKind::Cast(
                CastKind::CStyle,
                Box::new(self.type_descriptor(node.field("type")?)?),
                self.child(node, "value")?,
            ),
            _ => self.rare_expression(node)?,
        })
    }

    /// Apart from [`Self::expression_kind`], so that the frame of the deepest recursion stays small.
    #[inline(never)]
    fn rare_expression(&mut self, node: Node) -> Option<ExprKind> {
        Some(match node.kind() {
            "compound_literal_expression" => {
                let specifier = node.first_child()?;
                let ty = match specifier.kind() {
                    "type_descriptor" => self.type_descriptor(specifier)?,
                    _ => self.simple_type(specifier.tokens()),
                };
                self.construction(ty, node.field("value")?)
            }
            "sizeof_expression" => {
                ExprKind::Sizeof(Box::new(TemplateArgument::Value(*self.child(node, "value")?)))
            }
            "fold_expression" => self.fold_expression(node)?,
            "lambda_expression" => ExprKind::Lambda(Box::new(self.lambda(node)?)),
            "new_expression" => self.allocation(node)?,
            "delete_expression" => ExprKind::Delete(Box::new(self.expression(node.first_child()?))),
            _ => return None,
        })
    }

    /// The skeleton has `/` for `.*`, which binds more tightly than that.
    #[inline(never)]
    fn member_through(&mut self, node: Node) -> Option<ExprKind> {
        let (left, pointer) = (self.child(node, "left")?, self.child(node, "right")?);
        let is_arrow = self.operator(node)? == "->";
        Some(match left.kind {
            ExprKind::Binary(operator, factor, object) => {
                let range = token_range(object.range.start as usize..node.end());
                let kind = ExprKind::MemberThrough { object, pointer, is_arrow };
                ExprKind::Binary(operator, factor, Box::new(Expr { kind, range }))
            }
            _ => ExprKind::MemberThrough { object: left, pointer, is_arrow },
        })
    }

    fn construction(&mut self, ty: TypeExpr, arguments: Node) -> ExprKind {
        ExprKind::Construct(Box::new(ty), Box::new(self.direct_initializer(arguments)))
    }

    fn fold_expression(&mut self, node: Node) -> Option<ExprKind> {
        let ellipsis = self.outline.find(self.outline.inside(node.start()), Kind::Ellipsis)?;
        let (has_left, has_right) = (ellipsis > node.start() + 1, ellipsis + 2 < node.end());
        let operator = if has_left { ellipsis - 1 } else { ellipsis + 1 };
        let spelling = self.tokens[operator].text.as_str();
        let operator = match BinaryOperator::spelled(spelling) {
            Some(binary) => FoldOperator::Binary(binary),
            None => FoldOperator::Assign(BinaryOperator::spelled(spelling.strip_suffix('=')?)),
        };
        Some(ExprKind::Fold {
            operator,
            left: if has_left { self.child(node, "left") } else { None },
            right: if has_right { self.child(node, "right") } else { None },
        })
    }

    fn unary(&mut self, node: Node) -> Option<ExprKind> {
        let is_prefix = node.field("operator")?.start() == node.start();
        let operator = match (self.operator(node)?, is_prefix) {
            ("throw", _) => return Some(ExprKind::Throw(self.child(node, "argument"))),
            ("+", _) => UnaryOperator::Plus,
            ("-", _) => UnaryOperator::Minus,
            ("!" | "not", _) => UnaryOperator::Not,
            ("~" | "compl", _) => UnaryOperator::Complement,
            ("*", _) => UnaryOperator::Dereference,
            ("&", _) => UnaryOperator::AddressOf,
            ("++", true) => UnaryOperator::PreIncrement,
            ("--", true) => UnaryOperator::PreDecrement,
            ("++", false) => UnaryOperator::PostIncrement,
            ("--", false) => UnaryOperator::PostDecrement,
            _ => return None,
        };
        Some(ExprKind::Unary(operator, self.child(node, "argument")?))
    }

    #[inline(never)]
    fn call(&mut self, node: Node) -> Option<ExprKind> {
        let (callee, list) = (node.field("function")?, node.field("arguments")?);
        if callee.kind() == "primitive_type" {
            let ty = self.simple_type(callee.tokens());
            return Some(self.construction(ty, list));
        }
        if let Some(kind) = self.named_cast(callee) {
            let ty = self.type_in(self.outline.inside(callee.start() + 1));
            return Some(ExprKind::Cast(kind, Box::new(ty), Box::new(self.arguments(list).pop()?)));
        }
        let function = self.expression(callee);
        if self.kind(callee.end()) != Kind::ShiftLeft {
            return Some(ExprKind::Call(Box::new(function), self.arguments(list)));
        }
        let configuration = self.arguments(node.child_of_kind("kernel_call_syntax")?);
        Some(ExprKind::Launch(Box::new(LaunchExpr {
            kernel: function,
            configuration,
            arguments: self.arguments(list),
        })))
    }

    fn named_cast(&self, callee: Node) -> Option<CastKind> {
        let kind = match self.tokens.get(callee.start())?.text.as_str() {
            "static_cast" => CastKind::Static,
            "reinterpret_cast" => CastKind::Reinterpret,
            "const_cast" => CastKind::Const,
            "dynamic_cast" => CastKind::Dynamic,
            _ => return None,
        };
        (self.outline.after(callee.start() + 1) == callee.end()).then_some(kind)
    }

    fn allocation(&mut self, node: Node) -> Option<ExprKind> {
        let specifier = node.field("type")?;
        let mut ty = self.base_type(specifier);
        let range = token_range(specifier.start()..node.end());
        if self.outline.find(specifier.end()..specifier.masked_end(), Kind::Star).is_some() {
            ty = TypeExpr::new(TypeKind::Pointer(Box::new(ty)), range);
        }
        let levels = std::iter::successors(node.field("declarator"), |outer| {
            outer.child_of_kind("new_declarator")
        });
        let declarators: Vec<_> = levels.take(limits::NESTING - self.depth).collect();
        for declarator in declarators.into_iter().rev() {
            ty = TypeExpr::new(
                TypeKind::Array(Box::new(ty), self.child(declarator, "length")),
                range,
            );
        }
        Some(ExprKind::New {
            placement: node.field("placement").map(|list| self.arguments(list)).unwrap_or_default(),
            ty: Box::new(ty),
            initializer: node
                .field("arguments")
                .map(|list| Box::new(self.direct_initializer(list))),
        })
    }

    fn lambda(&mut self, node: Node) -> Option<Lambda> {
        let (introducer, body) = (node.field("captures")?, node.field("body")?);
        let (mut default_capture, mut captures) = (None, Vec::new());
        for part in self.outline.split_commas(self.outline.inside(introducer.start())) {
            match (self.kind(part.start), part.len()) {
                (Kind::Assign, 1) => default_capture = Some(CaptureMode::Value),
                (Kind::Ampersand, 1) => default_capture = Some(CaptureMode::Reference),
                _ => captures.push(self.capture(part)?),
            }
        }
        let auto = TypeExpr::new(TypeKind::Auto, token_range(introducer.tokens()));
        let signature = match node.field("declarator") {
            Some(declarator) => self.signature(declarator, auto)?,
            None => Signature::without_parameters(auto),
        };
        let is_template = self.kind(introducer.end()) == Kind::Less;
        let decorations = self.decorations(introducer.end()..body.start());
        Some(Lambda {
            default_capture,
            captures,
            template_parameters: if is_template {
                self.template_parameters(introducer.end())
            } else {
                Vec::new()
            },
            signature,
            specifiers: decorations.specifiers,
            attributes: decorations.attributes,
            body: self.block(body.start()),
            mentions: mentions(&self.tokens[body.tokens()]),
        })
    }

    fn capture(&mut self, tokens: Range<usize>) -> Option<Capture> {
        let index = tokens.clone().find(|&index| self.kind(index).is_word())?;
        let is_reference = matches!(self.kind(tokens.start), Kind::Ampersand | Kind::Constant);
        let initializer = match self.kind(index + 1) {
            Kind::Assign => Some(index + 2..tokens.end),
            kind => kind.opens().then(|| self.outline.inside(index + 1)),
        };
        Some(Capture {
            name: Identifier {
                name: self.tokens[index].text,
                range: token_range(index..index + 1),
            },
            mode: if is_reference { CaptureMode::Reference } else { CaptureMode::Value },
            initializer: initializer.map(|value| self.expression_in(value)),
        })
    }
}
