//! The engine's threads: one for each running request, and the workers that requests share.
//!
//! Each reserves a large stack. Where the address space is limited there are fewer of them, down to
//! a single one, for which requests take turns. No result depends on their number.

use std::num::NonZeroUsize;
use std::sync::{Condvar, LazyLock, Mutex, PoisonError};

use gpulint_toolchain::address_space_limit;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::inputs::lock;

/// The front end's recursion is bounded but deep. Only the pages that it touches are ever mapped.
const STACK_BYTES: usize = 256 << 20;
/// Stacks take one part in this many of a limited address space, and the heap the rest.
const STACK_SHARE: u64 = 3;

static THREADS: LazyLock<Threads> = LazyLock::new(Threads::new);

#[derive(Debug, thiserror::Error)]
#[error(
    "the system refused a thread with a stack of {} MB: {}; raise `ulimit -v`, `-d` or `-u`",
    STACK_BYTES >> 20,
    .0
)]
pub struct ThreadRefused(ThreadPoolBuildError);

struct Threads {
    /// `None` where there is room or use for fewer than two.
    workers: LazyLock<Option<ThreadPool>>,
    requests: Mutex<RequestThreads>,
    on_idle: Condvar,
    most_requests: usize,
}

/// Each is a pool of one thread, which can run a closure that borrows.
#[derive(Default)]
struct RequestThreads {
    idle: Vec<ThreadPool>,
    started: usize,
}

/// A request's thread, which is idle again when this is dropped.
struct Lease(Option<ThreadPool>);

fn start(count: usize, name: &'static str) -> Result<ThreadPool, ThreadPoolBuildError> {
    let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES);
    builder.thread_name(move |index| format!("{name}-{index}")).build()
}

/// How many stacks the address space has room for.
fn most_stacks() -> usize {
    let fitting = |bytes: u64| (bytes / STACK_SHARE / STACK_BYTES as u64).max(1) as usize;
    address_space_limit().map_or(usize::MAX, fitting)
}

fn worker_count() -> usize {
    let chosen = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
    let wanted = chosen.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    Some(wanted.min(most_stacks() - 1)).filter(|&count| count > 1).unwrap_or(0)
}

fn start_workers() -> Option<ThreadPool> {
    Some(worker_count()).filter(|&count| count > 0).and_then(|count| start(count, "worker").ok())
}

impl Threads {
    fn new() -> Self {
        Self {
            workers: LazyLock::new(start_workers),
            requests: Mutex::default(),
            on_idle: Condvar::new(),
            most_requests: most_stacks() - worker_count(),
        }
    }

    /// Takes an idle thread, starts one, or waits for one. It fails only if there is none at all.
    fn lease(&self) -> Result<Lease, ThreadRefused> {
        let mut requests = lock(&self.requests);
        if requests.idle.is_empty() && requests.started < self.most_requests {
            match start(1, "request") {
                Ok(thread) => {
                    requests.started += 1;
                    return Ok(Lease(Some(thread)));
                }
                Err(error) if requests.started == 0 => return Err(ThreadRefused(error)),
                Err(_) => {}
            }
        }
        let waited = self.on_idle.wait_while(requests, |requests| requests.idle.is_empty());
        Ok(Lease(waited.unwrap_or_else(PoisonError::into_inner).idle.pop()))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&THREADS.requests).idle.extend(self.0.take());
        THREADS.on_idle.notify_one();
    }
}

/// Starts the first thread for requests. Once that has succeeded, no request fails for lack of one.
pub fn start_threads() -> Result<(), ThreadRefused> {
    THREADS.lease().map(drop)
}

/// Runs `work` on a thread with a large stack, and waits for it.
pub(crate) fn run_request<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let lease = THREADS.lease().expect("`start_threads` should have reported this");
    lease.0.as_ref().expect("a lease holds its thread until it is dropped").install(work)
}

pub(crate) fn workers() -> Option<&'static ThreadPool> {
    THREADS.workers.as_ref()
}

/// Runs `work` on each worker and on each idle thread for requests, and waits for them.
pub fn on_each_thread(work: fn()) {
    let run = |pool: &ThreadPool| drop(pool.broadcast(|_| work()));
    workers().into_iter().for_each(run);
    lock(&THREADS.requests).idle.iter().for_each(run);
}
