"""Just enough of a language client to type into one file and wait for its diagnostics."""

import json
import queue
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import IO, Any

Message = dict[str, Any]

SECONDS_ALLOWED = 120


class Editor:
    """Opens a file, with the cursor on a new line at the top of one of its kernels."""

    def __init__(self, gpulint: Path, root: Path, file: Path, options: Message) -> None:
        pipe = subprocess.PIPE
        self._server = subprocess.Popen([gpulint, "server"], cwd=root, stdin=pipe, stdout=pipe)
        self._messages: queue.Queue[Message] = queue.Queue()
        threading.Thread(target=self._read, args=[self._server.stdout], daemon=True).start()
        self._uri = file.as_uri()
        self._version = 1
        self._column = 0

        text = file.read_text()
        body = re.search(r"__global__[^;]*?\)\s*\{[^\n]*\n", text)
        if body is None:
            raise ValueError(f"{file} has no kernel")
        self._line = text.count("\n", 0, body.end())
        text = f"{text[: body.end()]}\n{text[body.end() :]}"

        start = {"rootUri": root.as_uri(), "capabilities": {}, "initializationOptions": options}
        self._send({"id": 0, "method": "initialize", "params": start})
        while self._messages.get(timeout=SECONDS_ALLOWED).get("id") != 0:
            pass
        self._send({"method": "initialized", "params": {}})
        document = {"uri": self._uri, "languageId": "cuda", "version": 1, "text": text}
        self._send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        self._await_diagnostics()

    def keystrokes(self, count: int) -> Iterator[float]:
        """Type a statement and rub it out, over and over. Yield the seconds that each key took.

        No statement comes twice, so that a cache of earlier texts cannot help.
        """
        keys: list[str] = []
        for key in range(count):
            if not keys:
                statement = f"int typed{key} = threadIdx.x * {key + 2}; __syncwarp();"
                keys = ["", *reversed(statement)]
            yield self._press(keys.pop())

    def comment_keystrokes(self, count: int) -> Iterator[float]:
        """Type a comment, which only grows. Yield the seconds that each key inside it took."""
        self._press("")
        self._press("// ")
        for key in islice(cycle("a note "), count):
            yield self._press(key)

    def is_compiling(self) -> bool:
        tasks = Path(f"/proc/{self._server.pid}/task").glob("*/children")
        try:
            return any(children.read_text() for children in tasks)
        except OSError:  # A thread ended meanwhile.
            return False

    def resident_megabytes(self) -> float:
        status = Path(f"/proc/{self._server.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) / 1024

    def close(self) -> None:
        self._send({"id": 1, "method": "shutdown"})
        while self._messages.get(timeout=SECONDS_ALLOWED).get("id") != 1:
            pass
        self._send({"method": "exit"})
        self._server.wait(SECONDS_ALLOWED)

    def _press(self, key: str) -> float:
        """Insert text at the cursor, or clear the line if there is none."""
        start = self._column if key else 0
        positions = ({"line": self._line, "character": at} for at in (start, self._column))
        change = {"range": dict(zip(("start", "end"), positions, strict=True)), "text": key}
        self._column = start + len(key)
        self._version += 1
        document = {"uri": self._uri, "version": self._version}
        edit = {"textDocument": document, "contentChanges": [change]}
        started = time.perf_counter()
        self._send({"method": "textDocument/didChange", "params": edit})
        self._await_diagnostics()
        return time.perf_counter() - started

    def _await_diagnostics(self) -> None:
        while True:
            message = self._messages.get(timeout=SECONDS_ALLOWED)
            if message.get("method") == "textDocument/publishDiagnostics":
                published = message["params"]
                if (published["uri"], published.get("version")) == (self._uri, self._version):
                    return

    def _send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        assert self._server.stdin is not None
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()

    def _read(self, stream: IO[bytes]) -> None:
        length = 0
        for header in stream:
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
            elif not header.strip():
                self._messages.put(json.loads(stream.read(length)))
