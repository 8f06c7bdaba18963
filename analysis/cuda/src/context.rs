//! The state that every part of the front end shares, and the bounds on its work.

use gpulint_ir::{FunctionId, SiteId};
use gpulint_syntax::ast::TokenRange;
use rustc_hash::FxHashSet;

use crate::constants::Constants;
use crate::functions::Functions;
use crate::lower::Storage;
use crate::names::{Index, ItemId, Lookups, Scope, Scopes};
use crate::program::HostGraph;
use crate::templates::{PackExpansion, Templates};
use crate::types::{Classes, Enums, Types};

/// Levels of expressions, statements, types and instantiations that may be open at once.
const MAX_DEPTH: usize = 2400;
/// The steps that one request may take. An attention kernel on CuTe needs about half.
const FUEL: u64 = 12_000_000;
/// What it costs to reach [`MAX_DEPTH`], so that one request does not do so thousands of times.
const OVERFLOW_STEPS: u64 = FUEL / 64;

/// The site of whatever the user did not write.
pub const NO_SITE: SiteId = SiteId(0);

/// Where code runs, which decides what becomes of code that is not understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Host,
    Device,
}

pub struct Context<'a> {
    pub index: Index<'a>,
    pub scopes: Scopes,
    pub lookups: Lookups,
    pub types: Types,
    pub classes: Classes<'a>,
    pub enums: Enums,
    pub templates: Templates<'a>,
    pub functions: Functions<'a>,
    pub constants: Constants,
    pub objects: Vec<Storage<'a>>,
    /// Site `i` is entry `i - 1`. Linking renumbers them and finds their positions.
    pub sites: Vec<(ItemId, TokenRange)>,
    pub host_graph: HostGraph,
    /// See [`Self::consult_body`].
    pub consulted_bodies: FxHashSet<ItemId>,

    /// Where names are looked up now.
    pub scope: Scope,
    /// The user's expression that is being lowered.
    pub current_site: SiteId,
    /// How many bodies have been begun, which numbers the next.
    pub bodies: u32,
    pub side: Side,
    pub expansion: Option<PackExpansion>,
    /// Counts the ill-formed constructs met so far, which [`Self::sfinae`] compares.
    pub ill_formed: u32,
    /// Counts the concepts of template parameters that could not be worked out.
    pub unknown_constraints: u32,
    /// How many functions and initialisers are being lowered, one for the sake of another.
    pub open_functions: u32,
    /// Says which limit has stopped some recursion, and so left unknown what it would have given.
    pub cut_off: Option<String>,
    /// The same, in an earlier request.
    was_cut_off: bool,
    /// A recursion has reached [`MAX_DEPTH`]. Every step fails until the statement that began it is
    /// over; otherwise `f<2 * N>() + f<2 * N + 1>()` would get there again from each level.
    is_unwinding: bool,
    /// The scope of each open step.
    steps: Vec<Scope>,
    fuel: u64,
}

impl<'a> Context<'a> {
    pub fn new(syntax: &'a gpulint_syntax::TranslationUnit) -> Self {
        Self {
            index: Index::new(syntax),
            scopes: Scopes::default(),
            lookups: Lookups::default(),
            types: Types::default(),
            classes: Classes::default(),
            enums: Enums::default(),
            templates: Templates::default(),
            functions: Functions::default(),
            constants: Constants::default(),
            objects: Vec::new(),
            sites: Vec::new(),
            host_graph: HostGraph::default(),
            consulted_bodies: FxHashSet::default(),
            scope: Scope::default(),
            current_site: NO_SITE,
            bodies: 0,
            side: Side::Device,
            expansion: None,
            ill_formed: 0,
            unknown_constraints: 0,
            open_functions: 0,
            cut_off: None,
            was_cut_off: false,
            is_unwinding: false,
            steps: Vec::new(),
            fuel: FUEL,
        }
    }

    /// Starts a request with a full budget.
    pub fn begin(&mut self, side: Side) {
        self.side = side;
        self.fuel = FUEL;
        self.was_cut_off |= self.cut_off.take().is_some();
    }

    /// Whether no limit and no panic has left an answer in the tables half made.
    pub fn is_intact(&self) -> bool {
        !self.was_cut_off
            && self.cut_off.is_none()
            && self.steps.is_empty()
            && self.open_functions == 0
    }

    /// Runs one step of a recursion that input drives; `None` if it is too deep or the budget is spent.
    pub fn bounded<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.is_unwinding &= !self.steps.is_empty();
        if self.is_unwinding {
            return None;
        }
        if self.steps.len() >= MAX_DEPTH {
            self.is_unwinding = true;
            self.spend(OVERFLOW_STEPS);
            self.cut_off = Some(format!(
                "templates nest too deeply{}, beyond {MAX_DEPTH} levels",
                self.busiest_declaration()
            ));
            return None;
        }
        if !self.spend(1) {
            return None;
        }
        self.steps.push(self.scope);
        let result = step(self);
        self.steps.pop();
        Some(result)
    }

    /// Lets work go on after an overflow, if a statement of the outermost function comes next.
    pub fn recover_at_statement(&mut self) {
        self.is_unwinding &= self.open_functions > 1;
    }

    /// Such as `` in `f` ``: the user's declaration that most of the open steps lie in.
    fn busiest_declaration(&self) -> String {
        let mut items: Vec<ItemId> = self.steps.iter().map(|&it| self.scopes.item(it)).collect();
        items.retain(|&item| !self.index.is_prelude(item));
        items.sort_unstable_by_key(|item| item.index());
        let most = items.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        let name = most.and_then(|run| self.index.item(run[0]).declares().first());
        name.map_or_else(String::new, |name| format!(" in `{name}`"))
    }

    /// Takes `steps` from the budget, and says whether any is left.
    pub fn spend(&mut self, steps: u64) -> bool {
        if (1..=steps).contains(&self.fuel) && !self.is_unwinding {
            self.cut_off = Some(format!(
                "the code is too large: the limit of {} million steps was reached{}",
                FUEL / 1_000_000,
                self.busiest_declaration()
            ));
        }
        self.fuel = self.fuel.saturating_sub(steps);
        self.fuel > 0
    }

    /// Runs `work` in another scope. What it declares ends with it.
    pub fn within<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    /// Runs `work` as a SFINAE context: says whether it was well-formed, and does not pass its errors
    /// on.
    pub fn sfinae<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = self.ill_formed;
        let result = work(self);
        (result, std::mem::replace(&mut self.ill_formed, before) == before)
    }

    /// Counts code that C++ forbids. It is lowered all the same, and only a SFINAE context minds.
    pub fn reject_if(&mut self, is_ill_formed: bool) {
        self.ill_formed += u32::from(is_ill_formed);
    }

    /// A new site in the current item. Prelude code takes the site that led to it.
    pub fn site(&mut self, range: TokenRange) -> SiteId {
        if self.in_prelude() {
            return self.current_site;
        }
        self.sites.push((self.scopes.item(self.scope), range));
        SiteId::new(self.sites.len())
    }

    /// Records that a function's body decides something outside its own IR, such as a type or a
    /// constant. That is remembered, so any later program may rest on it without holding the function.
    pub fn consult_body(&mut self, function: FunctionId) {
        self.consulted_bodies.insert(self.scopes.item(self.functions[function].scope));
    }

    pub fn in_prelude(&self) -> bool {
        self.index.is_prelude(self.scopes.item(self.scope))
    }

    /// The user's text at a site, if it has at most `longest` bytes.
    pub fn text_at(&self, site: SiteId, longest: usize) -> Option<String> {
        let &(item, range) = self.sites.get(site.index().checked_sub(1)?)?;
        let is_short = range.end.saturating_sub(range.start) as usize <= longest;
        is_short.then(|| self.index.item(item).text(range)).filter(|text| text.len() <= longest)
    }
}
