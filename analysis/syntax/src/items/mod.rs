//! Items: the declarations at namespace scope, each with its own tokens.
//!
//! An item answers what it declares and mentions from its tokens alone, and is parsed only when
//! asked. That makes large headers cheap, confines the damage of half-typed code, and lets an edit
//! cost one item.

mod boundary;
mod change;
mod form;
mod passes;
mod split;
mod summary;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock, OnceLock};

pub(crate) use boundary::{looks_like_macro, statement_end};
pub use change::{Change, forget_parses, forget_replaced};
use gpulint_ir::{Position, Site, Span};
use rustc_hash::{FxHashSet, FxHasher};
pub(crate) use split::{Scope, Splitter};
use summary::Summary;
pub(crate) use summary::{is_launch_function, operator_name, specifier};

use crate::ast::{Ast, Specifiers, TokenRange};
use crate::cache::Cache;
use crate::preprocess::definition_place;
use crate::token::{Kind, Token, kind_at, spell};
use crate::{Annotation, SourceFile, Symbol};

/// Syntax trees by fingerprint, weighed in tokens.
static PARSES: LazyLock<Cache<u128, Arc<Ast>>> = LazyLock::new(|| Cache::new(400_000));

/// One declaration at namespace scope. Cheap to clone.
#[derive(Clone)]
pub struct Item(Arc<Contents>);

struct Contents {
    tokens: Box<[Token]>,
    /// Its own file, then those that are included inside an item there. Empty in the prelude.
    files: Arc<[Arc<SourceFile>]>,
    scope: Arc<Scope>,
    summary: OnceLock<Summary>,
    mentions: OnceLock<Vec<Symbol>>,
    has_launch: OnceLock<bool>,
    operators: OnceLock<Box<[Symbol]>>,
    fingerprint: OnceLock<u128>,
    ast: OnceLock<Arc<Ast>>,
}

/// An explicit instantiation, such as `template void f<int, 4>(int*);`.
pub struct Instantiation {
    pub template: Symbol,
    /// The text after the name, cut at every comma: `<int`, `4>(int*);`.
    pub arguments: Vec<String>,
}

impl Item {
    fn new(tokens: &[Token], files: Arc<[Arc<SourceFile>]>, scope: Arc<Scope>) -> Self {
        Self(Arc::new(Contents {
            tokens: tokens.into(),
            files,
            scope,
            summary: OnceLock::new(),
            mentions: OnceLock::new(),
            has_launch: OnceLock::new(),
            operators: OnceLock::new(),
            fingerprint: OnceLock::new(),
            ast: OnceLock::new(),
        }))
    }

    fn summary(&self) -> &Summary {
        self.0.summary.get_or_init(|| Summary::of(&self.0.tokens))
    }

    /// The enclosing namespaces, outermost first. Unnamed and inline ones are left out.
    pub fn namespace(&self) -> &[Symbol] {
        &self.0.scope.namespace
    }

    pub fn inline_namespaces(&self) -> &[Symbol] {
        &self.0.scope.inline_namespaces
    }

    /// The names that it may add to its namespace, unscoped enumerators and friend functions included.
    /// A qualified definition, `void A::f() {}`, gives both `A` and `f`.
    pub fn declares(&self) -> &[Symbol] {
        &self.summary().declares
    }

    /// Every identifier in it, once each.
    pub fn mentions(&self) -> &[Symbol] {
        self.0.mentions.get_or_init(|| mentions(&self.0.tokens))
    }

    /// Whether it may change a variable of this name: it assigns it or a field of it, steps it, reads into it or takes its address.
    pub fn may_write(&self, name: Symbol) -> bool {
        self.0.tokens.windows(3).filter(|three| three[1].text == name).any(|three| {
            use Kind::{Ampersand, Assign, Builtin, CompoundAssign, Dot, ShiftRight, Step};
            match (three[0].kind, three[2].kind) {
                (Builtin | Dot | Kind::Arrow, _) => false,
                (Step | Ampersand | ShiftRight, _) | (_, Assign | CompoundAssign | Step | Dot) => {
                    true
                }
                _ => false,
            }
        })
    }

    /// The token after each `operator` in it, such as `&&`.
    pub fn operators(&self) -> &[Symbol] {
        self.0.operators.get_or_init(|| {
            let pairs = self.0.tokens.windows(2).filter(|pair| pair[0].kind == Kind::Operator);
            pairs.map(|pair| pair[1].text).collect()
        })
    }

    /// Whether it is `using namespace ...;`, which declares nothing and affects every lookup.
    pub fn is_using_directive(&self) -> bool {
        (kind_at(&self.0.tokens, 0), kind_at(&self.0.tokens, 1)) == (Kind::Using, Kind::Namespace)
    }

    pub fn is_prelude(&self) -> bool {
        self.0.files.is_empty()
    }

    /// The file that it starts in; `None` in the prelude.
    pub fn file(&self) -> Option<&Arc<SourceFile>> {
        self.0.files.get(usize::from(self.0.tokens.first()?.file))
    }

    /// Whether it declares or defines a function, or a template of one.
    pub fn is_function(&self) -> bool {
        self.summary().is_function
    }

    /// Whether it may declare a variable that can change.
    pub fn may_be_variable(&self) -> bool {
        use Kind::{Enum, Template, Typedef, Using};
        !self.is_function()
            && !self.specifiers().has(Specifiers::CONSTEXPR)
            && !matches!(kind_at(&self.0.tokens, 0), Enum | Template | Typedef | Using)
    }

    /// Whether it declares a function without its body.
    pub fn is_prototype(&self) -> bool {
        self.is_function() && self.0.tokens.iter().all(|token| token.kind != Kind::OpenBrace)
    }

    /// What it instantiates explicitly, if that is all it does.
    pub fn instantiation(&self) -> Option<Instantiation> {
        let tokens = &*self.0.tokens;
        if kind_at(tokens, 0) != Kind::Template || kind_at(tokens, 1) == Kind::Less {
            return None;
        }
        let template = *self.declares().first()?;
        let name = tokens.iter().position(|token| token.text == template)?;
        let arguments = tokens[name + 1..].split(|token| token.kind == Kind::Comma);
        Some(Instantiation { template, arguments: arguments.map(spell).collect() })
    }

    /// The keywords in front of it, such as `__device__` and `static`.
    pub fn specifiers(&self) -> Specifiers {
        self.summary().specifiers
    }

    /// Whether it declares or defines a `__global__` function.
    pub fn is_kernel(&self) -> bool {
        self.specifiers().has(Specifiers::GLOBAL)
    }

    /// Whether it holds `<<<` or names a function such as `cudaLaunchKernel`.
    pub fn has_launch(&self) -> bool {
        *self.0.has_launch.get_or_init(|| {
            self.0.tokens.windows(3).any(|three| {
                match (three[0].kind, three[1].kind, three[2].kind) {
                    (before, Kind::ShiftLeft, Kind::Less) => before != Kind::Operator,
                    (_, Kind::Identifier, _) => is_launch_function(&three[1].text),
                    _ => false,
                }
            })
        })
    }

    /// A hash of its tokens and namespace, and of no position.
    pub fn fingerprint(&self) -> u128 {
        *self.0.fingerprint.get_or_init(|| {
            let (mut low, mut high) = (DefaultHasher::new(), FxHasher::default());
            self.namespace().hash(&mut low);
            for token in &self.0.tokens {
                let spacing = token.flags & (Token::SPACE_BEFORE | Token::LINE_START);
                (token.text, token.kind, spacing).hash(&mut high);
                token.text.hash(&mut low);
            }
            u128::from(high.finish()) << 64 | u128::from(low.finish())
        })
    }

    /// Its syntax tree, parsed on first use and shared by items with the same tokens.
    pub fn ast(&self) -> &Arc<Ast> {
        self.0.ast.get_or_init(|| {
            PARSES.get(&self.fingerprint()).unwrap_or_else(|| {
                let ast = Arc::new(crate::parse::item(&self.0.tokens));
                PARSES.insert(self.fingerprint(), ast.clone(), self.0.tokens.len());
                ast
            })
        })
    }

    /// The range of all its tokens.
    pub fn range(&self) -> TokenRange {
        TokenRange { start: 0, end: self.0.tokens.len() as u32 }
    }

    pub(crate) fn all_tokens(&self) -> &[Token] {
        &self.0.tokens
    }

    /// The tokens of a range; for an empty one, the nearest token.
    fn tokens(&self, range: TokenRange) -> &[Token] {
        let start = (range.start as usize).min(self.0.tokens.len() - 1);
        &self.0.tokens[start..(range.end as usize).clamp(start + 1, self.0.tokens.len())]
    }

    /// The file and bytes that the user sees of `tokens`.
    fn extent(&self, tokens: &[Token]) -> Option<(&SourceFile, std::ops::Range<u32>)> {
        let first = tokens.first()?;
        let file = self.0.files.get(usize::from(first.file))?;
        let in_file = tokens.iter().filter(|token| token.file == first.file);
        let (start, end) = in_file.fold((first.start, first.end), |(start, end), token| {
            (start.min(token.start), end.max(token.end))
        });
        Some((file, start..end))
    }

    pub fn site(&self, range: TokenRange) -> Site {
        let tokens = self.tokens(range);
        let Some((file, bytes)) = self.extent(tokens) else { return Site::default() };
        let macro_body = macro_body(tokens, &bytes);
        let neighbours = [(range.start as usize).wrapping_sub(1), range.end as usize];
        let form = match macro_body {
            Some(_) => Default::default(),
            None => form::of(tokens, neighbours.map(|index| self.0.tokens.get(index))),
        };
        Site { span: Some(file.span(bytes)), macro_body, form, ..Site::default() }
    }

    /// The text as the user wrote it, on one line; the expansion where the range is part of a macro's body.
    pub fn text(&self, range: TokenRange) -> String {
        let tokens = self.tokens(range);
        let Some((file, bytes)) = self.extent(tokens) else { return spell(tokens) };
        let neighbours = [(range.start as usize).wrapping_sub(1), range.end as usize];
        let neighbours = neighbours.map(|index| self.0.tokens.get(index));
        let is_cut = |token: &Token| {
            neighbours
                .iter()
                .flatten()
                .any(|other| token.start <= other.start && other.end <= token.end)
        };
        if tokens.iter().any(|token| token.has(Token::FROM_BODY) && is_cut(token)) {
            return spell(tokens);
        }
        let written: Vec<_> =
            crate::lexer::Lexer::new(&file.text[bytes.start as usize..bytes.end as usize])
                .collect();
        // Arguments that a body puts side by side need not be neighbours where they are written.
        if written.len() > tokens.len() && !tokens.iter().any(|token| token.has(Token::FROM_BODY)) {
            return spell(tokens);
        }
        spell(&written)
    }

    /// The `// gpulint:` comments directly above it, or at the end of its first line.
    pub fn annotations(&self) -> Vec<Annotation> {
        let (Some(file), Some(first)) = (self.file(), self.0.tokens.first()) else {
            return Vec::new();
        };
        if file.annotations().is_empty() {
            return Vec::new();
        }
        let head = self.0.tokens.iter().take_while(|token| token.kind != Kind::OpenBrace);
        let (start, head_end) =
            (file.position(first.start), file.position(head.last().unwrap_or(first).end));
        let applies = |annotation: &&Annotation| {
            annotation.target.contains(&start)
                || (start..=head_end).contains(&annotation.target.start)
        };
        file.annotations().iter().filter(applies).cloned().collect()
    }

    /// The spelling of each token, after preprocessing.
    pub fn spellings(&self) -> impl Iterator<Item = Symbol> {
        self.0.tokens.iter().map(|token| token.text)
    }
}

impl std::fmt::Debug for Item {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&spell(&self.0.tokens))
    }
}

/// The identifiers among `tokens`, and `this`, once each.
pub(crate) fn mentions(tokens: &[Token]) -> Vec<Symbol> {
    let mut seen = FxHashSet::default();
    let is_name = |token: &&Token| {
        token.kind == Kind::Identifier || token.kind == Kind::Constant && token.text == "this"
    };
    tokens
        .iter()
        .filter(is_name)
        .map(|token| token.text)
        .filter(|&name| seen.insert(name))
        .collect()
}

/// Where `tokens` are spelled, if all that the user sees of them is the use of one macro.
fn macro_body(tokens: &[Token], seen: &std::ops::Range<u32>) -> Option<Span> {
    let mut from_body = tokens
        .iter()
        .filter(|token| token.has(Token::FROM_BODY) && (token.start..token.end) == *seen);
    let first = from_body.clone().next()?;
    // Several macros may have contributed; the outermost supplies the ends, or else the operators.
    let (head, tail) =
        (tokens[0].spelling.definition, tokens[tokens.len() - 1].spelling.definition);
    let definition = if head == tail && head != 0 {
        head
    } else {
        from_body.rfind(|token| token.kind > Kind::CloseParen).unwrap_or(first).spelling.definition
    };
    let (file, first_line) = definition_place(definition)?;
    let places = tokens
        .iter()
        .map(|token| token.spelling)
        .filter(|spelling| spelling.definition == definition);
    let position = |line: u8, column: u32| Position { line: first_line + u32::from(line), column };
    let start = places.clone().map(|place| position(place.line, place.column.into())).min()?;
    let end = places
        .map(|place| position(place.line, u32::from(place.column) + u32::from(place.length)))
        .max()?;
    Some(Span { file, start, end })
}
