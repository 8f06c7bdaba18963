"""Just enough of a language client to type into files and wait for their diagnostics."""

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

SECONDS_ALLOWED = 300
KERNEL_HEAD = r"__global__[^;]*?\)\s*\{[^\n]*\n"


class Server:
    """A running `gpulint server`."""

    def __init__(self, gpulint: Path, root: Path, options: Message) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen([gpulint, "server"], cwd=root, stdin=pipe, stdout=pipe)
        self._folder = Path(f"/proc/{self._process.pid}")
        self._messages: queue.Queue[Message] = queue.Queue()
        threading.Thread(target=self._read, args=[self._process.stdout], daemon=True).start()
        start = {"rootUri": root.as_uri(), "capabilities": {}, "initializationOptions": options}
        self._request("initialize", start)
        self.notify("initialized", {})

    def open(self, file: Path, text: str) -> None:
        document = {"uri": file.as_uri(), "languageId": "cuda", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        self.await_diagnostics(file, 1)

    def close(self, file: Path) -> None:
        self.notify("textDocument/didClose", {"textDocument": {"uri": file.as_uri()}})

    def await_diagnostics(self, file: Path, version: int) -> None:
        while True:
            message = self._messages.get(timeout=SECONDS_ALLOWED)
            if message.get("method") == "textDocument/publishDiagnostics":
                published = message["params"]
                if (published["uri"], published.get("version")) == (file.as_uri(), version):
                    return

    def settled_seconds(self) -> float:
        """Wait until the server is idle, and return the processor time that it has used."""
        before, now = -1.0, self._processor_seconds()
        while now - before > 0.03:
            time.sleep(0.4)
            before, now = now, self._processor_seconds()
        return now

    def is_compiling(self) -> bool:
        try:
            return any(children.read_text() for children in self._folder.glob("task/*/children"))
        except OSError:  # A thread ended meanwhile.
            return False

    def resident_megabytes(self) -> float:
        status = (self._folder / "status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) / 1024

    def stop(self) -> None:
        self._request("shutdown", None)
        self._send({"method": "exit"})
        self._process.wait(SECONDS_ALLOWED)

    def notify(self, method: str, params: Message) -> None:
        self._send({"method": method, "params": params})

    def _processor_seconds(self) -> float:
        # What `clock_getcpuclockid` gives on Linux.
        return time.clock_gettime(~self._process.pid << 3 | 2)

    def _request(self, method: str, params: Message | None) -> None:
        self._send({"id": method, "method": method, **({"params": params} if params else {})})
        while self._messages.get(timeout=SECONDS_ALLOWED).get("id") != method:
            pass

    def _send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        assert self._process.stdin is not None
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def _read(self, stream: IO[bytes]) -> None:
        length = 0
        for header in stream:
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
            elif not header.strip():
                self._messages.put(json.loads(stream.read(length)))


class Editor:
    """Opens a file, with the cursor on a new line after the first match of a pattern."""

    def __init__(self, server: Server, file: Path, after: str = KERNEL_HEAD) -> None:
        self._server, self._file = server, file
        self._version = 1
        self._column = 0
        text = file.read_text()
        found = re.search(after, text)
        if found is None:
            raise ValueError(f"nothing in {file} matches {after}")
        self._line = text.count("\n", 0, found.end())
        server.open(file, f"{text[: found.end()]}\n{text[found.end() :]}")

    def keystrokes(
        self, count: int, code: str = "int typed{0} = threadIdx.x * {0}; __syncwarp();"
    ) -> Iterator[float]:
        """Type code and rub it out, over and over. Yield the seconds that each key took.

        It has a new number each time, so that a cache of earlier texts cannot help.
        """
        keys: list[str] = []
        for key in range(count):
            if not keys:
                keys = ["", *reversed(code.format(key + 2))]
            yield self._press(keys.pop())

    def comment_keystrokes(self, count: int) -> Iterator[float]:
        """Type a comment, which only grows. Yield the seconds that each key inside it took."""
        self._press("")
        self._press("// ")
        for key in islice(cycle("a note "), count):
            yield self._press(key)

    def _press(self, key: str) -> float:
        """Insert text at the cursor, or clear the line if there is none."""
        start = self._column if key else 0
        positions = ({"line": self._line, "character": at} for at in (start, self._column))
        change = {"range": dict(zip(("start", "end"), positions, strict=True)), "text": key}
        self._column = start + len(key)
        self._version += 1
        document = {"uri": self._file.as_uri(), "version": self._version}
        edit = {"textDocument": document, "contentChanges": [change]}
        started = time.perf_counter()
        self._server.notify("textDocument/didChange", edit)
        self._server.await_diagnostics(self._file, self._version)
        return time.perf_counter() - started
