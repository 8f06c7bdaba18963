//! Declarations, at namespace scope, in classes and in functions.

use super::{
    Attribute, CompoundStatement, Expr, Identifier, Initializer, Path, Signature, TemplateArgument,
    TokenRange, TypeExpr,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub kind: DeclarationKind,
    /// The whole statement, which the declarators of `int a, b;` share.
    pub range: TokenRange,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DeclarationKind {
    /// Also a data member. An anonymous union or struct is a variable of a `TypeKind::Class` whose name is empty.
    Variable(Box<Variable>),
    Binding(Box<Binding>),
    Function(Box<FunctionDeclaration>),
    Class(Box<Class>),
    Enum(Box<Enum>),
    /// `typedef` and `using A = B`.
    Alias(Box<Alias>),
    /// `using a::b;`
    Using(Path),
    UsingNamespace(Path),
    NamespaceAlias(Identifier, Path),
    /// `template <...> declaration`. An explicit specialisation has no parameters. It and a partial one
    /// have arguments on the last segment of the declared name. A member template defined outside its
    /// class template nests two of these.
    Template(Vec<TemplateParameter>, Box<Declaration>),
    /// `template void f<int>(int*);` or `template struct A<int>;`
    Instantiation {
        is_extern: bool,
        declaration: Box<Declaration>,
    },
    Friend(Box<Declaration>),
    StaticAssert(Expr),
    Error,
}

/// The keywords of a declaration that matter to the analysis, as a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Specifiers(u32);

impl Specifiers {
    pub const STATIC: Self = Self(1);
    pub const EXTERN: Self = Self(1 << 1);
    pub const INLINE: Self = Self(1 << 2);
    /// Also `consteval`.
    pub const CONSTEXPR: Self = Self(1 << 3);
    pub const VIRTUAL: Self = Self(1 << 4);
    pub const EXPLICIT: Self = Self(1 << 5);
    pub const MUTABLE: Self = Self(1 << 6);
    pub const GLOBAL: Self = Self(1 << 7);
    pub const DEVICE: Self = Self(1 << 8);
    pub const HOST: Self = Self(1 << 9);
    pub const SHARED: Self = Self(1 << 10);
    pub const CONSTANT: Self = Self(1 << 11);
    /// A concept is read as a variable template.
    pub const CONCEPT: Self = Self(1 << 12);

    /// Whether any keyword of `other` is present.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Specifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitOrAssign for Specifiers {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Qualified only for a static member defined outside its class. Empty for an unnamed member.
    pub name: Path,
    pub ty: TypeExpr,
    pub specifiers: Specifiers,
    pub attributes: Vec<Attribute>,
    pub initializer: Option<Initializer>,
    pub bit_width: Option<Expr>,
    /// From the first `*` or the name to the last `]`, without the initialiser.
    pub declarator: TokenRange,
}

/// `auto& [a, b] = x;`
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub names: Vec<Identifier>,
    pub ty: TypeExpr,
    pub initializer: Option<Initializer>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FunctionDeclaration {
    pub name: Path,
    pub kind: FunctionKind,
    pub signature: Signature,
    pub specifiers: Specifiers,
    pub attributes: Vec<Attribute>,
    /// A constructor's `: a(x), Base{y}`.
    pub member_initializers: Vec<(Path, Initializer)>,
    pub body: FunctionBody,
    /// The other reading of `T f(a, b);`, when every parameter is a bare name.
    pub or_variable: Option<Box<Variable>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    /// Operators included.
    Ordinary,
    Constructor,
    Destructor,
    Conversion,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FunctionBody {
    None,
    Defaulted,
    Deleted,
    Block(CompoundStatement),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParameterDeclaration {
    pub name: Option<Identifier>,
    /// For a pack, the pattern: `Ts&&` in `Ts&&... xs`.
    pub ty: TypeExpr,
    pub is_pack: bool,
    pub is_grid_constant: bool,
    /// The `Small` of `Small auto x`.
    pub concept: Option<Path>,
    pub default: Option<Expr>,
    pub range: TokenRange,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub is_union: bool,
    pub name: Option<Path>,
    pub attributes: Vec<Attribute>,
    pub bases: Vec<TypeExpr>,
    /// `None` for a forward declaration.
    pub members: Option<Vec<Declaration>>,
    /// The parts of its body that are private or protected.
    pub hidden: Vec<TokenRange>,
    pub range: TokenRange,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub name: Option<Path>,
    pub is_scoped: bool,
    pub underlying: Option<TypeExpr>,
    pub enumerators: Vec<(Identifier, Option<Expr>)>,
    pub range: TokenRange,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub name: Identifier,
    pub ty: TypeExpr,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TemplateParameter {
    pub name: Option<Identifier>,
    pub kind: TemplateParameterKind,
    pub is_pack: bool,
    pub default: Option<TemplateArgument>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TemplateParameterKind {
    Type,
    Value(TypeExpr),
    Template,
}
