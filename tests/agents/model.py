"""A scripted model on loopback, which speaks the wire formats of Anthropic, OpenAI and Gemini."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Say(NamedTuple):
    """Answer in words, which ends the turn."""

    text: str


class Run(NamedTuple):
    """Run a command with the CLI's own shell tool."""

    command: str


class Read(NamedTuple):
    """Read a file, given by its absolute path, as the CLI's model would."""

    path: object


class Write(NamedTuple):
    """Write a file in the same way."""

    path: object
    text: str


class Call(NamedTuple):
    """Call a tool: one of an MCP `server`, or else one of the CLI's own."""

    tool: str
    arguments: dict
    server: str = ""


class UsageLimit(NamedTuple):
    """Refuse as a used-up plan does. Claude Code only takes it so when started with `subscription=True`."""

    resets_at: int


class Request(NamedTuple):
    path: str
    body: dict

    @property
    def tools(self):
        """The names of the tools on offer."""
        offered = [each for tool in self.body.get("tools", ()) for each in tool.get("functionDeclarations", [tool])]
        return [tool.get("function", tool).get("name") for tool in offered]

    @property
    def text(self):
        """Every string that the model was sent, unescaped."""
        return "\n".join(_strings(self.body))


class Reply(NamedTuple):
    status: int
    headers: dict
    body: str


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def _stream(*events):
    body = "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in events)
    return Reply(200, {"content-type": "text/event-stream"}, body)


def _too_many(error, headers):
    return Reply(429, {"content-type": "application/json", **headers}, json.dumps({"type": "error", "error": error}))


def _as_call(step, run, read, write):
    """`read` and `write` are a tool's name followed by the names of its arguments."""
    if isinstance(step, Run):
        return Call(run, {"command": step.command, "description": "Run it"})
    if isinstance(step, Read | Write):
        tool, *names = read if isinstance(step, Read) else write
        return Call(tool, dict(zip(names, map(str, step), strict=True)))
    return step


def _chunks(*chunks):
    lines = (chunk if isinstance(chunk, str) else json.dumps(chunk) for chunk in chunks)
    return Reply(200, {"content-type": "text/event-stream"}, "".join(f"data: {line}\n\n" for line in lines))


def _messages_reply(step, number, request):
    if isinstance(step, UsageLimit):
        limit = {"status": "rejected", "reset": step.resets_at, "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{key}": value for key, value in limit.items()}
        return _too_many({"type": "rate_limit_error", "message": "limit"}, {"retry-after": 7200, **headers})
    step = _as_call(step, "Bash", ("Read", "file_path"), ("Write", "file_path", "content"))
    if isinstance(step, Say):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
    else:
        name = f"mcp__{step.server}__{step.tool}" if step.server else step.tool
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    ending = {"stop_reason": "end_turn" if isinstance(step, Say) else "tool_use"}
    return _stream(
        ("message_start", {"message": message | {"model": request.body["model"]}}),
        ("content_block_start", {"index": 0, "content_block": block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": ending, "usage": {"output_tokens": 10}}),
        ("message_stop", {}),
    )


def _responses_reply(step, number, request):
    if isinstance(step, UsageLimit):
        limit = {"used-percent": 100, "window-minutes": 300, "reset-at": step.resets_at}
        error = {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": step.resets_at}
        return _too_many(error, {f"x-codex-primary-{key}": value for key, value in limit.items()})
    if isinstance(step, Read):
        step = Run(f"cat {step.path}")
    if isinstance(step, Write):
        lines = "".join(f"+{line}\n" for line in step.text.splitlines())
        step = Run(f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {step.path}\n{lines}*** End Patch\nEND")
    if isinstance(step, Run):
        step = Call("exec_command", {"cmd": step.command, "yield_time_ms": 30_000})
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    else:
        item = {"type": "function_call", "call_id": f"call_{number}", "name": step.tool}
        item |= {"arguments": json.dumps(step.arguments)} | (
            {"namespace": f"mcp__{step.server}"} if step.server else {}
        )
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return _stream(
        ("response.created", {"response": {"id": f"resp_{number}"}}),
        ("response.output_item.done", {"item": item}),
        ("response.completed", {"response": {"id": f"resp_{number}", "usage": usage}}),
    )


def _chat_reply(step, number, request):
    """For Copilot CLI and OpenCode."""
    if isinstance(step, UsageLimit):
        error = {"message": "Out of credit", "type": "insufficient_quota"}
        return Reply(402, {"content-type": "application/json"}, json.dumps({"error": error}))
    if "view" in request.tools:
        step = _as_call(step, "bash", ("view", "path"), ("create", "path", "file_text"))
    if "shell" in request.tools:
        step = _as_call(step, "shell", ("read", "path"), ("write", "path", "content"))
    step = _as_call(step, "bash", ("read", "filePath"), ("write", "filePath", "content"))
    if isinstance(step, Say):
        delta, reason = {"content": step.text}, "stop"
    else:
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return _chunks(
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        "[DONE]",
    )


def _gemini_reply(step, number, request):
    if isinstance(step, UsageLimit):
        quota = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDay"}]}
        return _too_many({"code": 429, "message": "limit", "status": "RESOURCE_EXHAUSTED", "details": [quota]}, {})
    step = _as_call(step, "run_shell_command", ("read_file", "file_path"), ("write_file", "file_path", "content"))
    part = (
        {"text": step.text} if isinstance(step, Say) else {"functionCall": {"name": step.tool, "args": step.arguments}}
    )
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    return _chunks({"candidates": [candidate], "usageMetadata": usage})


GEMINI_MODEL = "gemini-2.5-pro"
_FORMATS = {
    "/v1/messages": _messages_reply,
    "/v1/responses": _responses_reply,
    "/v1/chat/completions": _chat_reply,
    f"/v1beta/models/{GEMINI_MODEL}:streamGenerateContent": _gemini_reply,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = self.path.partition("?")[0]
        reply = self.server.answer(Request(path, json.loads(body))) if path in _FORMATS else Reply(404, {}, "")
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        """Requests are kept in `MockModel.requests` instead."""


class MockModel(ThreadingHTTPServer):
    """Plays one step for each request, and says "Done." once the script has run out. A step may also be a function
    that takes the request and returns a step.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.steps = deque()
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def play(self, *steps):
        self.steps.extend(steps)

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            step = self.steps.popleft() if self.steps else Say("Done.")
            return _FORMATS[request.path](step(request) if callable(step) else step, len(self.requests), request)
