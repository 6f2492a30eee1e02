"""A student at a browser: Chromium or Firefox, each driven through its WebDriver."""

import base64
import functools
import http.server
import os
import shutil
import threading
import time
from contextlib import contextmanager, suppress

from equipment import QUIET_CHROMIUM, chromium, firefox
from selenium import webdriver
from selenium.common import TimeoutException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

NAMES = ["chromium", "firefox"]
PHONE, DESKTOP = 390, 1280

# Runs before each page. The server's policy turns a request to any other site into a fault.
_WATCH = """() => {
  window.faults = [];
  addEventListener("error", (e) => {
    // That one only says that the browser put some work off until the next frame.
    if (!/^ResizeObserver/.test(e.message)) faults.push(e.message || e.target.src || e.target.href);
  }, true);
  addEventListener("unhandledrejection", (e) => faults.push(String(e.reason)));
  addEventListener("securitypolicyviolation", (e) => faults.push(e.blockedURI));
}"""

# Whether the top of an element is on the screen, with nothing over it.
_IN_VIEW = """
const [box] = arguments[0].getClientRects();
const top = box && document.elementFromPoint(box.left + Math.min(box.width / 2, 40), box.top + 3);
return Boolean(top) && (arguments[0].contains(top) || top.contains(arguments[0]));
"""


class Reader:
    def __init__(self, driver):
        self.driver, self.js = driver, driver.execute_script
        driver.script.pin(_WATCH)

    def open(self, address, width=DESKTOP, dark=False):
        """As a first visit."""
        self.driver.get("/".join(address.split("/")[:3]) + "/blank")
        theme = "alternate" if dark else "default"
        self.js(f"localStorage.clear(); localStorage['quarto-color-scheme'] = '{theme}'")
        self.resize(width)
        self.driver.get(address)
        self.settle()

    def resize(self, width):
        size = {"width": width, "height": 800}
        self.driver.browsing_context.set_viewport(self.driver.current_window_handle, size)

    def reload(self):
        time.sleep(1)  # As a person would: Firefox notes the place on the page only after a moment.
        self.driver.refresh()
        self.settle()

    def settle(self):
        if "/plain/" not in self.driver.current_url:
            frames = "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done)))"
            self.js(f"return document.fonts.ready.then(() => new Promise((done) => {frames}))")

    def all(self, css):
        return self.driver.find_elements(By.CSS_SELECTOR, css)

    def shown(self, css):
        """Those that are drawn. WebDriver's own answer overlooks closed `details`."""
        script = "return [...document.querySelectorAll(arguments[0])]"
        return self.js(f"{script}.filter((each) => each.checkVisibility())", css)

    def one(self, css):
        assert self.soon(lambda: self.all(css)), f"There is no {css}"
        return self.all(css)[0]

    def scroll_to(self, css):
        element = self.one(css)
        self.js("arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", element)
        return element

    def click(self, css):
        self.scroll_to(css).click()

    def press(self, *keys, holding=None):
        actions = webdriver.ActionChains(self.driver)
        if holding:
            actions.key_down(holding).send_keys(*keys).key_up(holding).perform()
        else:
            actions.send_keys(*keys).perform()

    def hover(self, css):
        webdriver.ActionChains(self.driver).move_to_element(self.scroll_to(css)).perform()

    def in_view(self, element):
        return self.js(_IN_VIEW, element)

    def soon(self, condition):
        with suppress(TimeoutException):
            return WebDriverWait(self.driver, 20, 0.05).until(lambda _: condition())

    def printed(self):
        return base64.b64decode(self.driver.print_page())


@contextmanager
def reader_in(name):
    if name == "firefox":
        options, prefix = webdriver.FirefoxOptions(), firefox()
        options.binary_location = str(next(prefix.glob("bin/FirefoxApp/**/firefox")))
        options.add_argument("-headless")
        options.set_preference("network.dns.disabled", True)
        options.set_preference("fission.autostart", False)  # Fewer processes to start.
        environment = {**os.environ, "LD_LIBRARY_PATH": str(prefix / "lib")}
        service = webdriver.FirefoxService(str(prefix / "bin/geckodriver"), env=environment)
        start = webdriver.Firefox
    else:
        options, start = webdriver.ChromeOptions(), webdriver.Chrome
        options.binary_location = chromium() or ""
        nowhere = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu"):
            options.add_argument(argument)
        for argument in (nowhere, *QUIET_CHROMIUM):
            options.add_argument(argument)
        service = webdriver.ChromeService(shutil.which("chromedriver"))
    options.enable_bidi = True
    with start(options=options, service=service) as driver:
        yield Reader(driver)


@contextmanager
def hosted(folder):
    """The address of a site on loopback. Below `/plain/` in place of `/site/`, no script runs."""

    class Host(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return super().translate_path("/" + path[1:].partition("/")[2])

        def do_GET(self):
            if self.path != "/blank":
                return super().do_GET()
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            return self.end_headers()

        def end_headers(self):
            policy = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
            plain = "; script-src 'none'" * self.path.startswith("/plain/")
            self.send_header("Content-Security-Policy", policy + plain)
            super().end_headers()

        def log_message(self, *_):
            pass

    handler = functools.partial(Host, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/site"
        server.shutdown()
