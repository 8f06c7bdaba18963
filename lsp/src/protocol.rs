//! What gpulint adds to the protocol. `editors/vscode/src/protocol.ts` is the other side.
//!
//! The strings are plain text, in which backticks mark the user's own names.

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{Location, Position, Range, TextDocumentIdentifier, Url};

/// Commands that take a [`Place`], and open a page about the kernel or the document there.
pub(crate) const SHOW_KERNEL: &str = "gpulint.server.showKernel";
pub(crate) const SHOW_ASSEMBLY: &str = "gpulint.server.showAssembly";
pub(crate) const DOCTOR: &str = "gpulint.server.doctor";

/// A `TextDocumentPositionParams`, to which a lens adds its target.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Place {
    pub text_document: TextDocumentIdentifier,
    pub position: Position,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

/// Sent after each analysis of a document, to editors that ask for `statusNotifications`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Status {
    pub uri: Url,
    pub targets: Vec<String>,
    pub kernels: usize,
    /// Where the figures come from, and what was not analysed.
    pub notes: Vec<String>,
    pub complete: bool,
    pub obstacle: Option<Obstacle>,
}

/// Why a document has no compiled code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Obstacle {
    pub cause: String,
    pub remedy: String,
    /// A compiler was meant to run, and could not or gave an error.
    pub failed: bool,
    /// The first lines that it printed.
    pub log: Vec<String>,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "gpulint/status";
}

/// An element of the answer to `gpulint/targets`.
#[derive(Debug, Serialize)]
pub(crate) struct TargetChoice {
    pub name: String,
    pub description: String,
}

/// An element of the answer to `gpulint/kernels`: one instance, launch shape and target.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Kernel {
    pub name: String,
    /// Without template arguments where they are long, and with all of them.
    pub short_name: String,
    pub full_name: String,
    /// Tells it from the kernel's other instances.
    pub label: String,
    /// The definition and the launches, as far as they are in the document.
    pub ranges: Vec<Range>,
    /// The lines of the document's other functions that it runs.
    pub helpers: Vec<Range>,
    pub target: String,
    pub block: String,
    pub block_origin: String,
    pub time: Option<Time>,
    /// What matters most comes first.
    pub findings: Vec<KernelFinding>,
    pub pipeline: Option<Pipeline>,
    pub figures: Vec<Figure>,
    /// What would raise the occupancy.
    pub next_step: Option<String>,
    pub incomplete: Option<String>,
    pub charts: Vec<Chart>,
    pub accesses: Vec<Access>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Time {
    /// `None` where the size of the problem is not known.
    pub value: Option<String>,
    pub bound: &'static str,
    pub card: &'static str,
    /// The microseconds of a profile.
    pub measured: Option<f64>,
    /// Since the file was saved: in words, and as the time then over the time now.
    pub change: Option<String>,
    pub speedup: Option<f64>,
    /// The busiest first.
    pub loads: Vec<Load>,
    pub next_step: Option<String>,
    pub traffic: Option<String>,
    pub basis: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Load {
    pub unit: &'static str,
    /// Of the unit's peak, from 0 to 1.
    pub share: f64,
    pub percent: String,
    pub bound: bool,
}

/// All the places that one change would mend.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct KernelFinding {
    pub rule: &'static str,
    pub severity: &'static str,
    pub message: String,
    pub help: Option<String>,
    pub gain: Option<f64>,
    pub gain_text: Option<String>,
    /// The worst first.
    pub sites: Vec<Site>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Site {
    pub location: Location,
    pub label: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Pipeline {
    pub summary: String,
    pub roles: Vec<Role>,
    pub rings: Vec<Ring>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Role {
    pub threads: String,
    pub work: String,
    /// What `setmaxnreg` leaves it.
    pub registers: Option<u32>,
    pub location: Option<Location>,
}

/// A barrier for each stage.
#[derive(Debug, Serialize)]
pub(crate) struct Ring {
    pub name: String,
    pub stages: u32,
    /// What completes a phase.
    pub phase: String,
    /// Indices into the roles.
    pub arriving: Vec<usize>,
    pub waiting: Vec<usize>,
    pub location: Option<Location>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Figure {
    pub label: String,
    pub value: String,
    pub detail: String,
}

/// Occupancy, from 0 to 1, as one resource varies.
#[derive(Debug, Serialize)]
pub(crate) struct Chart {
    pub title: String,
    pub points: Vec<(f64, f64)>,
    pub current: (f64, f64),
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Access {
    pub location: Location,
    pub title: String,
    /// The cost in words, or why it is not known.
    pub summary: String,
    /// The cost as a multiple of the ideal.
    pub ratio: Option<f64>,
    pub notes: Vec<String>,
    pub lane_map: Option<LaneMap>,
}

/// One request of one warp: which banks or sectors its lanes touch.
#[derive(Debug, Serialize)]
pub(crate) struct LaneMap {
    pub warp: u32,
    pub unit: &'static str,
    /// For each lane, its indices into `slots`; none if the lane is inactive.
    pub lanes: Vec<Vec<usize>>,
    pub slots: Vec<Slot>,
    pub caption: String,
    /// The caption, after the warp's number in the vendor's word.
    pub sentence: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Slot {
    pub label: String,
    /// How full to draw it, from 0 to 1.
    pub fill: f64,
    pub wasteful: bool,
}

/// The answer to `gpulint/assembly`.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Assembly {
    pub lines: Vec<AssemblyLine>,
}

#[derive(Debug, Serialize)]
pub(crate) struct AssemblyLine {
    pub text: String,
    /// Whether it was compiled from the line that was asked about.
    pub marked: bool,
}
