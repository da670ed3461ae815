"""Debian's Firefox, driven by WebDriver BiDi. Playwright drives only its own build."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from browsing import PATIENCE, program
from websockets.sync.client import connect

# No name is looked up, and MOZ_DISABLE_NONLOCAL_CONNECTIONS forbids any address but this machine's.
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


@contextmanager
def firefox(profile):
    """Any script error, or anything that the security policy blocks, fails the test."""
    profile.mkdir()
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in OFFLINE.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [program("firefox-esr", "firefox"), "--headless", "--remote-debugging-port=0", "--profile", profile]
    environment = os.environ | {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1", "HOME": str(profile)}
    log = profile / "log"
    with log.open("w") as output, subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process:
        try:
            address = until(lambda: re.search(r"ws://\S+", log.read_text()), "Firefox to start")[0]
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                browser = Firefox(socket)
                yield browser
                assert not browser.faults
        finally:
            process.terminate()


def until(look, what):
    deadline = time.monotonic() + PATIENCE / 1000
    while not (found := look()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, socket):
        self.faults = []
        self._socket = socket
        self._numbers = count()
        self._send("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def open(self, address):
        self._send("browsingContext.navigate", context=self._context, url=address, wait="complete")

    def text(self, selector, containing=""):
        """The text of the first such element in sight, once there is one."""
        self._find(selector, containing)
        return self._evaluate(f"{_first(selector, containing)}?.textContent").get("value")

    def value(self, selector):
        return self._evaluate(f"{_first(selector, '')}.value")["value"]

    def click(self, selector, containing=""):
        origin = {"type": "element", "element": {"sharedId": self._find(selector, containing)}}
        self._evaluate(f"{_first(selector, containing)}.scrollIntoView({{block: 'nearest'}})")
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    def type(self, keys):
        self._act("key", [{"type": stroke, "value": key} for key in keys for stroke in ("keyDown", "keyUp")])

    def _find(self, selector, containing):
        expression = _first(selector, containing)
        return until(lambda: self._evaluate(expression).get("sharedId"), f"{selector} with {containing!r}")

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])

    def _evaluate(self, expression):
        target = {"context": self._context}
        return self._send("script.evaluate", expression=expression, target=target, awaitPromise=True)["result"]

    def _send(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(PATIENCE / 1000))).get("id") != number:
            if message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


def _first(selector, containing):
    is_wanted = f"found => found.checkVisibility() && found.textContent.includes({json.dumps(containing)})"
    return f"[...document.querySelectorAll({json.dumps(selector)})].find({is_wanted})"
