//! The language server.
//!
//! Messages flow one way, so that nothing can reorder edits or wait in a circle:
//!
//! ```text
//! stdin ─ transport ─ handlers ─ session ─┬─ checks, requests, compiles (a thread each)
//!                   (only enqueue)        └─ outbox ─ stdout
//! ```
//!
//! The `session` thread owns the documents and the engine's host, and never analyses. Each of the
//! `features` is a function from a `view` of one analysed document to a protocol value.

mod capabilities;
mod document;
mod features;
mod handlers;
mod markdown;
mod outbox;
mod pages;
mod protocol;
mod session;
mod settings;
mod times;
mod transport;
mod view;

use std::io;

use tower_lsp::{LspService, Server};

use crate::handlers::Handlers;
use crate::outbox::Outbox;
use crate::session::{Event, Session};

/// Serves one editor on standard input and output, until it says `exit` or goes away.
///
/// Returns whether it said `shutdown` first. `release_memory` makes the allocator return the free memory of the
/// thread that calls it.
pub fn serve(release_memory: fn()) -> io::Result<bool> {
    gpulint_engine::start_threads().map_err(io::Error::other)?;
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let (outbox, deliveries) = Outbox::new();
    let (events, session) = Session::spawn(outbox, release_memory)?;
    let (service, socket) = LspService::build(|client| {
        runtime.spawn(deliveries.send_to(client));
        Handlers::new(events.clone())
    })
    .custom_method("gpulint/kernels", Handlers::kernels)
    .custom_method("gpulint/assembly", Handlers::assembly)
    .custom_method("gpulint/targets", Handlers::targets)
    .custom_method(transport::MALFORMED, Handlers::malformed)
    .finish();

    // A request that waits for the analysis must never hold up the edits behind it.
    let server = Server::new(transport::stdin()?, tokio::io::stdout(), socket);
    runtime.block_on(server.concurrency_level(usize::MAX).serve(service));

    events.send(Event::Exit);
    Ok(session.join().unwrap_or(false))
}
