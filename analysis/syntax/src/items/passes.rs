//! Whether the host pass of a unit differs from its device pass in anything that host code can see.

use rustc_hash::FxHashMap;

use super::{Change, Item};
use crate::ast::Specifiers;
use crate::{Symbol, TranslationUnit};

impl Item {
    /// Identifies a function whose body means nothing to host code, by its place and name.
    fn device_function(&self) -> Option<(Symbol, u32, &[Symbol])> {
        let specifiers = self.specifiers();
        let is_for_device = self.is_function()
            && specifiers.has(Specifiers::DEVICE | Specifiers::GLOBAL)
            && !specifiers.has(Specifiers::HOST | Specifiers::CONSTEXPR);
        let file = self.file().filter(|_| is_for_device)?;
        Some((file.key, self.0.tokens[0].start, self.declares()))
    }
}

impl TranslationUnit {
    /// Gives this host pass the device pass's kernels and device functions, so that none is parsed
    /// twice. Returns whether the two still differ.
    pub fn share_device_code(&mut self, device: &Self) -> bool {
        let functions: FxHashMap<_, _> =
            device.items.iter().filter_map(|item| Some((item.device_function()?, item))).collect();
        for item in &mut self.items {
            if let Some(&shared) = item.device_function().and_then(|key| functions.get(&key)) {
                *item = shared.clone();
            }
        }
        let differs = |(ours, theirs): (&Item, &Item)| ours.change_from(theirs) != Change::Nothing;
        self.items.len() != device.items.len() || self.items.iter().zip(&device.items).any(differs)
    }
}
