"""The release's routes answer as they did, with every field. Both builds are taken on the same tour.

The routes are read from the release's source, and the tour must visit them all.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from builds import CURRENT, RELEASED, Client, Home, ReleaseTest, fields, messages, wait_until

CLOCK = {"clock.limit": "600", "clock.increment": "5"}
MATE_IN_ONE = "6k1/5ppp/8/8/8/8/8/3R2K1_w"


def released_routes() -> set[str]:
    """Each as a method and a pattern of the path."""
    source = Path(os.environ["RELEASED_SOURCE"]) / "src"

    server = re.findall(r'Route::(get|post)\("([^"]+)"', (source / "server/routes/mod.rs").read_text())
    monitor = re.findall(r'\.route\("([^"]+)", get', (source / "daemon/monitor/http.rs").read_text())
    return {
        f"{method.upper()} " + re.sub(r"\{\w+\}", "[^/]+", re.sub(r"\{\*\w+\}", ".+", path))
        for method, path in [*server, *(("get", path) for path in monitor)]
    }


class Tour:
    """Notes the status, the type and the fields of every answer."""

    def __init__(self, home: Home, binary: Path) -> None:
        self.home, self.binary = home, binary
        self.visited: set[str] = set()
        self.seen: set[str] = set()
        # What stands for {id} in a path.
        self.id = ""

    def open(self, client: Client, request: str, body: Any = None, **headers: str) -> Any:
        method, path = request.split()
        response = client.open(method, path.format(id=self.id), body, **headers)
        self.visited.add(request.split("?")[0])
        self.seen.add(f"{request}: {response.status} {response.headers.get_content_type()}")
        return response

    def call(self, client: Client, request: str, body: Any = None, **headers: str) -> Any:
        with self.open(client, request, body, **headers) as response:
            if "json" not in response.headers.get_content_type():
                return response.read().decode()
            answer = next(messages(response))
        self.seen |= fields(f"{request}: {response.status}", answer)
        return answer

    def hear(self, name: str, stream: Iterator[Any], kind: str) -> Any:
        """Reads a stream up to a message of this kind."""
        for message in stream:
            self.seen |= fields(f"{name}: {message['type']}", message)
            if message["type"] == kind:
                return message
        raise AssertionError(f"{name} ended without {kind}")

    def without_the_bot(self) -> None:
        """The tour plays TrapBot's part itself, so that both builds are asked exactly the same."""
        with self.home.serve(self.binary, "--no-bot") as url:
            accounts = (["Ann"], ["Bob"], ["TrapBot", "--bot"], ["Robot"])
            ann, bob, bot, robot = (Client(url, self.home.token(self.binary, *account)) for account in accounts)
            with self.open(bot, "GET /api/stream/event") as response:
                events = messages(response)
                self.challenges(ann, bob, bot, events)
                self.game(ann, bot, events)
                self.accounts(ann, robot)
            self.profiles(ann)
            self.analysis(ann)
            self.puzzles(ann)
            self.members(Client(url))
            self.page(Client(url))
            for command in ("list", "export"):
                for line in self.home.run(self.binary, "accounts", command, "--json").splitlines():
                    self.seen |= fields(f"accounts {command} --json", json.loads(line))

    def challenges(self, ann: Client, bob: Client, bot: Client, events: Iterator[Any]) -> None:
        for client, answer, event in ((bot, "decline", "challengeDeclined"), (ann, "cancel", "challengeCanceled")):
            self.id = self.call(ann, "POST /api/challenge/TrapBot", {"days": "3"})["id"]
            self.call(ann, "GET /api/challenge")
            self.call(bot, "GET /api/challenge")
            self.call(ann, "GET /api/challenge/{id}/show")
            self.call(client, f"POST /api/challenge/{{id}}/{answer}", {"reason": "later"})
            self.hear("events", events, event)
        self.id = self.call(ann, "POST /api/challenge/open", CLOCK)["id"]
        for client in (ann, bob):
            self.call(client, "POST /api/challenge/{id}/accept")
        self.call(ann, "POST /api/board/game/{id}/abort")
        self.call(bob, "POST /api/board/seek", {"days": "3"})

    def game(self, ann: Client, bot: Client, events: Iterator[Any]) -> None:
        terms = CLOCK | {"color": "white", "trapRules": "final", "trapLevel": "7"}
        self.id = self.call(ann, "POST /api/challenge/TrapBot", terms)["id"]
        self.call(bot, "POST /api/challenge/{id}/accept")
        self.hear("events", events, "gameStart")
        sides = ((ann, "/api/board/game"), (bot, "/api/bot/game"))
        streams = {api: self.open(client, f"GET {api}/stream/{{id}}") for client, api in sides}
        script = (
            "0 move/e2e4, 1 move/d7d5, 0 move/e4d5, 0 move/g1f3, 0 takeback/yes, 1 takeback/yes, 0 move/b1c3, "
            "1 move/g8f6?offeringDraw=true, 0 draw/no, 1 draw/yes, 0 claim-victory, 1 claim-draw, 0 berserk"
        )
        for side, command in map(str.split, script.split(", ")):
            client, api = sides[int(side)]
            self.call(client, f"POST {api}/{{id}}/{command}")
        for client, api in sides:
            self.call(client, f"POST {api}/{{id}}/chat", {"room": "player", "text": "Hello"})
            self.call(client, f"GET {api}/{{id}}/chat")
        self.call(ann, "POST /api/round/{id}/add-time/15")
        self.call(ann, "GET /api/account/playing")
        self.spectate(Client(ann.url))
        self.call(ann, "POST /api/board/game/{id}/resign")
        self.hear("events", events, "gameFinish")
        for api, response in streams.items():
            with response:
                for message in messages(response):
                    self.seen |= fields(f"{api}: {message['type']}", message)
        self.call(ann, "GET /api/trap/games")
        self.call(ann, "GET /game/export/{id}?clocks=true&pgnInJson=true", Accept="application/json")
        pgn = self.call(ann, "GET /game/export/{id}")
        self.seen |= {f"PGN tag {tag}" for tag in re.findall(r"^\[(\w+) ", pgn, re.MULTILINE)}

    def accounts(self, ann: Client, robot: Client) -> None:
        for path in ("account", "account/preferences", "user/TrapBot", "users/status?ids=trapbot,ann", "bot/online"):
            self.call(ann, f"GET /api/{path}")
        self.call(robot, "POST /api/bot/account/upgrade")
        token = ann.headers["Authorization"].split()[1]
        with self.open(ann, "POST /api/token/test", token) as response:
            self.seen |= fields("a tested token", json.load(response)[token])

    def spectate(self, visitor: Client) -> None:
        """Called while a game is running."""
        for path in ("user/Ann/current-game", "stream/game/{id}", "tv/channels", "tv/feed", "tv/bot/feed", "tv/bot"):
            self.call(visitor, f"GET /api/{path}", Accept="application/x-ndjson")
        self.call(visitor, "GET /api/trap/stream?games={id}&lobby=1")
        self.call(visitor, "GET /api/trap/lobby")

    def profiles(self, ann: Client) -> None:
        self.call(ann, "POST /api/rel/mute/Bob")
        for path in ("games/user/Ann", "user/Ann/rating-history", "crosstable/Ann/TrapBot", "player", "player/top/10/trap"):
            self.call(ann, f"GET /api/{path}", Accept="application/x-ndjson")
        for path in ("relations", "profile/TrapBot"):
            self.call(ann, f"GET /api/trap/{path}")

    def analysis(self, ann: Client) -> None:
        self.call(ann, "GET /api/trap/review/{id}")
        self.call(ann, "POST /api/trap/import", {"text": "1. e4 (1. d4) e5 *"})
        for route in ("review", "try", "lines", "hint"):
            self.call(ann, f"POST /api/trap/{route}", {"fen": MATE_IN_ONE, "move": "Rd8"})
        self.call(ann, f"GET /api/cloud-eval?fen={MATE_IN_ONE}")

    def puzzles(self, ann: Client) -> None:
        self.call(ann, "GET /api/puzzle/next")
        self.call(ann, "GET /api/puzzle/batch/mix?nb=2")
        self.id = self.call(ann, "GET /api/puzzle/daily")["puzzle"]["id"]
        self.call(ann, "GET /api/puzzle/{id}")
        self.call(ann, "POST /api/trap/puzzle/{id}", {"giveUp": "true"})
        self.call(ann, "POST /api/puzzle/batch/mix", {"solutions": json.dumps({"id": self.id, "win": True})})

    def members(self, visitor: Client) -> None:
        def post(route: str, **form: str) -> None:
            with self.open(visitor, f"POST /api/trap/{route}", form, **{"X-Trapchess": "1"}) as response:
                assert response.status == 200, f"{route}: {response.read()!r}"
                self.seen |= fields(route, json.load(response))
                if cookie := response.headers["Set-Cookie"]:
                    visitor.headers["Cookie"] = cookie.split(";")[0]

        post("register", name="Cleo", password="the first password")
        post("password", password="the first password", newPassword="the second password")
        post("logout")
        post("login", name="Cleo", password="the second password")
        [ticket] = re.findall(r"#reset\W(\S+)", self.home.run(self.binary, "accounts", "reset", "Cleo"))
        post("reset", ticket=ticket, password="the third password")
        post("delete", password="the third password")

    def page(self, visitor: Client) -> None:
        for request in ("GET /", "GET /api/account", "GET /api/trap/session"):
            self.call(visitor, request)
        self.call(visitor, "POST /api/trap/guest", **{"X-Trapchess": "1"})
        for moves in ("e4 d5", "Nc3 Nf6 Ne4 a6 Nd6", "e4 d5 exd5"):
            self.call(visitor, "POST /api/trap/position", {"moves": moves})

    def with_the_bot(self) -> None:
        with self.home.serve(self.binary) as url:
            eve, monitor = Client(url, self.home.token(self.binary, "Eve")), Client(self.home.status_url)
            self.id = self.call(eve, "POST /api/challenge/ai", CLOCK | {"level": "1", "color": "black"})["gameId"]
            wait_until(lambda: any(game["ply"] == 1 for game in monitor.ask("GET", "/status")["games"]))
            self.call(monitor, "GET /healthz")
            self.call(monitor, "GET /status")
            wait_until(lambda: self.home.run(self.binary, "games", "--json"))
            for command in ("status", "games", "stats"):
                self.seen |= fields(f"{command} --json", json.loads(self.home.run(self.binary, command, "--json")))
            for line in self.call(monitor, "GET /metrics").splitlines():
                if line.startswith("# TYPE"):
                    self.seen.add(line)
                elif not line.startswith("#"):
                    name, labels = re.split("[{ ]", line)[0], re.findall(r'(\w+)="', line)
                    self.seen |= {f"metric {name} {label}" for label in ["", *labels]}


class Routes(ReleaseTest):
    def test_routes_fields_and_metrics_remain(self) -> None:
        tours = []
        for binary in (RELEASED, CURRENT):
            tour = Tour(self.home(), binary)
            tour.without_the_bot()
            tour.with_the_bot()
            tours.append(tour)
        routes = released_routes()
        toured = {route for route in routes if any(re.fullmatch(route, request) for request in tours[0].visited)}
        self.assert_kept(routes, toured, at_least=60)
        self.assert_kept(tours[0].seen, tours[1].seen, at_least=1000)
