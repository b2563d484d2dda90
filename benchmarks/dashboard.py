"""What a user waits for in Chromium, beside a bare Streamlit page with two Plotly charts."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Locator, Page, sync_playwright

import logreg_core as lr
from benchmarks.commands import csv_file
from benchmarks.measure import Line, generated
from logreg_core.descent.typed import STARTERS
from pages.parts.server.routes import PAGES
from tests.browsing import (
    LAB,
    Server,
    along,
    choose,
    launch,
    new_window,
    press,
    serving,
    set_exactly,
    settle,
    streamlit_run,
    type_in,
    upload,
    visit,
)

BARE = [
    *streamlit_run(Path(__file__).with_name("bare_page.py"))[:-1],
    *["--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--server.port"],
]
# Milliseconds from the next key or click until the page's last change, once it has been still for a while.
STOPWATCH = """() => { window.waited = new Promise(done => {
    let began, last;
    for (const kind of ['pointerup', 'keydown'])
        addEventListener(kind, () => began ??= last = performance.now(), {capture: true, once: true});
    const unseen = node => (node.closest ? node : node.parentElement)?.closest('canvas');  // for screen readers
    const watcher = new MutationObserver(changes => {
        if (!changes.every(it => unseen(it.target))) last = performance.now();
    });
    const page = document.querySelector('[data-testid=stMain]').parentNode;
    watcher.observe(page, {subtree: true, childList: true, characterData: true, attributeFilter: ['d']});
    watcher.observe(document.querySelector('[data-test-script-state]'), {attributes: true});
    const timer = setInterval(() => {
        if (began && performance.now() - last > 450 && document.querySelector('[data-test-script-state=notRunning]')
            && !document.body.dataset.live) {
            clearInterval(timer); watcher.disconnect(); done(last - began);
        }
    }, 50);
})}"""
# Counts the frames that the browser paints in which the cost curve has changed.
FRAME_COUNTER = """() => {
    const curve = () => document.querySelector('.js-plotly-plot .js-line')?.getAttribute('d');
    let last = curve();
    window.framesDrawn = 0;
    (function look() {
        if (last !== (last = curve())) window.framesDrawn++;
        requestAnimationFrame(look);
    })();
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = launch(playwright)
        if browser is None:
            raise SystemExit("These benchmarks need Chromium on the PATH.")
        yield browser


@contextmanager
def opened(
    browser: Browser, command: list[str] = LAB, home: Path | None = None, **environment: str
) -> Iterator[tuple[Page, Server]]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        new_window(browser) as window,
    ):
        page = window.new_page()
        with serving(home or Path(scratch), command, **environment) as server:
            page.goto(server.url)
            page.locator(".js-plotly-plot .scatterlayer").nth(1).wait_for(state="attached", timeout=120_000)
            yield page, server


def waited(page: Page, action: Callable[[], object]) -> float:
    page.evaluate(STOPWATCH)
    action()
    return float(page.evaluate("window.waited")) / 1000


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def beside(bare: Page, work: str, limit: float, timed: Callable[[int], float], rounds: int = 5) -> Line:
    """Take turns with the bare page. The first turn, which loads scripts into the browser, is left out."""
    turns = [(timed(turn), waited(bare, button(bare, "Train").click)) for turn in range(rounds + 1)][1:]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    return Line(work, ours, "a click on the bare page", theirs, at_most=limit)


def typing(page: Page, label: str, value: object) -> float:
    page.get_by_label(f"{label}, exact value", exact=True).fill(str(value))
    return waited(page, lambda: page.keyboard.press("Enter"))


def going_to(page: Page, name: str, turn: int = 0) -> float:
    visit(page, "Data" if name != "Data" else "Compare")
    return waited(page, page.get_by_role("link", name=name, exact=True).click)


def start() -> Iterator[Line]:
    def seconds(browser: Browser, command: list[str], **environment: str) -> float:
        began = time.perf_counter()
        with opened(browser, command, None, **environment):
            return time.perf_counter() - began

    with chromium() as browser, tempfile.TemporaryDirectory() as empty_cache:
        turns = [(seconds(browser, LAB), seconds(browser, BARE)) for _ in range(6)][1:]
        ours, bare = map(statistics.median, zip(*turns, strict=True))
        yield Line("Start to first plots", ours, "the bare page", bare, at_most=1.5)
        first = seconds(browser, LAB, NUMBA_CACHE_DIR=empty_cache, LOGREG_LAB_PRECOMPILE="1")
        yield Line("The first start ever, with compilation", first, "the bare page", bare, at_most=4)


def clicks() -> Iterator[Line]:
    with chromium() as browser, opened(browser, BARE) as (bare, _), opened(browser) as (page, _):

        def train(turn: int) -> float:
            set_exactly(page, "Learning rate", str(1 + turn / 2))
            page.wait_for_timeout(400)
            return waited(page, button(page, "Train").click)

        yield beside(bare, "Click on Train until it is saved, 100 x 2", 1.5, train, 9)
        yield beside(bare, "Change a control", 2, lambda turn: typing(page, "Learning rate", 0.1 + turn))
        for name in map(str.title, PAGES):
            yield beside(bare, f"Open the {name} page", 2, partial(going_to, page, name), 3)


def frames_per_second(page: Page, slider: str, seconds: float = 4) -> float:
    """With the mouse held down, and moving to and fro over the half of the slider around 2/L."""
    ends = along(page, slider, 0.4), along(page, slider, 0.9)
    page.mouse.move(*ends[0])
    page.mouse.down()
    page.mouse.move(*ends[1], steps=10)
    page.evaluate(FRAME_COUNTER)
    began = time.perf_counter()
    while time.perf_counter() - began < seconds:
        for end in ends:
            page.mouse.move(*end, steps=60)
    rate = int(page.evaluate("window.framesDrawn")) / (time.perf_counter() - began)
    page.mouse.up()
    return rate


def drag() -> Iterator[Line]:
    cases = {
        "the rate, batch, 100 x 2": ("Learning rate", ""),
        "the rate, mini-batch, 100 x 2": ("Learning rate", "batch_size=16"),
        "the rate, stochastic, 100 x 2": ("Learning rate", "batch_size=1"),
        "the penalty, batch, 100 x 2": ("L2 penalty", ""),
        "the rate, batch, 10,000 x 5": ("Learning rate", "data={larger}"),
    }
    with chromium() as browser, tempfile.TemporaryDirectory() as home:
        larger = lr.Store(home).add_table(lr.load(generated(10_000, 5)).table)
        with opened(browser, home=Path(home)) as (page, server):
            for case, (slider, link) in cases.items():
                page.goto(f"{server.url}/?{link.format(larger=larger)}")
                settle(page, 3)
                rate = frames_per_second(page, slider)
                yield Line(
                    f"A frame while dragging {case} ({rate:.0f} a second)",
                    1 / rate,
                    "25 a second",
                    0.04,
                    at_most=1,
                )


def rule() -> Iterator[Line]:
    with chromium() as browser, opened(browser) as (page, _):
        press(page, "Edit this rule", 3)
        page.wait_for_timeout(4000)  # as long as typing takes, while the interpreter gets ready
        waits = []
        for text in STARTERS.values():
            page.get_by_role("textbox", name="Update rule").fill(text)
            waits.append(waited(page, button(page, "Apply").click))
        yield Line("Apply a new rule, the slowest of four", max(waits), "the limit", 1, at_most=1)


def large() -> Iterator[Line]:
    with chromium() as browser, opened(browser, BARE) as (bare, _), opened(browser) as (page, _):
        sizes: list[int] = []
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda frame: sizes.append(len(frame)))
        )
        page.reload()
        settle(page, 3)
        upload(page, csv_file(1_000_000))
        page.get_by_text("waits for Train").wait_for(timeout=120_000)
        press(page, "Train", 3)
        page.get_by_text("Saved as").wait_for(timeout=120_000)
        settle(page, 3)
        for name in ("Compare", "Model", "Data", "Train"):
            yield beside(bare, f"Open the {name} page, 1,000,000 x 20", 3, partial(going_to, page, name), 2)
        yield beside(
            bare,
            "Change a control, 1,000,000 x 20",
            3,
            lambda turn: typing(page, "Learning rate", 0.1 + turn),
        )
        choose(page, "Stop policy", "Iterations")
        type_in(page, "Iterations", "1000000")
        stops = []
        for turn in range(3):
            set_exactly(page, "Learning rate", str(0.5 + turn))
            button(page, "Train").click()
            page.get_by_text("of at most").wait_for()
            page.wait_for_timeout(1000)
            began = time.perf_counter()
            button(page, "Stop").last.dispatch_event("click")
            page.wait_for_function("document.body.textContent.includes('Stopped by you')")
            stops.append(time.perf_counter() - began)
            settle(page, 3)
        yield Line(
            "Stop to the partial result, 1,000,000 x 20",
            statistics.median(stops),
            "the limit",
            0.5,
            at_most=1,
        )
        yield Line("The largest chart sent", max(sizes) / 1e6, "the limit", 1, at_most=1, unit="MB")


def stop() -> Iterator[Line]:
    with chromium() as browser, tempfile.TemporaryDirectory() as home:
        wide = lr.Store(home).add_table(lr.load(generated(10_000, 43)).table)
        with opened(browser, home=Path(home)) as (page, server):
            page.goto(f"{server.url}/?data={wide}&degree=2&learning_rate=0.01&stop=iterations&threshold=1")
            page.get_by_text("waits for Train").wait_for(timeout=120_000)
            page.wait_for_timeout(3000)
            button(page, "Train").click()
            page.get_by_text("Solving for the exact optimum").first.wait_for()
            began = time.perf_counter()
            button(page, "Stop").last.dispatch_event("click")
            page.wait_for_function("!document.body.textContent.includes('Solving for the exact optimum')")
            seconds = time.perf_counter() - began
    yield Line("Stop while the optimum is being solved, 10,000 x 989", seconds, "the limit", 0.5, at_most=1)


def history() -> Iterator[Line]:
    data = lr.load_sample("exams")
    with chromium() as browser, tempfile.TemporaryDirectory() as scratch:
        for count in (10, 1000):
            store = lr.Store(Path(scratch, str(count)))
            for seed in range(count):
                store.save(
                    lr.train(data, lr.Settings(batch_size=16, stop="iterations", threshold=500, seed=seed))
                )
        with (
            opened(browser, home=Path(scratch, "10")) as (few, _),
            opened(browser, home=Path(scratch, "1000")) as (many, _),
        ):
            turns = [(going_to(many, "Compare"), going_to(few, "Compare")) for _ in range(6)][1:]
        ours, theirs = map(statistics.median, zip(*turns, strict=True))
        yield Line("Open Compare with 1,000 saved runs", ours, "with 10", theirs, at_most=1.5)


def strain() -> Iterator[Line]:
    with chromium() as browser, opened(browser) as (page, server):
        megabytes = []
        for trained in range(1, 501):
            set_exactly(page, "Learning rate", str(1 + trained / 500))
            button(page, "Train").dispatch_event("click")
            page.get_by_text(f"Saved as #{trained}", exact=True).wait_for()
            if trained in (100, 500):
                megabytes.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
        yield Line(
            "The server's memory after 500 runs",
            megabytes[1],
            "after 100",
            megabytes[0],
            at_most=1.1,
            unit="MB",
        )
