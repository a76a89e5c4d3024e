"""What the release stored opens whole: tokens, cookies, finished and running games, and the bot's records."""

import re
import signal
import subprocess
from pathlib import Path

from builds import CURRENT, RELEASED, Client, Home, ReleaseTest, leaves, messages, wait_until

CLOCK = {"clock.limit": "3600", "clock.increment": "5", "color": "white"}

# Running clocks, and links, which include the server's port.
MAY_CHANGE = re.compile(r"\.(wtime|btime|url)$")


def start(client: Client, terms: dict[str, str]) -> str:
    with client.open("POST", "/api/challenge/TrapBot", terms | {"keepAliveStream": "true"}) as response:
        challenge, *_, answer = messages(response)
    assert answer["done"] == "accepted", answer
    return challenge["id"]


def play_a_move(client: Client, game: str) -> None:
    """Makes White's move, and waits for the bot's reply."""
    with client.open("GET", f"/api/board/game/stream/{game}") as response:
        stream = messages(response)
        full = next(stream)
        moves = full["state"]["moves"]
        position = client.ask("POST", "/api/trap/position", {"moves": moves, "rules": full["trapRules"]})
        client.ask("POST", f"/api/board/game/{game}/move/{position['shown']['legal'][0]['uci']}")
        next(state for state in stream if len(state.get("moves", "").split()) == len(moves.split()) + 2)


def as_seen_by(client: Client) -> set[str]:
    """All that an account can read of itself and its games."""
    games = client.ask("GET", "/api/trap/games")["games"]
    view = {"account": client.ask("GET", "/api/account"), "games": games}
    for game in (game["id"] for game in games):
        view[game] = {
            "stream": client.ask("GET", f"/api/board/game/stream/{game}"),
            "export": client.ask("GET", f"/game/export/{game}?clocks=true", Accept="application/json"),
        }
        if view[game]["export"]["status"] == "started":
            # The time that the server was down is given back by moving this.
            del view[game]["export"]["lastMoveAt"]
    facts = {f"{path} = {value!r}" for path, value in leaves(view) if not MAY_CHANGE.search(path)}
    for game in (game["id"] for game in games):
        facts |= {f"{game} {line['user']}: {line['text']}" for line in client.ask("GET", f"/api/board/game/{game}/chat")}
    return facts


def archive(home: Home, binary: Path) -> list[str]:
    """The bot's games as PGN, oldest first."""
    return re.split(r"(?=^\[Event )", home.run(binary, "games", "--pgn"), flags=re.MULTILINE)[1:]


def facts_of(games: list[str]) -> set[str]:
    """Each tag, and the moves with their clocks and scores."""
    facts = set()
    for number, game in enumerate(games):
        tags, moves = game.split("\n\n", 1)
        facts |= {f"game {number}: {fact}" for fact in [*tags.splitlines(), " ".join(moves.split())]}
    return facts


def level_and_seed(games: list[str]) -> list[list[str]]:
    return [re.findall(r"\[Trap(?:Level|Seed) .*", game) for game in games]


class Databases(ReleaseTest):
    def test_after_a_clean_stop(self) -> None:
        self.upgrade(signal.SIGTERM)

    def test_after_a_crash(self) -> None:
        self.upgrade(signal.SIGKILL)

    def test_rolling_back_by_the_manual(self) -> None:
        manual = (Path(__file__).parents[2] / "docs/service.md").read_text()
        [steps] = re.findall(r"^sudo (sh -ec 'for copy.*?^done')", manual, re.MULTILINE | re.DOTALL)
        home = self.home()
        ann = Client("", home.token(RELEASED, "Ann"))
        with home.serve(RELEASED) as ann.url:
            game = start(ann, CLOCK)
            play_a_move(ann, game)
        # This database was never converted again, so its copy from an earlier upgrade must not replace it.
        unconverted = home.folder / "state/unconverted.db"
        unconverted.write_text("current")
        unconverted.with_suffix(".db.format-1.bak").write_text("older")
        for _ in range(2):
            before = archive(home, RELEASED)
            # A crash leaves logs behind, which would damage the copies.
            with home.serve(CURRENT, ending=signal.SIGKILL) as ann.url:
                play_a_move(ann, game)
                wait_until(lambda: archive(home, CURRENT) != before)
            with self.assertRaises(ChildProcessError), home.serve(RELEASED):
                pass
            subprocess.run(steps.replace("/var/lib/trapchess*", "state"), shell=True, cwd=home.folder, check=True)
            self.assertEqual(archive(home, RELEASED), before)
            self.assertEqual(unconverted.read_text(), "current")
            with home.serve(RELEASED) as ann.url:
                play_a_move(ann, game)
                wait_until(lambda: archive(home, RELEASED) != before)

    def upgrade(self, ending: signal.Signals) -> None:
        home = self.home()
        with home.serve(RELEASED, ending=ending) as url:
            ann, guest = Client(url, home.token(RELEASED, "Ann")), Client(url)
            guest.become_guest()
            finished = start(ann, CLOCK | {"trapLevel": "4"})
            running = [
                (ann, start(ann, {"days": "3", "color": "white", "trapRules": "original", "trapLevel": "3"})),
                (guest, start(guest, CLOCK)),
            ]
            for client, game in [(ann, finished), *running]:
                client.ask("POST", f"/api/board/game/{game}/chat", {"room": "player", "text": "Grüß dich"})
                play_a_move(client, game)
                play_a_move(client, game)
            ann.ask("POST", f"/api/board/game/{finished}/resign")
            wait_until(lambda: len(games := archive(home, RELEASED)) == 3 and '[Result "0-1"]' in games[0])
            seen = [as_seen_by(client) for client in (ann, guest)]
        recorded = archive(home, RELEASED)

        # A reader may come before the server has migrated anything.
        self.assert_kept(facts_of(recorded), facts_of(archive(home, CURRENT)), at_least=40)
        # The running game of the guest must keep its level, which only the bot's record holds.
        home.variables["TRAPCHESS_DIFFICULTY"] = "9"
        with home.serve(CURRENT) as url:
            for client, before in zip((ann, guest), seen):
                client.url = url
                self.assert_kept(before, as_seen_by(client), at_least=50)
            for client, game in running:
                play_a_move(client, game)
                client.ask("POST", f"/api/board/game/{game}/resign")
            wait_until(lambda: all('[Result "0-1"]' in game for game in archive(home, CURRENT)))
        migrated = archive(home, CURRENT)
        self.assert_kept(facts_of(recorded[:1]), facts_of(migrated[:1]), at_least=15)
        self.assertEqual(level_and_seed(migrated), level_and_seed(recorded))
