"""Runs pip, and records each request that goes wrong.

Usage: python -m MODULE ARGUMENT_OF_PIP...

pip passes over an index that fails, without saying why, and older versions take a page that was cut
short for the whole. So each fault becomes a line of JSON in `faults.jsonl`, beside this file.
"""

from __future__ import annotations

import atexit
import builtins
import gc
import json
import os
import re
import runpy
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock
from typing import Any
from urllib.parse import urlsplit

# pip lives for a moment, and would spend a fifth of it on looking for cycles among its own modules.
gc.set_threshold(200_000)
atexit.register(gc.freeze)

import pip
from pip._vendor import requests

# Older versions of pip would copy a wheel of a gigabyte in pieces of 10 KiB.
requests.models.CONTENT_CHUNK_SIZE = 256 * 1024

FAULTS = Path(__file__).with_name("faults.jsonl")
WRITING = Lock()
# An index answers so of a package that it does not have.
ABSENT = (403, 404, 410)
# Set once a page has failed that may have listed more versions.
VERSIONS_ARE_HIDDEN = Event()


def is_page(request: Any) -> bool:
    return "text/html" in request.headers.get("Accept", "")


def record(request: Any, kind: str, detail: int | str) -> None:
    """Writes one fault, without the parts of its address that can hold a password."""
    if is_page(request) and detail in (404, 410):
        return
    hides_versions = is_page(request) and detail not in ABSENT
    if hides_versions:
        VERSIONS_ARE_HIDDEN.set()
    parts = urlsplit(request.url)
    url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    fault = {"url": url, "hides_versions": hides_versions, "what": {kind: detail}}
    with WRITING, FAULTS.open("a", encoding="utf-8") as file:
        print(json.dumps(fault), file=file)


def sign_of_a_cut(response: Any) -> str | None:
    """What shows that a page is not whole. A proxy may have given a cut page a length that fits."""
    if getattr(response.raw, "length_remaining", None):
        return "it has fewer bytes than the server announced"
    content_type, page = response.headers.get("Content-Type", ""), response.content.lower()
    if "json" in content_type:
        try:
            json.loads(response.content)
        except ValueError:
            return "it is not complete JSON"
    elif "html" in content_type:
        if page.rfind(b"<") > page.rfind(b">"):
            return "it ends inside a tag"
        if b"<html" in page and b"</html" not in page:
            return "it has no `</html>`"
    return None


def record_error(request: Any, error: Exception) -> None:
    # Once its retries are spent, urllib3 gives the status only in these words.
    status = re.search(r"too many (\d+) error responses", str(error))
    if status:
        record(request, "status", int(status[1]))
    elif isinstance(error, requests.exceptions.ChunkedEncodingError):
        record(request, "cut", "the connection ended early")
    else:
        cause = error.args[0] if error.args else error
        record(request, "unreachable", str(getattr(cause, "reason", cause)))


def watch() -> None:
    """Records the faults of every later request, and leaves pip to deal with them as it would."""
    send = requests.Session.send

    def watched(session: Any, request: Any, **options: Any) -> Any:
        # Each step of a redirect comes through here too, inside the request that counts.
        if not options.get("allow_redirects", True):
            return send(session, request, **options)
        try:
            response = send(session, request, **options)
        except requests.RequestException as error:
            record_error(request, error)
            raise
        if not response.ok:
            record(request, "status", response.status_code)
        elif is_page(request):
            sign = sign_of_a_cut(response)
            if sign:
                record(request, "cut", sign)
        return response

    requests.Session.send = watched
    # Nobody sees pip's prompt for a user name. `--no-input` would turn the keyring off as well.
    builtins.input = lambda prompt="": ""
    # To introduce itself, pip would list the installed packages and run other programs each time.
    if "PIP_USER_AGENT_USER_DATA" not in os.environ:
        with suppress(ImportError):
            from pip._internal.network import session

            session.user_agent = lambda: f"pip/{pip.__version__}"


if __name__ == "__main__":
    watch()
    runpy.run_module("pip", run_name="__main__", alter_sys=True)
