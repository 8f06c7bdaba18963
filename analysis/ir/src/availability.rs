//! Which NVIDIA targets have an instruction or an intrinsic.

/// Compute capabilities are given as 80 for sm_80.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Availability {
    /// This compute capability and every later one.
    Since(u32),
    /// Removed with this compute capability.
    Before(u32),
    /// Only targets with a suffix.
    Suffixed {
        /// Those whose `f` and `a` targets have it.
        family: &'static [u32],
        /// Those whose `a` target alone has it.
        specific: &'static [u32],
    },
}

/// Which targets of one compute capability have something. Each includes those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// `sm_100`.
    Plain,
    /// `sm_100f`.
    Family,
    /// `sm_100a`.
    Specific,
}

impl Availability {
    /// `None` if no target of this compute capability has it.
    pub fn on(self, capability: u32) -> Option<Support> {
        match self {
            Self::Since(first) => (capability >= first).then_some(Support::Plain),
            Self::Before(end) => (capability < end).then_some(Support::Plain),
            Self::Suffixed { family, .. } if family.contains(&capability) => Some(Support::Family),
            Self::Suffixed { specific, .. } => {
                specific.contains(&capability).then_some(Support::Specific)
            }
        }
    }
}
