#!/usr/bin/env python3
"""Compares schemaprobe with the providers' official Python SDKs, on loopback only.

For each route, mode and way of delivery, the binary and the SDK make the same call to a
recorder. The address, the key and version headers, the body and the order of the schema's
keys must agree. Then the SDKs' types must accept every reply in tests/fixtures/replies.

From the repository's root:

    cargo build
    python3 -m venv target/sdk
    target/sdk/bin/pip install openai anthropic google-genai ollama botocore trustme
    target/sdk/bin/python scripts/sdk_check.py [BINARY]

It needs no key, and exits 1 if anything differs. An SDK that tries to reach anything but
the recorder ends the check.
"""

import argparse
import json
import os
import ssl
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import anthropic
import botocore.session
import ollama
import openai
import trustme
from botocore.validate import ParamValidator
from google import genai
from google.oauth2.credentials import Credentials
from pydantic import TypeAdapter, ValidationError

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
REPLIES = ROOT / "tests/fixtures/replies"
KEY = "dummy-key-0123456789"
MODEL = "small"
# An ARN, since its colons and slash must be escaped in the address.
BEDROCK_MODEL = "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.small-v1:0"
VERTEX_PROJECT = "/v1/projects/shop/locations/global"
LOOPBACK = "127.0.0.1"
CAP = 40
AZURE_VERSION = "2024-10-21"
MODES = ("json_schema", "json_object", "tool", "text")
HEADERS = (
    "authorization",
    "api-key",
    "x-api-key",
    "x-goog-api-key",
    "anthropic-version",
    "anthropic-beta",
    "content-type",
)
SYSTEM = "Reply in JSON."
TURNS = [
    {"role": "user", "content": "Name a colour."},
    {"role": "assistant", "content": '{"colour":"red"}'},
    {"role": "user", "content": "Another, as in «teal»."},
]
MESSAGES = [{"role": "system", "content": SYSTEM}, *TURNS]
# Not in alphabetical order, so that sorting would show.
SCHEMA = {
    "type": "object",
    "required": ["colour"],
    "properties": {"shade": {"type": "integer"}, "colour": {"type": "string"}},
}


@dataclass
class Sent:
    address: str
    headers: dict[str, str]
    body: Json
    keeps_key_order: bool


class Recorder(BaseHTTPRequestHandler):
    """Remembers each request, and answers it with the chosen fixture."""

    fixture = REPLIES
    requests: list[Sent]

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name: self.headers[name] for name in HEADERS if name in self.headers}
        in_order = json.dumps(SCHEMA["properties"]) in json.dumps(body)
        self.requests.append(Sent(self.path, headers, body, in_order))
        reply = self.fixture.read_bytes()
        is_sse = reply.startswith((b"data:", b"event:"))
        self.send_response(200)
        self.send_header(
            "content-type", "text/event-stream" if is_sse else "application/json"
        )
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def recorder(authority: trustme.CA | None = None) -> Iterator[str]:
    """Gives the address of a recorder, on HTTPS if there is an authority to sign for it."""
    with HTTPServer((LOOPBACK, 0), Recorder) as server:
        if authority:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert(LOOPBACK).configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"{'https' if authority else 'http'}://{LOOPBACK}:{server.server_port}"
        finally:
            server.shutdown()


def isolate(home: Path, authority: trustme.CA, recorders: list[str]) -> None:
    """Keeps the SDKs from the user's keys, config files and proxies, and from other hosts."""
    certificate = home / "authority.pem"
    authority.cert_pem.write_to_path(str(certificate))
    os.environ.clear()
    os.environ.update(
        HOME=str(home),
        SSL_CERT_FILE=str(certificate),
        AWS_BEARER_TOKEN_BEDROCK=KEY,
        AWS_EC2_METADATA_DISABLED="true",
    )
    allowed = {url.partition("://")[2] for url in recorders}

    def guard(event: str, args: tuple[Any, ...]) -> None:
        if event in ("socket.connect", "socket.getaddrinfo"):
            address = args[1] if event == "socket.connect" else args
            if f"{address[0]}:{address[1]}" not in allowed:
                # An SDK would catch an ordinary exception, and carry on.
                sys.exit(f"an SDK tried to reach {address[:2]}")

    sys.addaudithook(guard)


def openai_client(url: str) -> openai.OpenAI:
    return openai.OpenAI(base_url=url, api_key=KEY, max_retries=0)


def azure_dated_client(url: str) -> openai.OpenAI:
    return openai.AzureOpenAI(
        azure_endpoint=url.partition("?")[0], api_version=AZURE_VERSION, api_key=KEY
    )


def azure_v1_client(url: str) -> openai.OpenAI:
    return openai_client(f"{url}/openai/v1")


def call_chat(
    client: Callable[[str], openai.OpenAI], url: str, mode: str, stream: bool
) -> Any:
    named = {"name": "probe", "strict": True}
    options: dict[str, Json] = {
        "json_schema": {
            "response_format": {
                "type": "json_schema",
                "json_schema": {**named, "schema": SCHEMA},
            }
        },
        "json_object": {"response_format": {"type": "json_object"}},
        "tool": {
            "tools": [
                {"type": "function", "function": {**named, "parameters": SCHEMA}}
            ],
            "tool_choice": {"type": "function", "function": {"name": "probe"}},
            "parallel_tool_calls": False,
        },
    }
    call: Json = {"messages": MESSAGES, **options.get(mode, {})}
    if stream:
        call |= {"stream": True, "stream_options": {"include_usage": True}}
    return client(url).chat.completions.create(
        model=MODEL, max_completion_tokens=CAP, **call
    )


def call_responses(
    client: Callable[[str], openai.OpenAI], url: str, mode: str, stream: bool
) -> Any:
    named = {"name": "probe", "strict": True}
    options: dict[str, Json] = {
        "json_schema": {
            "text": {"format": {"type": "json_schema", **named, "schema": SCHEMA}}
        },
        "json_object": {"text": {"format": {"type": "json_object"}}},
        "tool": {
            "tools": [{"type": "function", **named, "parameters": SCHEMA}],
            "tool_choice": {"type": "function", "name": "probe"},
            "parallel_tool_calls": False,
        },
    }
    turns = [
        {"type": "message", **turn} if turn["role"] == "assistant" else turn
        for turn in MESSAGES
    ]
    call: Json = {"input": turns, **options.get(mode, {})}
    if stream:
        call["stream"] = True
    return client(url).responses.create(
        model=MODEL, max_output_tokens=CAP, store=False, **call
    )


def call_anthropic(url: str, mode: str, stream: bool) -> Any:
    options: dict[str, Json] = {
        "json_schema": {
            "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}
        },
        "tool": {
            "tools": [{"name": "probe", "strict": True, "input_schema": SCHEMA}],
            "tool_choice": {
                "type": "tool",
                "name": "probe",
                "disable_parallel_tool_use": True,
            },
        },
    }
    call: Json = {"messages": TURNS, **options.get(mode, {})}
    if stream:
        call["stream"] = True
    client = anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0)
    return client.messages.create(model=MODEL, max_tokens=CAP, system=SYSTEM, **call)


def gemini_client(url: str) -> genai.Client:
    return genai.Client(api_key=KEY, http_options={"base_url": url})


def vertex_client(url: str) -> genai.Client:
    # With a token and a project given, the SDK looks for no credentials of its own.
    access: Json = {
        "credentials": Credentials(token=KEY),  # type: ignore[no-untyped-call, unused-ignore]
        "project": "shop",
        "location": "global",
    }
    root = url.removesuffix(VERTEX_PROJECT)
    return genai.Client(
        vertexai=True, http_options={"base_url": root, "api_version": "v1"}, **access
    )


def call_gemini(
    connect: Callable[[str], genai.Client], url: str, mode: str, stream: bool
) -> Any:
    as_json = {"response_mime_type": "application/json"}
    function = {
        "name": "probe",
        "description": "Records the reply.",
        "parameters_json_schema": SCHEMA,
    }
    forced = {"mode": "ANY", "allowed_function_names": ["probe"]}
    options: dict[str, Json] = {
        "json_schema": {**as_json, "response_json_schema": SCHEMA},
        "json_object": as_json,
        "tool": {
            "tools": [{"function_declarations": [function]}],
            "tool_config": {"function_calling_config": forced},
        },
    }
    contents = [
        {
            "role": turn["role"].replace("assistant", "model"),
            "parts": [{"text": turn["content"]}],
        }
        for turn in TURNS
    ]
    config = {"system_instruction": SYSTEM, "max_output_tokens": CAP}
    call: Json = {"contents": contents, "config": config | options.get(mode, {})}
    with connect(url) as client:
        if stream:
            return list(client.models.generate_content_stream(model=MODEL, **call))
        return client.models.generate_content(model=MODEL, **call)


def call_bedrock(url: str, mode: str, stream: bool) -> Any:
    quoted = json.dumps(SCHEMA, separators=(",", ":"))
    structure = {"jsonSchema": {"name": "probe", "schema": quoted}}
    tool = {"name": "probe", "strict": True, "inputSchema": {"json": SCHEMA}}
    options: dict[str, Json] = {
        "json_schema": {
            "outputConfig": {
                "textFormat": {"type": "json_schema", "structure": structure}
            }
        },
        "tool": {
            "toolConfig": {
                "tools": [{"toolSpec": tool}],
                "toolChoice": {"tool": {"name": "probe"}},
            }
        },
    }
    # The bearer key in the environment wins over this pair, which only stops the search for one.
    client = botocore.session.Session().create_client(
        "bedrock-runtime",
        region_name="us-east-1",
        endpoint_url=url,
        verify=os.environ["SSL_CERT_FILE"],
        aws_access_key_id="unused",
        aws_secret_access_key="unused",
    )
    return client.converse(
        modelId=BEDROCK_MODEL,
        system=[{"text": SYSTEM}],
        messages=[{**turn, "content": [{"text": turn["content"]}]} for turn in TURNS],
        inferenceConfig={"maxTokens": CAP},
        **options.get(mode, {}),
    )


def call_ollama(url: str, mode: str, stream: bool) -> Any:
    formats: Json = {"json_schema": SCHEMA, "json_object": "json"}
    call: Json = {"stream": stream, "format": formats.get(mode)}
    client = ollama.Client(host=url, headers={"authorization": f"Bearer {KEY}"})
    return client.chat(MODEL, MESSAGES, options={"num_predict": CAP}, **call)


def as_we_send(protocol: str, body: Json) -> Json:
    """Applies the differences that are meant to the body that an SDK sent."""
    if protocol == "ollama":
        # The SDK has no way to stop the server from cutting a prompt, and lists no tools as [].
        return {
            **{key: value for key, value in body.items() if value != []},
            "truncate": False,
            "shift": False,
        }
    if protocol == "gemini":
        # The server takes both spellings, and the SDK mixes them.
        text = json.dumps(body)
        for snake, camel in (
            ("parameters_json_schema", "parametersJsonSchema"),
            ("allowed_function_names", "allowedFunctionNames"),
        ):
            text = text.replace(snake, camel)
        return dict(json.loads(text))
    return body


@dataclass
class Route:
    provider: str
    protocol: str
    call: Callable[[str, str, bool], Any]
    # What follows the recorder's address in the base URL.
    suffix: str = ""
    lacks: str = ""
    model: str = MODEL
    streams: bool = True
    needs_https: bool = False


DATED = f"?api-version={AZURE_VERSION}"
ROUTES = (
    Route("openai", "chat", partial(call_chat, openai_client), "/v1"),
    Route(
        "openai-responses", "responses", partial(call_responses, openai_client), "/v1"
    ),
    Route("azure", "chat", partial(call_chat, azure_dated_client), DATED),
    Route("azure", "chat", partial(call_chat, azure_v1_client)),
    Route(
        "azure-responses",
        "responses",
        partial(call_responses, azure_dated_client),
        DATED,
    ),
    Route("azure-responses", "responses", partial(call_responses, azure_v1_client)),
    Route("anthropic", "anthropic", call_anthropic, lacks="json_object"),
    Route("gemini", "gemini", partial(call_gemini, gemini_client)),
    Route("vertex", "gemini", partial(call_gemini, vertex_client), VERTEX_PROJECT),
    Route(
        "bedrock",
        "bedrock",
        call_bedrock,
        lacks="json_object",
        model=BEDROCK_MODEL,
        streams=False,
        # botocore sends a bearer key over nothing else.
        needs_https=True,
    ),
    Route("ollama", "ollama", call_ollama, lacks="tool"),
)


def run_binary(binary: Path, route: Route, url: str, mode: str, stream: bool) -> str:
    """Runs one probe, and gives the output if its reply was not found valid."""
    probe = {
        "name": "colour",
        "samples": 1,
        "max_tokens": CAP,
        "messages": MESSAGES,
        "schema": SCHEMA,
    }
    target = f"{route.provider}:{route.model}"
    command = [str(binary), "run", "spec.yaml", "--target", target]
    command += ["--base-url", url, "--api-key-env", "KEY", "--mode", mode]
    with tempfile.TemporaryDirectory() as folder:
        spec = json.dumps({"version": 1, "name": "sdk", "probes": [probe]})
        Path(folder, "spec.yaml").write_text(spec, encoding="utf-8")
        ran = subprocess.run(
            command + ["--stream"] * stream,
            cwd=folder,
            env={"KEY": KEY, "SSL_CERT_FILE": os.environ["SSL_CERT_FILE"]},
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
    return f"exit {ran.returncode}\n{ran.stdout}{ran.stderr}" if ran.returncode else ""


def differences(
    binary: Path, route: Route, url: str, mode: str, stream: bool
) -> Iterator[str]:
    name = "tool" if mode == "tool" else "text"
    ending = "stream" if stream else "json"
    Recorder.fixture = REPLIES / route.protocol / f"{name}.{ending}"
    Recorder.requests = []
    if output := run_binary(binary, route, url, mode, stream):
        yield output
        return
    # A run may send other requests too, such as a canary.
    prompt = json.dumps(TURNS[-1]["content"])
    probes = [sent for sent in Recorder.requests if prompt in json.dumps(sent.body)]
    if len(probes) != 1:
        yield f"{len(probes)} of our requests hold the probe's prompt"
        return
    Recorder.requests = []
    reply = route.call(url, mode, stream)
    if stream and not list(reply):
        yield "the SDK found no event in the stream"
    [ours], [theirs] = probes, Recorder.requests
    theirs.body = as_we_send(route.protocol, theirs.body)
    if theirs.address.startswith("/openai/v1/"):
        # Azure takes either header on v1, and the SDK has only its plain client for that route.
        bearer = theirs.headers.pop("authorization")
        theirs.headers["api-key"] = bearer.removeprefix("Bearer ")
    for part, value in asdict(ours).items():
        if value != getattr(theirs, part):
            yield f"{part}\n  ours: {value}\n  SDK:  {getattr(theirs, part)}"


def check_requests(binary: Path, http: str, https: str) -> Iterator[bool]:
    for route, mode, stream in product(ROUTES, MODES, (False, True)):
        if mode != route.lacks and (route.streams or not stream):
            url = (https if route.needs_https else http) + route.suffix
            found = differences(binary, route, url, mode, stream)
            label = f"{route.provider}{route.suffix} {mode}{' streamed' * stream}"
            yield report(label, list(found))


# The type of a whole reply, and of one event of a stream.
TYPES: dict[str, tuple[Any, Any]] = {
    "chat": (openai.types.chat.ChatCompletion, openai.types.chat.ChatCompletionChunk),
    "responses": (
        openai.types.responses.Response,
        openai.types.responses.ResponseStreamEvent,
    ),
    "anthropic": (anthropic.types.Message, anthropic.types.RawMessageStreamEvent),
    "gemini": (genai.types.GenerateContentResponse,) * 2,
    "ollama": (ollama.ChatResponse,) * 2,
}
# The SDKs take these out of a stream before they parse it.
NO_DATA = ("", "[DONE]", '{"type":"ping"}')


def check_fixtures() -> Iterator[bool]:
    for protocol, (whole, event) in TYPES.items():
        for pattern, kind in (("*.json", whole), ("*.stream", event)):
            adapter: TypeAdapter[Any] = TypeAdapter(kind)
            for path in sorted((REPLIES / protocol).glob(pattern)):
                problems = []
                for line in path.read_text(encoding="utf-8").splitlines():
                    data = line.removeprefix("data: ")
                    try:
                        if data not in NO_DATA and not line.startswith("event:"):
                            adapter.validate_json(data)
                    except ValidationError as error:
                        problems.append(str(error)[:600])
                yield report(f"{protocol}/{path.name}", problems)


def check_bedrock_fixtures() -> Iterator[bool]:
    service = botocore.session.Session().get_service_model("bedrock-runtime")
    shape = service.operation_model("Converse").output_shape
    for path in sorted((REPLIES / "bedrock").glob("*.json")):
        errors = ParamValidator().validate(json.loads(path.read_bytes()), shape)
        yield report(f"bedrock/{path.name}", errors.generate_report().splitlines())


def report(label: str, problems: list[str]) -> bool:
    print("DIFFERS" if problems else "ok     ", label, flush=True)
    for problem in problems:
        print(f"  {problem}")
    return not problems


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "binary", nargs="?", type=Path, default=ROOT / "target/debug/schemaprobe"
    )
    binary = parser.parse_args().binary.resolve()
    if not binary.is_file():
        parser.error(f"{binary} does not exist; run `cargo build` first")

    authority = trustme.CA()
    with (
        tempfile.TemporaryDirectory() as home,
        recorder() as http,
        recorder(authority) as https,
    ):
        isolate(Path(home), authority, [http, https])
        requests = list(check_requests(binary, http, https))
        fixtures = [*check_fixtures(), *check_bedrock_fixtures()]

    sdks = ("openai", "anthropic", "google-genai", "botocore", "ollama")
    print(", ".join(f"{name} {version(name)}" for name in sdks))
    print(f"{sum(requests)} of {len(requests)} requests match")
    print(f"{sum(fixtures)} of {len(fixtures)} reply fixtures are accepted")
    return 0 if fixtures and all(requests + fixtures) else 1


if __name__ == "__main__":
    sys.exit(main())
