//! Prints syntax trees as text that shows their structure: `(a + (b * c))`, `var x: ptr(int)`.

use gpulint_syntax::ast::*;

pub trait Print {
    fn print(&self) -> String;
}

/// Like `format!`, for arguments that are nodes.
macro_rules! show {
    ($format:literal $(, $node:expr)*) => { format!($format $(, $node.print())*) };
}

fn joined<T: Print>(nodes: &[T], separator: &str) -> String {
    nodes.iter().map(Print::print).collect::<Vec<_>>().join(separator)
}

fn prefixed(prefix: &str, node: &impl Print) -> String {
    let text = node.print();
    if text.is_empty() { text } else { format!("{prefix}{text}") }
}

fn word(is_present: bool, word: &str) -> String {
    if is_present { word.into() } else { String::new() }
}

macro_rules! print {
    ($($type:ty => |$node:ident| $text:expr;)*) => {$(
        impl Print for $type {
            fn print(&self) -> String {
                let $node = self;
                $text
            }
        }
    )*};
}

impl<T: Print> Print for [T] {
    fn print(&self) -> String {
        joined(self, ", ")
    }
}

impl<T: Print> Print for Vec<T> {
    fn print(&self) -> String {
        self.as_slice().print()
    }
}

impl<T: Print> Print for Option<T> {
    fn print(&self) -> String {
        self.as_ref().map(Print::print).unwrap_or_default()
    }
}

impl<T: Print> Print for Box<T> {
    fn print(&self) -> String {
        self.as_ref().print()
    }
}

print! {
    String => |text| text.clone();
    Ast => |ast| joined(&ast.declarations, " ");
    Identifier => |identifier| identifier.name.to_string();
    Path => |path| {
        let start = word(path.global || path.root.is_some(), "::");
        show!("{}{start}{}", path.root, joined(&path.segments, "::"))
    };
    Segment => |segment| match &segment.arguments {
        Some(arguments) => format!("{}<{}>", segment.name, arguments.print()),
        None => segment.name.to_string(),
    };
    TemplateArgument => |argument| match argument {
        TemplateArgument::Type(ty) => show!("type {}", ty),
        TemplateArgument::Value(value) => value.print(),
        TemplateArgument::Ambiguous(_, value) => show!("?{}", value),
    };
    Attribute => |attribute| match &attribute.kind {
        AttributeKind::Noexcept(_) => "noexcept".into(),
        AttributeKind::Align(argument) => show!("align({})", argument),
        AttributeKind::Packed => "packed".into(),
        AttributeKind::Requires(condition) => show!("requires({})", condition),
        AttributeKind::LaunchBounds(arguments) => show!("bounds({})", arguments),
        AttributeKind::MaxRegisters(count) => show!("registers({})", count),
        AttributeKind::ClusterDims(arguments) => show!("cluster({})", arguments),
        AttributeKind::BlockSize(shapes) => {
            shapes.iter().map(|sizes| show!("shape({})", sizes)).collect()
        }
        AttributeKind::Other(name, arguments) => show!("{name}({})", arguments),
    };
    Qualifiers => |qualifiers| word(qualifiers.is_const, "const ")
        + &word(qualifiers.is_volatile, "volatile ")
        + &word(qualifiers.is_restrict, "restrict ");
    Specifiers => |specifiers| [
        (Specifiers::STATIC, "static "),
        (Specifiers::EXTERN, "extern "),
        (Specifiers::CONSTEXPR, "constexpr "),
        (Specifiers::GLOBAL, "global "),
        (Specifiers::DEVICE, "device "),
        (Specifiers::SHARED, "shared "),
        (Specifiers::MUTABLE, "mutable "),
    ].map(|(specifier, name)| word(specifiers.has(specifier), name)).concat();
    TypeExpr => |ty| ty.qualifiers.print() + &type_kind(&ty.kind);
    Signature => |signature| {
        let dots = word(signature.is_variadic, " ...");
        show!("({}{dots}) {}-> {}", signature.parameters, signature.qualifiers, signature.result)
    };
    ParameterDeclaration => |parameter| {
        let (dots, default) = (word(parameter.is_pack, "..."), prefixed(" = ", &parameter.default));
        show!("{}{dots}: {}{default}", parameter.name, parameter.ty)
    };
    TemplateParameter => |parameter| {
        let kind = match &parameter.kind {
            TemplateParameterKind::Type => "type".into(),
            TemplateParameterKind::Template => "template".into(),
            TemplateParameterKind::Value(ty) => ty.print(),
        };
        let (dots, default) = (word(parameter.is_pack, "..."), prefixed(" = ", &parameter.default));
        show!("{}{dots}: {kind}{default}", parameter.name)
    };
    Initializer => |initializer| match initializer {
        Initializer::Assign(value) => show!(" = {}", value),
        Initializer::Parens(values) => show!("({})", values),
        Initializer::Braces(values) => show!("{{{}}}", values),
    };
    (Path, Initializer) => |pair| show!("{}{}", pair.0, pair.1);
    (Identifier, Option<Expr>) => |pair| pair.0.print() + &prefixed(" = ", &pair.1);
    Designator => |designator| match designator {
        Designator::Field(name) => format!(".{name}"),
        Designator::Index(index) => show!("[{}]", index),
    };
    Capture => |capture| word(capture.mode == CaptureMode::Reference, "&")
        + &capture.name.print()
        + &prefixed(" = ", &capture.initializer);
    Expr => |expression| expression_kind(&expression.kind);
    CompoundStatement => |block| show!("{{{}}}", joined(&block.statements, " "));
    Stmt => |statement| statement_kind(&statement.kind);
    ConditionClause => |condition| match condition {
        ConditionClause::Expr(value) => value.print(),
        ConditionClause::Variable(variable) => variable.print(),
    };
    AsmOperand => |operand| format!("{}({})", operand.constraint, operand.value.print());
    Variable => |variable| {
        let rest = variable.initializer.print()
            + &prefixed(" : ", &variable.bit_width)
            + &prefixed(" @", &variable.attributes);
        show!("{}var {}: {}{rest}", variable.specifiers, variable.name, variable.ty)
    };
    Class => |class| {
        let key = if class.is_union { "union" } else { "struct" };
        let members = class.members.as_ref().map(|all| format!(" {{{}}}", joined(all, " ")));
        let head = prefixed(" ", &class.name)
            + &prefixed(" @", &class.attributes)
            + &prefixed(" : ", &class.bases);
        show!("{key}{head}{}", members)
    };
    Enum => |enumeration| {
        let head = word(enumeration.is_scoped, " class")
            + &prefixed(" ", &enumeration.name)
            + &prefixed(" : ", &enumeration.underlying);
        show!("enum{head} {{{}}}", enumeration.enumerators)
    };
    Declaration => |declaration| declaration_kind(&declaration.kind);
}

fn type_kind(kind: &TypeKind) -> String {
    match kind {
        TypeKind::Builtin(builtin) => format!("{builtin:?}").to_lowercase(),
        TypeKind::Named(path) => path.print(),
        TypeKind::Auto => "auto".into(),
        TypeKind::DecltypeAuto => "decltype(auto)".into(),
        TypeKind::Decltype(value) => show!("decltype({})", value),
        TypeKind::Pointer(ty) => show!("ptr({})", ty),
        TypeKind::Reference(ty) => show!("ref({})", ty),
        TypeKind::RvalueReference(ty) => show!("rvalue({})", ty),
        TypeKind::Array(ty, length) => show!("[{}; {}]", ty, length),
        TypeKind::Function(signature) => show!("fn{}", signature),
        TypeKind::MemberPointer(class, ty) => show!("member({}, {})", class, ty),
        TypeKind::Pack(ty) => show!("{}...", ty),
        TypeKind::Class(class) => class.print(),
        TypeKind::Enum(enumeration) => enumeration.print(),
        TypeKind::Error => "ERROR".into(),
    }
}

fn expression_kind(kind: &ExprKind) -> String {
    match kind {
        ExprKind::MemberThrough { object, pointer, .. } => {
            format!("(.* {} {})", object.print(), pointer.print())
        }
        ExprKind::Requires(it) => format!("(requires {})", it.requirements.len()),
        ExprKind::Noexcept(operand) => format!("(noexcept {})", operand.print()),
        ExprKind::Integer(literal) => {
            literal.value.to_string()
                + &word(literal.is_unsigned, "u")
                + &"l".repeat(literal.longs.into())
        }
        ExprKind::Float { value, is_single } => format!("{value:?}{}", word(*is_single, "f")),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Char(code) => format!("char {code}"),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Nullptr | ExprKind::This | ExprKind::Line => format!("{kind:?}").to_lowercase(),
        ExprKind::Name(path) => path.print(),
        ExprKind::Paren(inner) => show!("paren({})", inner),
        ExprKind::Unary(operator, operand) => show!("{operator:?}({})", operand),
        ExprKind::Binary(operator, left, right) => {
            format!("({} {} {})", left.print(), operator.spelling(), right.print())
        }
        ExprKind::Assign(operator, left, right) => {
            format!(
                "({} {}= {})",
                left.print(),
                operator.map_or("", BinaryOperator::spelling),
                right.print()
            )
        }
        ExprKind::Conditional(condition, then, otherwise) => {
            show!("({} ? {} : {})", condition, then, otherwise)
        }
        ExprKind::Call(callee, arguments) => show!("{}({})", callee, arguments),
        ExprKind::Launch(launch) => {
            show!("{}<<<{}>>>({})", launch.kernel, launch.configuration, launch.arguments)
        }
        ExprKind::Index(array, index) => show!("{}[{}]", array, index),
        ExprKind::Member { object, member, is_arrow } => {
            object.print() + if *is_arrow { "->" } else { "." } + &member.print()
        }
        ExprKind::Cast(kind, ty, value) => show!("{kind:?}({}, {})", ty, value),
        ExprKind::Construct(ty, initializer) => show!("make {}{}", ty, initializer),
        ExprKind::List(elements) => show!("{{{}}}", elements),
        ExprKind::Designated(designators, value) => {
            joined(designators, "") + &prefixed(" = ", value)
        }
        ExprKind::Elided { count } => format!("{count} elided"),
        ExprKind::Sizeof(argument) => show!("sizeof({})", argument),
        ExprKind::Alignof(argument) => show!("alignof({})", argument),
        ExprKind::SizeofPack(name) => format!("sizeof...({name})"),
        ExprKind::Offsetof(ty, member) => show!("offsetof({}, {member})", ty),
        ExprKind::Pack(pattern) => show!("{}...", pattern),
        ExprKind::Fold { operator, left, right } => {
            let spelling = match operator {
                gpulint_syntax::ast::FoldOperator::Binary(op) => op.spelling().to_owned(),
                gpulint_syntax::ast::FoldOperator::Assign(op) => {
                    format!("{}=", op.map_or("", |op| op.spelling()))
                }
            };
            format!("fold({}|{spelling}|{})", left.print(), right.print())
        }
        ExprKind::Lambda(lambda) => {
            let default = lambda.default_capture.map(|mode| format!("{mode:?} "));
            let parameters = prefixed(" template ", &lambda.template_parameters);
            show!(
                "{}[{}{}]{parameters}{} {}",
                lambda.specifiers,
                default,
                lambda.captures,
                lambda.signature,
                lambda.body
            )
        }
        ExprKind::New { placement, ty, initializer } => {
            show!("new({}) {}{}", placement, ty, initializer)
        }
        ExprKind::Delete(pointer) => show!("delete {}", pointer),
        ExprKind::Throw(value) => show!("throw({})", value),
        ExprKind::Statements(block) => block.print(),
        ExprKind::Error => "ERROR".into(),
    }
}

fn statement_kind(kind: &StmtKind) -> String {
    match kind {
        StmtKind::Empty => ";".into(),
        StmtKind::Expr(value) => show!("{};", value),
        StmtKind::Declarations(declarations) => joined(declarations, " "),
        StmtKind::Block(block) => block.print(),
        StmtKind::If(branch) => {
            let (constexpr, otherwise) =
                (word(branch.is_constexpr, "constexpr "), prefixed(" else ", &branch.otherwise));
            show!(
                "<if {constexpr}{}{} then {}{otherwise}>",
                branch.init,
                branch.condition,
                branch.then
            )
        }
        StmtKind::Switch(switch) => {
            show!("switch {}{} {}", switch.init, switch.condition, switch.body)
        }
        StmtKind::Case(value) => show!("case {}:", value),
        StmtKind::Default => "default:".into(),
        StmtKind::Label(name) => format!("{name}:"),
        StmtKind::Loop(repetition) => {
            let unroll =
                repetition.unroll.as_ref().map(|unroll| show!("unroll({}) ", unroll.count));
            let header = match &repetition.kind {
                LoopKind::For { init, condition, step } => {
                    show!("for {}|{}|{}", init, condition, step)
                }
                LoopKind::Range { declaration, range } => show!("for {} in {}", declaration, range),
                LoopKind::While(condition) => show!("while {}", condition),
                LoopKind::DoWhile(condition) => show!("do while {}", condition),
            };
            show!("<{}{header}: {}>", unroll, repetition.body)
        }
        StmtKind::Break => "break;".into(),
        StmtKind::Continue => "continue;".into(),
        StmtKind::Return(value) => show!("return {};", value),
        StmtKind::Goto(label) => format!("goto {label};"),
        StmtKind::Asm(asm) => {
            let (volatile, template) = (word(asm.is_volatile, " volatile"), &asm.template);
            show!("asm{volatile}({template:?}|{}|{}|{});", asm.outputs, asm.inputs, asm.clobbers)
        }
        StmtKind::Error => "ERROR;".into(),
    }
}

fn declaration_kind(kind: &DeclarationKind) -> String {
    match kind {
        DeclarationKind::Variable(variable) => show!("{};", variable),
        DeclarationKind::Binding(binding) => {
            show!("bind [{}]: {}{};", binding.names, binding.ty, binding.initializer)
        }
        DeclarationKind::Function(function) => {
            let body = match &function.body {
                FunctionBody::None => prefixed(" or ", &function.or_variable) + ";",
                FunctionBody::Defaulted => " default;".into(),
                FunctionBody::Deleted => " delete;".into(),
                FunctionBody::Block(block) => prefixed(" ", block),
            };
            let kind = if function.kind == FunctionKind::Ordinary {
                "fn".into()
            } else {
                format!("{:?}", function.kind)
            };
            let rest = prefixed(" @", &function.attributes)
                + &prefixed(" : ", &function.member_initializers);
            show!(
                "{}{kind} {}{}{rest}{body}",
                function.specifiers,
                function.name,
                function.signature
            )
        }
        DeclarationKind::Class(class) => show!("{};", class),
        DeclarationKind::Enum(enumeration) => show!("{};", enumeration),
        DeclarationKind::Alias(alias) => {
            show!("alias {} = {}{};", alias.name, alias.ty, prefixed(" @", &alias.attributes))
        }
        DeclarationKind::Using(path) => show!("using {};", path),
        DeclarationKind::UsingNamespace(path) => show!("using namespace {};", path),
        DeclarationKind::NamespaceAlias(name, path) => show!("namespace {} = {};", name, path),
        DeclarationKind::Template(parameters, inner) => show!("template<{}> {}", parameters, inner),
        DeclarationKind::Instantiation { is_extern, declaration } => {
            word(*is_extern, "extern ") + &show!("instantiate {}", declaration)
        }
        DeclarationKind::Friend(inner) => show!("friend {}", inner),
        DeclarationKind::StaticAssert(condition) => show!("assert {};", condition),
        DeclarationKind::Error => "ERROR;".into(),
    }
}
