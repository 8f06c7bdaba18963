//! Targets and their names.

use std::fmt::{self, Debug, Display, Formatter};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::architecture::{ARCHITECTURES, Architecture, NAMED_ARCHITECTURES};
use crate::card::{BEST_KNOWN, CARDS};
use crate::{Card, CudaArch, Limits, Throughput, Vendor, Words};

/// A GPU to analyse for: an architecture such as `sm_90a`, or a card such as `h100`.
///
/// It displays as the name that it was made from, and sorts NVIDIA first, oldest first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Target {
    architecture: u8,
    variant: Variant,
    card: Option<u8>,
}

/// The suffix of an NVIDIA architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Variant {
    Plain,
    /// `f`: features that later members of the same family have too.
    Family,
    /// `a`: features of this architecture alone.
    Specific,
}

impl Variant {
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Family => "f",
            Self::Specific => "a",
        }
    }
}

impl Target {
    /// Every architecture, without suffix or card.
    pub fn architectures() -> impl Iterator<Item = Self> {
        (0..NAMED_ARCHITECTURES as u8).map(|architecture| Self {
            architecture,
            variant: Variant::Plain,
            card: None,
        })
    }

    /// Every card.
    pub fn cards() -> impl Iterator<Item = Self> {
        CARDS.iter().zip(0..).filter_map(|(card, index)| {
            Some(Self { card: Some(index), ..Self::named(card.architecture)? })
        })
    }

    /// The NVIDIA architecture of a compute capability, given as 90 for 9.0.
    pub fn from_compute_capability(capability: u32) -> Option<Self> {
        Self::architectures().find(|target| target.compute_capability() == Some(capability))
    }

    fn named(name: &str) -> Option<Self> {
        Self::architectures().find(|target| target.table().name == name)
    }

    pub(crate) fn table(self) -> &'static Architecture {
        &ARCHITECTURES[usize::from(self.architecture)]
    }

    pub fn vendor(self) -> Vendor {
        self.table().vendor()
    }

    pub fn words(self) -> &'static Words {
        self.table().words
    }

    /// The threads of one warp or wavefront.
    pub fn lanes(self) -> u32 {
        self.table().lanes
    }

    /// The same GPU with wavefronts of 64 lanes or of its own size, where it has the choice.
    pub fn with_wavefront64(self, is_asked: bool) -> Self {
        let fits = |other: &Architecture| {
            other.name == self.table().name && (!is_asked || other.lanes == 64)
        };
        let architecture = ARCHITECTURES.iter().position(fits);
        Self { architecture: architecture.map_or(self.architecture, |index| index as u8), ..self }
    }

    /// 90 for sm_90, a tenth of `__CUDA_ARCH__`; `None` for AMD.
    pub fn compute_capability(self) -> Option<u32> {
        self.table().capability
    }

    pub fn variant(self) -> Variant {
        self.variant
    }

    /// `Hopper`, `CDNA 3`.
    pub fn family(self) -> &'static str {
        self.table().family
    }

    /// This target without its card. It displays as the name that a compiler takes.
    pub fn architecture(self) -> Self {
        Self { card: None, ..self }
    }

    pub fn limits(self) -> &'static Limits {
        &self.table().limits
    }

    pub fn throughput(self) -> &'static Throughput {
        &self.table().throughput
    }

    /// The card that the user named.
    pub fn named_card(self) -> Option<&'static Card> {
        self.card.map(|index| &CARDS[usize::from(index)])
    }

    /// The named card, or else the best-known card of the architecture.
    pub fn card(self) -> Option<&'static Card> {
        self.named_card().or_else(|| {
            let cards = CARDS.iter().filter(|card| card.architecture == self.table().name);
            cards.max_by_key(|card| BEST_KNOWN.contains(&card.name))
        })
    }

    /// Whether memory costs were checked against this architecture's counters, or are only modelled.
    pub fn is_measured(self) -> bool {
        self.compute_capability() == Some(90)
    }

    fn from_capability_text(text: &str) -> Option<Self> {
        let CudaArch { capability, variant } = CudaArch::of_version(text)?;
        Some(Self { variant, ..Self::from_compute_capability(capability)? })
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::from_compute_capability(80).expect("sm_80 is in the table")
    }
}

/// Lower case, without the separators that people write in several ways.
fn simplified(name: &str) -> String {
    name.to_ascii_lowercase().replace([' ', '-', '_'], "")
}

impl FromStr for Target {
    type Err = UnknownTarget;

    /// Also takes `compute_90`, `9.0`, `RTX 4090` and `gfx942:xnack-`.
    fn from_str(text: &str) -> Result<Self, UnknownTarget> {
        let name = simplified(text.split(':').next().unwrap_or(text));
        let capability = ["sm", "compute"].iter().find_map(|prefix| name.strip_prefix(prefix));
        Self::from_capability_text(capability.unwrap_or(&name))
            .or_else(|| Self::named(&name))
            .or_else(|| Self::cards().find(|card| simplified(&card.to_string()) == name))
            .ok_or_else(|| UnknownTarget { name: text.to_owned() })
    }
}

impl Display for Target {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.named_card() {
            Some(card) => out.pad(card.name),
            None => out.pad(&[self.table().name, self.variant.suffix()].concat()),
        }
    }
}

impl Debug for Target {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, out)
    }
}

impl Serialize for Target {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// A name that is no target. Its message suggests the nearest one, and lists the choices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownTarget {
    name: String,
}

impl UnknownTarget {
    fn nearest(&self) -> Option<Target> {
        let name = simplified(&self.name);
        Target::architectures().chain(Target::cards()).find(|target| {
            strsim::damerau_levenshtein(&name, &simplified(&target.to_string())) == 1
        })
    }
}

impl Display for UnknownTarget {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "unknown target `{}`", self.name)?;
        if let Some(nearest) = self.nearest() {
            write!(out, " (did you mean `{nearest}`?)")?;
        }
        let names: Vec<String> = Target::architectures().map(|target| target.to_string()).collect();
        write!(out, "; use one of {}, or a card such as h100, rtx4090 or mi300x", names.join(", "))
    }
}

impl std::error::Error for UnknownTarget {}
