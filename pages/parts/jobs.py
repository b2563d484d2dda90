"""Work that runs beside the page, so that it can be watched and stopped, and survives a refresh."""

import threading
import time
import uuid
from collections.abc import Callable, Collection
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from logreg_core.errors import InputError
from pages.parts import text

GRACE_SECONDS = 4  # how long work goes on after its tab has gone, in case that was a refresh
MOST_JOBS = 100
_jobs: dict[str, "Job"] = {}


class Job:
    """`work` must make no Streamlit calls. It treats the job as its cancel signal, and reports in `progress`."""

    def __init__(self, slot: str, data_id: str, work: Callable[["Job"], Any]) -> None:
        self.id, self.slot, self.data_id = uuid.uuid4().hex[:12], slot, data_id
        self.progress: Any = None
        self.result: Any = None
        self.problem: str | None = None
        self.stopped, self.done = threading.Event(), threading.Event()
        self.adopt()
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def adopt(self) -> None:
        """Make this tab the one that the job works for."""
        context = get_script_run_ctx()
        self._session, self._last_seen = context.session_id if context else "", time.monotonic()

    def is_set(self) -> bool:
        if not runtime.exists() or runtime.get_instance().is_active_session(self._session):
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > GRACE_SECONDS:
            self.stopped.set()
        return self.stopped.is_set()

    def _run(self, work: Callable[["Job"], Any]) -> None:
        try:
            self.result = work(self)
        except InputError as problem:
            self.problem = str(problem)
        except MemoryError:
            self.problem = "This computer ran out of memory; use fewer rows or terms."
        except Exception:
            self.problem = "The lab hit a fault of its own; the details are in the terminal that started it."
            raise
        finally:
            self.progress = None
            self.done.set()


def _own() -> dict[str, Job]:
    """This tab's jobs: at most one for each page."""
    return st.session_state.setdefault("jobs", {})


def start(slot: str, data_id: str, work: Callable[[Job], Any]) -> None:
    stop(slot)
    for old in [job for job in list(_jobs.values())[:-MOST_JOBS] if job.done.is_set()]:
        _jobs.pop(old.id, None)
    job = _own()[slot] = Job(slot, data_id, work)
    _jobs[job.id] = job


def stop(slot: str) -> None:
    if job := _own().pop(slot, None):
        job.stopped.set()


def end_all(data_ids: Collection[str] | None = None) -> None:
    """Stop every tab's work, or its work on these data sets, and wait until it has saved what it had."""
    for job in [job for job in list(_jobs.values()) if data_ids is None or job.data_id in data_ids]:
        job.stopped.set()
        job.done.wait()


def running(slot: str) -> Job | None:
    return _own().get(slot)


def link() -> str:
    return ",".join(job.id for job in _own().values())


def adopt(link: str) -> None:
    for job in filter(None, map(_jobs.get, link.split(","))):
        job.adopt()
        _own()[job.slot] = job


def collect(slot: str) -> Any:
    """The result of a job that has just ended. Quick ones are waited for, which saves drawing their progress."""
    job = running(slot)
    if job is None or not job.done.wait(0.3):
        return None
    del _own()[slot]
    _jobs.pop(job.id, None)
    if job.problem:
        text.error(job.problem)
    return job.result


def watch(job: Job, draw: Callable[[Any], None]) -> None:
    """Show the job's progress and a Stop button until it ends."""

    @st.fragment(run_every=0.4)
    def poll() -> None:
        if st.button("Stop", help="Stop now, and keep what has been done so far."):
            job.stopped.set()
            job.done.wait(2)
        if job.done.is_set():
            st.rerun()
        if (progress := job.progress) is None:
            st.progress(0.0, "Preparing the data…")
        else:
            draw(progress)

    poll()


def count_bar(progress: tuple[int, int]) -> None:
    done, total = progress
    st.progress(done / total, f"{done:,} of {total:,} runs")
