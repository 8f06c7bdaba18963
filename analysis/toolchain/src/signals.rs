//! Cleans up after the tools when gpulint is interrupted.
//!
//! Tools run in process groups of their own, which Ctrl-C does not reach. So while any workspace
//! exists, a terminating signal is only noted: each run then kills its tool and removes its folder,
//! and the last one raises the signal again.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

#[derive(Default)]
struct Signals {
    deferrals: Mutex<usize>,
    is_idle: Arc<AtomicBool>,
    pending: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals::default();
    for signal in [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| is_fatal(signal)) {
        flag::register_usize(signal, signals.pending.clone(), signal as usize)
            .and_then(|_| flag::register_conditional_default(signal, signals.is_idle.clone()))
            .expect("these signals can be caught");
    }
    signals
});

/// False for a signal that is ignored, as under `nohup`, or handled elsewhere.
fn is_fatal(signal: libc::c_int) -> bool {
    // SAFETY: with no new action, the call only fills in the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_DFL
    }
}

pub(crate) fn is_interrupted() -> bool {
    SIGNALS.pending.load(SeqCst) != 0
}

/// Holds back terminating signals for as long as it lives.
pub(crate) struct SignalDeferral;

impl SignalDeferral {
    pub fn new() -> Self {
        Self::count(1);
        Self
    }

    /// Returns how many there are after the change.
    fn count(change: isize) -> usize {
        let mut deferrals = SIGNALS.deferrals.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals = deferrals.strict_add_signed(change);
        SIGNALS.is_idle.store(*deferrals == 0, SeqCst);
        *deferrals
    }
}

impl Drop for SignalDeferral {
    fn drop(&mut self) {
        let is_last = Self::count(-1) == 0;
        while is_interrupted() {
            if is_last {
                _ = low_level::emulate_default_handler(SIGNALS.pending.load(SeqCst) as libc::c_int);
            }
            std::thread::park();
        }
    }
}
