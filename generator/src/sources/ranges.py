"""Copies a few members out of remote wheels by HTTP range requests.

Usage: ranges.py JOBS_JSON [OPTION_OF_PIP_DOWNLOAD...]

It goes through pip's own finder and session, so the user's index, proxy and certificates hold.
Those are pip's internals and may change: the caller checks every result, and downloads the
whole wheel for any job whose output is missing or wrong.
"""

from __future__ import annotations

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from typing import Any
from zipfile import ZipFile

from pip._internal.cli.cmdoptions import make_target_python
from pip._internal.commands import create_command
from pip._internal.network.lazy_wheel import LazyZipOverHTTP

CHUNK_BYTES = 64 * 1024
THREADS = 8


def copy_members(job: dict[str, Any], url: str, session: Any) -> None:
    """Writes the members that match the job's patterns to a small zip file."""
    remote: Any = LazyZipOverHTTP(url, session, CHUNK_BYTES)
    with remote, ZipFile(remote) as wheel, ZipFile(job["output"], "w") as output:
        for name in wheel.namelist():
            if any(fnmatchcase("/" + name, pattern) for pattern in job["patterns"]):
                output.writestr(name, wheel.read(name))


def find_url(job: dict[str, Any], candidates: list[Any]) -> str | None:
    """The address of the job's wheel, unless the index lacks it or it is a local file."""
    for candidate in candidates:
        link = candidate.link
        if str(candidate.version) == job["version"] and job["platform"] in link.filename:
            return None if link.is_file else str(link.url_without_fragment)
    return None


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        jobs: list[dict[str, Any]] = json.load(file)
    command: Any = create_command("download")
    with command.main_context():
        options, _ = command.parse_args(sys.argv[2:])
        session = command.get_default_session(options)
        finder = command._build_package_finder(options, session, make_target_python(options))
        candidates = {name: finder.find_all_candidates(name) for name in {j["package"] for j in jobs}}
        with ThreadPoolExecutor(THREADS) as pool:
            urls = [(job, find_url(job, candidates[job["package"]])) for job in jobs]
            copies = [pool.submit(copy_members, job, url, session) for job, url in urls if url]
        for copy in copies:
            copy.result()


if __name__ == "__main__":
    main()
