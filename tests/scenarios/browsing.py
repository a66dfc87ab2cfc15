"""The explorer in a real browser: Chromium, or the Firefox that FIREFOX_PREFIX holds."""

import json
import os
import re
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

from harness import ROOT, SANITIZED, finish, need, run, start, wait_until

ENTER, ESCAPE, LEFT, UP, RIGHT, DOWN = "\ue007\ue00c\ue012\ue013\ue014\ue015"
GUTTER, AXIS = 86, 22


def start_firefox(prefix):
    from selenium import webdriver
    from selenium.webdriver.firefox.service import Service

    options = webdriver.FirefoxOptions()
    options.binary_location = f"{prefix}/bin/FirefoxApp/firefox"
    for word in ("--headless", "--width=1280", "--height=900"):
        options.add_argument(word)
    options.set_preference("network.dns.disabled", True)
    service = Service(f"{prefix}/bin/geckodriver", log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


def start_browser():
    if "FIREFOX_PREFIX" in os.environ:
        return start_firefox(os.environ["FIREFOX_PREFIX"])
    need("chromium")
    need("chromedriver")
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-sync",
        "disable-background-networking",
        "disable-component-update",
        "window-size=1280,900",
        *(["no-sandbox"] if os.geteuid() == 0 else []),
    ):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    """`place` is a file, or an address."""

    def __init__(self, driver, place, is_explorer=True):
        self.driver = driver
        driver.get("about:blank")
        for log in ("browser", "performance"):
            self.log(log)
        driver.get(place if "://" in str(place) else Path(place).absolute().as_uri())
        self.arrive(is_explorer)

    def log(self, name):
        """Only Chromium has logs."""
        return self.driver.get_log(name) if self.driver.name.startswith("chrome") else []

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def arrive(self, is_explorer=True):
        assert not is_explorer or self.all('#explorer[data-ready="true"]'), self.log("browser")
        self.run(
            """window.faults = [];
            addEventListener("error", (event) => faults.push(event.message));
            addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));"""
        )
        self.settle()

    def settle(self):
        """Waits for the answers of `waitline view`."""
        wait_until(lambda: not self.all('[aria-busy="true"]'))

    def wait_for(self, selector):
        wait_until(lambda: self.all(selector))

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def centred(self, selector):
        element = self.one(selector)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def click(self, selector):
        self.centred(selector).click()
        self.settle()

    def press(self, keys):
        self.driver.switch_to.active_element.send_keys(keys)
        self.settle()

    def point(self, selector, share, y, clicks=False):
        """Returns the tooltip at this share of a chart's axis."""
        from selenium.webdriver import ActionChains

        canvas = self.centred(selector)
        width, height = canvas.rect["width"], canvas.rect["height"]
        offset = GUTTER + share * (width - GUTTER) - width / 2, y - height / 2
        actions = ActionChains(self.driver, duration=0).move_to_element_with_offset(canvas, *offset)
        # A pointer that is there already would not move.
        actions.move_by_offset(0, 1)
        (actions.click() if clicks else actions).perform()
        self.settle()
        return self.one("#tip").text

    def data(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map((e) => ({...e.dataset}))",
            selector,
        )

    def tree(self):
        return {
            row["path"].replace(" / ", ";"): float(row["value"]) for row in self.data("#tree .row")
        }

    def chosen(self):
        return self.data('#tree [aria-selected="true"]')[0]["path"].replace(" / ", ";")

    def timeline(self):
        return self.data("#timeline")[0]

    def window(self):
        """In milliseconds."""
        return [float(self.timeline()[edge]) / 1e6 for edge in ("start", "end")]

    def assert_quiet(self):
        """It has had no error, and has asked for nothing but itself."""
        assert self.log("browser") == [] == self.run("return faults")
        messages = [json.loads(entry["message"])["message"] for entry in self.log("performance")]
        urls = self.run("return performance.getEntriesByType('resource').map((e) => e.name)") + [
            message["params"]["request"]["url"]
            for message in messages
            if message["method"] == "Network.requestWillBeSent"
        ]
        own = self.driver.current_url.split("#")[0]
        assert [url for url in urls if not url.startswith(("data:", "chrome", own))] == []


def report(*options):
    assert run(SANITIZED, "report", *options, "e").stdout == "Report: e/report.html\n"
    return "e/report.html"


def copy_waits():
    shutil.copytree(ROOT / "tests/reference/waits", "e", ignore=shutil.ignore_patterns("*.csv"))


@contextmanager
def viewing(*options, program=SANITIZED, waits=True):
    """Gives the address. The viewer must end well, and without a word."""
    viewer = start(program, "view", *options, "e")
    try:
        printed = "".join(viewer.stdout.readline() for _ in range(5 if waits else 4))
        yield re.search(r"http://\S+", printed)[0]
    finally:
        viewer.send_signal(signal.SIGINT)
        result = finish(viewer)
    assert (result.returncode, result.stderr) == (0, "")
