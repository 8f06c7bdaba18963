//! Standard input, mended for tower-lsp.
//!
//! Left alone, tower-lsp stops at the first message that is not valid JSON (half an emoji is
//! enough), goes on after `exit`, rejects `"params": null`, never answers a `$/` request, and fails
//! `initialize` over a value of an enumeration that it does not know. A thread reads the messages,
//! and passes on ones that it takes.

use std::io::{self, BufRead, Read};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use serde_json::{Value, json};
use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::mpsc;

/// The request that stands in for a message that could not be parsed, so that it gets its error.
pub(crate) const MALFORMED: &str = "gpulint/malformed";

const LONGEST_HEADER: u64 = 4096;

/// The mended stream. It ends at `exit`.
pub(crate) struct Input {
    frames: mpsc::Receiver<Vec<u8>>,
    current: io::Cursor<Vec<u8>>,
}

pub(crate) fn stdin() -> io::Result<Input> {
    let (sender, frames) = mpsc::channel(64);
    std::thread::Builder::new().name("input".into()).spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(message) = read_body(&mut input).map(mend) {
            let body = message.to_string();
            let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
            if message["method"] == "exit" || sender.blocking_send(frame.into_bytes()).is_err() {
                break;
            }
        }
    })?;
    Ok(Input { frames, current: io::Cursor::default() })
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.current.fill_buf()?.is_empty() {
            let frame = ready!(self.frames.poll_recv(context));
            self.current = io::Cursor::new(frame.unwrap_or_default());
        }
        Pin::new(&mut self.current).poll_read(context, buffer)
    }
}

/// The next message's body, or `None` at the end of the input.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.split_once("content-length:") {
            length = value.trim().parse::<u64>().ok();
        } else if let ("", Some(length)) = (line.trim(), length) {
            let mut body = Vec::new();
            let read = input.take(length).read_to_end(&mut body).ok()?;
            return (read as u64 == length).then_some(body);
        }
    }
}

fn mend(body: Vec<u8>) -> Value {
    let parsed = serde_json::from_slice::<Value>(&body)
        .or_else(|_| serde_json::from_str(&without_broken_characters(&body)));
    let mut message = match parsed {
        Ok(message) if is_well_formed(&message) => message,
        _ => return json!({ "jsonrpc": "2.0", "id": null, "method": MALFORMED }),
    };
    let takes_none = message["method"] == "shutdown" || message["params"].is_null();
    if let (true, Some(fields)) = (takes_none, message.as_object_mut()) {
        fields.remove("params");
    }
    let (method, is_request) = (message["method"].as_str(), message.get("id").is_some());
    match method {
        Some("initialize") => keep_capabilities_unparsed(&mut message),
        Some(method) if is_request && method.starts_with("$/") => {
            message["method"] = format!("request {method}").into()
        }
        _ => {}
    }
    message
}

/// Moves the client's capabilities to `experimental`, which tower-lsp passes on as JSON. `trace`, the
/// only other enumeration, is not used.
fn keep_capabilities_unparsed(initialize: &mut Value) {
    if let Some(Value::Object(params)) = initialize.get_mut("params") {
        let capabilities = params.remove("capabilities");
        params.insert("capabilities".into(), json!({ "experimental": capabilities }));
        params.remove("trace");
    }
}

fn is_well_formed(message: &Value) -> bool {
    use serde::Deserialize;
    use tower_lsp::jsonrpc::{Request, Response};
    Request::deserialize(message).is_ok() || Response::deserialize(message).is_ok()
}

/// Replaces each byte that is not UTF-8, and each escape of half a surrogate pair, by a `?`. That
/// is one unit in either encoding, so the editor's columns still hold.
fn without_broken_characters(body: &[u8]) -> String {
    let text: String = body
        .utf8_chunks()
        .flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]])
        .collect();
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(text.len());
    let mut rest = text.as_str();
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (kept, length) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (&rest[..12], 12),
            (Some(0xD800..=0xDFFF), _) => ("?", 6),
            _ if rest.starts_with("\\\\") => (&rest[..2], 2),
            _ => (&rest[..1], 1),
        };
        mended.push_str(kept);
        rest = &rest[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn broken_characters_keep_their_width() {
        let body = [br#""\ud83d\ude00 \ud83d \\ud83d \ude00 "#.as_slice(), b"\xe9\""].concat();
        let text: String = serde_json::from_str(&without_broken_characters(&body)).unwrap();
        assert_eq!(text, "😀 ? \\ud83d ? ?");
    }

    #[test]
    fn reading_skips_noise_and_stops_at_a_truncated_body() {
        let mut input: &[u8] = b"noise\r\n\r\ncontent-length: 2\r\nContent-Type: x\r\n\r\n{}\
            Content-Length: 9\r\n\r\n{";
        assert_eq!(read_body(&mut input), Some(b"{}".to_vec()));
        assert_eq!(read_body(&mut input), None);
    }
}
