//! What makes a finding the same one after its lines have moved.
//!
//! Positions and messages are left out: the first change with every edit above, the second with
//! the target and with gpulint's version.

use std::collections::HashMap;

use gpulint_engine::Finding;
use serde::{Deserialize, Serialize};

use crate::sources::SourceFiles;
use crate::wording::one_line;

/// Enough code to tell findings apart, and little enough to read in a baseline.
const CODE_CHARACTERS: usize = 160;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FindingKey {
    pub file: String,
    /// `None` in code that kernels can share, whose finding names whichever of them was checked.
    pub kernel: Option<String>,
    pub rule: String,
    pub code: String,
}

impl FindingKey {
    /// `file` is the finding's file, named in a way that does not depend on the checkout's place.
    pub fn of(finding: &Finding, file: String, sources: &SourceFiles) -> Self {
        let code = sources.code(&finding.span);
        // The cut counts only what `unspaced` keeps, so that reformatting does not move it.
        let mut visible = code.char_indices().filter(|(_, character)| !character.is_whitespace());
        let end = visible.nth(CODE_CHARACTERS).map_or(code.len(), |(offset, _)| offset);
        Self {
            file,
            kernel: finding.own_kernel().map(|name| name.to_string()),
            rule: finding.rule.to_owned(),
            code: one_line(&code[..end], 2 * CODE_CHARACTERS),
        }
    }

    /// The form to compare, which a code formatter does not change.
    pub fn unspaced(&self) -> Self {
        Self { code: self.code.split_whitespace().collect(), ..self.clone() }
    }
}

/// A distinct, stable hash for each finding, by which code hosts follow it from commit to commit.
pub fn fingerprints(findings: &[Finding], sources: &SourceFiles) -> Vec<String> {
    let mut seen = HashMap::new();
    let fingerprint = |finding: &Finding| {
        let file = sources.name_in_checkout(&finding.span.file);
        let identity = FindingKey::of(finding, file, sources).unspaced();
        let occurrence = *seen.entry(identity.clone()).and_modify(|n| *n += 1).or_insert(0u32);
        let FindingKey { file, kernel, rule, code } = identity;
        let parts = [file, kernel.unwrap_or_default(), rule, code, occurrence.to_string()];
        blake3::hash(parts.join("\0").as_bytes()).to_hex()[..32].to_owned()
    };
    findings.iter().map(fingerprint).collect()
}
