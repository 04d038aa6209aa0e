"""Copies a few members out of remote wheels by HTTP range requests.

Usage: python -m MODULE JOBS_JSON [OPTION_OF_PIP_DOWNLOAD...]

It runs as `pip download` with another body, so all of the user's settings hold. That takes pip's
internals, which may change: the caller checks every result, and downloads the whole wheel for any
job whose output is missing or wrong. It prints one answer for each job, as a JSON list on its last
line. The list ends early if an index fails, since it would fail again for every package.
"""

from __future__ import annotations

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from hashlib import sha256
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from cudabind_pip import VERSIONS_ARE_HIDDEN, watch
from pip._internal.cli.cmdoptions import make_target_python
from pip._internal.commands import create_command
from pip._internal.network.lazy_wheel import LazyZipOverHTTP
from pip._vendor.packaging.specifiers import SpecifierSet
from pip._vendor.packaging.utils import canonicalize_name
from pip._vendor.requests import Response

CHUNK_BYTES = 64 * 1024
# A wheel of up to this size is read whole when it is pinned, so that its digest can be checked.
SMALL_BYTES = 1024 * 1024
THREADS = 8
AS_STORED = {"Accept-Encoding": "identity", "Cache-Control": "no-cache"}


class ProbedSession:
    """A session that answers pip's HEAD request from what `probe` found.

    That request follows no redirect, and the signed address that one leads to may allow only GET.
    """

    def __init__(self, session: Any, size: int) -> None:
        self.get, self.size = session.get, size

    def head(self, url: str, **options: Any) -> Any:
        response = Response()
        response.status_code = 200
        response.headers.update({"Content-Length": str(self.size), "Accept-Ranges": "bytes"})
        return response


def is_pinned(job: dict[str, Any]) -> bool:
    return job["platform"] is not None


def copy_members(job: dict[str, Any], file: Any) -> None:
    """Writes the members that match the job's patterns to a small zip file, checking each CRC.

    Its member NAMES lists all of the wheel's.
    """
    with file, ZipFile(file) as wheel, ZipFile(job["output"], "w") as output:
        output.writestr("NAMES", "\n".join(wheel.namelist()))
        for name in wheel.namelist():
            if any(fnmatchcase("/" + name, pattern) for pattern in job["patterns"]):
                output.writestr(name, wheel.read(name))


def find_link(job: dict[str, Any], finder: Any, constraints: list[Any]) -> Any:
    """The pinned wheel, or else the best one. That is a yanked one only if all that fit are."""
    if not is_pinned(job):
        wanted = SpecifierSet("==" + job["version"])
        for constraint in constraints:
            if canonicalize_name(constraint.name) == job["package"]:
                wanted &= constraint.specifier
        best = finder.find_best_candidate(job["package"], wanted).best_candidate
        return best and best.link
    for candidate in finder.find_all_candidates(job["package"]):
        if str(candidate.version) == job["version"] and job["platform"] in candidate.link.filename:
            return candidate.link
    return None


def stated_digest(link: Any) -> str | None:
    """The index's SHA-256. Of several digests, `link.hash` is only the first."""
    digest = getattr(link, "_hashes", {link.hash_name: link.hash}).get("sha256")
    return digest and digest.lower()


def probe(url: str, session: Any) -> tuple[bool, int | None]:
    """Whether the server answers a range request with that range, and the file's size.

    What a server claims is not enough: one that ignores the range sends the whole file each time.
    """
    with session.get(url, headers={"Range": "bytes=0-0", **AS_STORED}, stream=True) as response:
        response.raise_for_status()
        in_part = response.status_code == 206
        stated = response.headers.get("Content-Range" if in_part else "Content-Length", "")
        if in_part:
            # An answer that is not read to its end takes the connection with it.
            next(response.iter_content(2), None)
    size = stated.rpartition("/")[2]
    return in_part, int(size) if size.isdigit() else None


def read(job: dict[str, Any], url: str, session: Any, size: int, digest: str | None) -> str:
    """Reads from a server that serves ranges, and gives the outcome."""
    if not is_pinned(job) and digest is None:
        return "no_digest"
    if is_pinned(job) or size > SMALL_BYTES:
        copy_members(job, LazyZipOverHTTP(url, ProbedSession(session, size), CHUNK_BYTES))
        return "read"
    with session.get(url, headers=AS_STORED, stream=True) as response:
        response.raise_for_status()
        content = response.raw.read(SMALL_BYTES + 1)
    if sha256(content).hexdigest() != digest:
        return "wrong_digest"
    copy_members(job, BytesIO(content))
    return "verified"


def answer(job: dict[str, Any], link: Any, session: Any) -> dict[str, Any] | None:
    """What became of a job. None if the index lacks the wheel."""
    if link is None:
        return None
    url, digest, size = link.url_without_fragment, stated_digest(link), None
    outcome: str | dict[str, str]
    try:
        # As in pip, only an exact version gets a yanked file.
        if link.is_yanked and job["version"].endswith(".*"):
            outcome = "yanked"
        elif link.is_file:
            outcome = "local"
        else:
            in_part, size = probe(url, session)
            outcome = read(job, url, session, size, digest) if in_part and size else "no_ranges"
    except Exception as error:  # The whole download that follows either works or explains it.
        status = getattr(getattr(error, "response", None), "status_code", None)
        outcome = {"failed": f"HTTP status {status}" if status else type(error).__name__}
    return {
        "file": link.filename,
        "sha256": digest,
        "size": size,
        "yanked": link.yanked_reason,
        "outcome": outcome,
    }


def answer_all(jobs: list[dict[str, Any]], command: Any, options: Any) -> list[Any]:
    session = command.get_default_session(options)
    finder = command._build_package_finder(options, session, make_target_python(options))
    # This reads the files of constraints. It wants a requirement too, and any will do.
    options.editables = []
    lines = command.get_requirements([jobs[0]["package"]], options, finder, session)
    constraints = [it for it in lines if it.constraint and it.name and it.match_markers()]
    reads = []
    with ThreadPoolExecutor(THREADS) as pool:
        for job in jobs:
            link = find_link(job, finder, constraints)
            if VERSIONS_ARE_HIDDEN.is_set() and not (link and is_pinned(job)):
                break
            reads.append(pool.submit(answer, job, link, session))
    return [it.result() for it in reads]


def main() -> int:
    with open(sys.argv[1], encoding="utf-8") as file:
        jobs: list[dict[str, Any]] = json.load(file)
    command: Any = create_command("download")
    answers: list[Any] = []

    def run(options: Any, arguments: list[str]) -> int:
        answers.extend(answer_all(jobs, command, options))
        return 0

    watch()
    command.run = run
    status: int = command.main(sys.argv[2:])
    if status == 0:
        print(json.dumps(answers))
    return status


if __name__ == "__main__":
    sys.exit(main())
