//! What names mean. Nothing is declared ahead: a lookup parses the items that may declare the name,
//! and makes their entity then.

mod access;
mod declarations;
mod index;
mod lookup;
mod scope;

use std::rc::Rc;

pub use declarations::{Found, Owner};
pub use index::{Index, ItemId, NamespaceId};
pub use lookup::Lookups;
pub use scope::{Scope, ScopeKind, Scopes};

use crate::functions::OverloadId;
use crate::lower::Value;
use crate::templates::TemplateId;
use crate::types::{ClassId, Ty};

#[derive(Clone, Debug)]
pub enum Entity {
    Namespace(NamespaceId),
    Type(Ty),
    /// A class, alias or variable template.
    Template(TemplateId),
    Functions(Rc<[OverloadId]>),
    /// A constant, or a variable with static storage.
    Value(Value),
    /// A variable of the body with this number, which no other body can reach.
    Local(Value, u32),
    /// A data member of this class, which needs an object.
    Field(ClassId),
    Pack(Rc<[Entity]>),
    /// In a pattern, an element of a pack that stands for any number of them.
    PackExpansion(Rc<Entity>),
    /// A value or template parameter of a pattern, yet to be deduced.
    Placeholder(u32),
}

impl Entity {
    /// Whether it is a variable or a function.
    pub fn is_value(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Local(..) | Self::Field(_) | Self::Functions(_))
    }
}
