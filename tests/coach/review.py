"""Measures the review: its cost, its agreement with a deeper one, and its flags for short mates.

Usage: review.py BINARY [--deepen]. The games are between middle levels, which blunder as people do. They and their
deep reviews are stored in deep_reviews.jsonl. --deepen makes the deep reviews again, which takes about 50 minutes of
CPU time. Do that after a change to the engine or to the winning chances.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

MOST_SECONDS = 5.0
LEAST_AGREEMENT = 0.93
DEEPER = 20
PLIES = 80
GAMES = 20
DEEP_REVIEWS = Path(__file__).with_name("deep_reviews.jsonl")

BINARY = sys.argv[1]
Json = dict[str, Any]


def run(*arguments: str, text: str = "") -> str:
    return subprocess.run([BINARY, *arguments], input=text, capture_output=True, text=True, check=True).stdout


def play(first: int, second: int, games: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        pgn = Path(folder, "games.pgn")
        run("lab", "match", f"level:{first}", f"level:{second}", "--games", str(games), "--pgn", str(pgn))
        return pgn.read_text()


def review(pgn: str, *options: str) -> list[Json]:
    return [json.loads(line) for line in run("analyse", "--json", "--rules", "final", *options, text=pgn).splitlines()]


def moves(game: Json, plies: int | None = None) -> str:
    return " ".join(ply["uci"] for ply in game["plies"][:plies])


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost() -> bool:
    long_games = [game for game in review(play(12, 12, 20), "--nodes", "1") if len(game["plies"]) >= PLIES]
    costs = []
    for game in long_games[:3]:
        before = cpu_seconds()
        review(moves(game, PLIES))
        costs.append(cpu_seconds() - before)
    print(f"A review of {PLIES // 2} moves costs {', '.join(f'{it:.1f}' for it in costs)} s of one core")
    return max(costs) <= MOST_SECONDS


def judgements(game: Json) -> Json:
    """A game's moves, and the plies that are mistakes and blunders."""
    plies = {kind: [ply["ply"] for ply in game["plies"] if ply["judgement"] == kind] for kind in ("mistake", "blunder")}
    return {"moves": moves(game), **plies}


def deepen() -> None:
    nodes = int(re.findall(r"--nodes.*?default: (\d+)", run("analyse", "--help"), re.S)[0])
    games = review(play(9, 10, GAMES), "--nodes", str(DEEPER * nodes))
    DEEP_REVIEWS.write_text("".join(json.dumps(judgements(game)) + "\n" for game in games))


def agrees(name: str, finders: list[Json], judges: list[Json]) -> bool:
    """Whether enough of the blunders in `finders` are at least mistakes in `judges`."""
    held = [ply in judge["blunder"] + judge["mistake"] for finder, judge in zip(finders, judges) for ply in finder["blunder"]]
    print(f"Of {len(held)} blunders in the {name} review, {sum(held)} are at least mistakes in the other: {sum(held) / len(held):.1%}")
    return sum(held) >= LEAST_AGREEMENT * len(held)


def mates(games: list[Json]) -> bool:
    """The search, which the review's exact test does not use, says where there is a mate in three."""
    checked = unflagged = 0
    for game in games:
        plies = game["plies"]
        script = "".join(f"position startpos moves {moves(game, n)}\ngo nodes 20000\n" for n in range(len(plies) + 1))
        searches = run("uci", text="setoption name Hash value 1\n" + script).split("bestmove")[:-1]
        scores = [re.findall(r"score (cp|mate) (-?\d+)", search)[-1] for search in searches]
        mate = [int(value) if kind == "mate" else None for kind, value in scores]
        for ply, before, after in zip(plies, mate, mate[1:]):
            own = ply["before"].get("mate", 0) * (1 if ply["color"] == "white" else -1)
            allows = after in (1, 2, 3) and own not in (-1, -2, -3)
            misses = before in (1, 2, 3) and "mate" not in ply["after"]
            checked += allows or misses
            unflagged += (allows or misses) and not (ply["mate"] and ply["judgement"])
    print(f"Of {checked} moves that allow or miss a mate in three, {unflagged} are not flagged")
    return checked > 0 and unflagged == 0


def main() -> None:
    if sys.argv[2:] == ["--deepen"]:
        return deepen()
    deep = [json.loads(line) for line in DEEP_REVIEWS.read_text().splitlines()]
    reviews = review("".join(f"{game['moves']} *\n\n" for game in deep))
    usual = [judgements(game) for game in reviews]
    assert [game["moves"] for game in usual] == [game["moves"] for game in deep]
    if not all([cost(), mates(reviews), agrees("deep", deep, usual), agrees("default", usual, deep)]):
        sys.exit(f"the targets are {MOST_SECONDS} s, every mate flagged, and {LEAST_AGREEMENT:.0%} agreement")


if __name__ == "__main__":
    main()
