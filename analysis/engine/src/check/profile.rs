//! Reads the profile that the user named, once for each version of it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use gpulint_evidence::apply_profile;
use gpulint_ir::Problem;
use gpulint_toolchain::Profile;

use super::Outcome;
use crate::evaluate::toolchain;
use crate::inputs::files::{self, Stamp};
use crate::inputs::{Db, Session, lock};

struct LoadedProfile {
    version: (PathBuf, Stamp),
    profile: Result<Arc<Profile>, String>,
}

/// Reading a report runs `ncu`, which a request must be able to stop, so that is no query.
#[salsa::tracked(no_eq)]
fn last_loaded(_db: &dyn Db) -> Mutex<Option<LoadedProfile>> {
    Mutex::default()
}

/// `outcome.kernels` is filled whenever a profile is set.
pub(super) fn apply(session: Session<'_>, outcome: &mut Outcome) {
    let Some(path) = &session.overrides().profile else { return };
    let Outcome { kernels, findings, errors, notes, .. } = outcome;
    match load(session, path).map(|profile| apply_profile(&profile, kernels, findings)) {
        Err(cause) => errors.push(Problem::in_file(path, cause)),
        Ok(false) if session.may_compile() => notes
            .push(Problem::in_file(path, "it measures no line of the kernels that were analysed")),
        Ok(_) => {}
    }
}

fn load(session: Session<'_>, path: &Path) -> Result<Arc<Profile>, String> {
    let version = (path.to_owned(), files::stamp(session.db, path));
    let mut loaded = lock(last_loaded(session.db));
    if let Some(known) = loaded.as_ref().filter(|known| known.version == version) {
        return known.profile.clone();
    }
    let stop = session.cancellation.cloned().unwrap_or_default();
    let read = toolchain(session.overrides()).read_profile(path, &stop);
    session.stop_if_cancelled();
    let profile = read.map(Arc::new).map_err(|error| error.to_string());
    loaded.insert(LoadedProfile { version, profile }).profile.clone()
}
