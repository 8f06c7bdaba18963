//! The values that a user gives for what a launch leaves open.

use std::collections::BTreeMap;

/// From flags, from a comment, or from a kernel's settings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LaunchValues {
    pub grid: Option<[u32; 3]>,
    /// The text of each value, by the name of a parameter or of its field.
    pub arguments: BTreeMap<String, String>,
}
