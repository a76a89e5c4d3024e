"""The release's commands, flags, config keys and UCI options remain. The release itself says what they are."""

import json
import re
import tomllib
from pathlib import Path

from builds import CURRENT, RELEASED, Home, ReleaseTest, fields, leaves

# How to get an answer from each command that has --json. Those that need a daemon or stored games are in test_routes.py.
JSON_COMMANDS = {
    "accounts export": None,
    "accounts list": None,
    "analyse": ["--fen", "6k1/5ppp/8/8/8/8/8/3R2K1 w"],
    "explain": ["e4", "d5"],
    "lab load": ["--games", "1", "--total", "1"],
    "games": None,
    "stats": None,
    "status": None,
}


def command_line(home: Home, binary: Path, *command: str) -> set[str]:
    """What --help lists for a command and those below it: commands, flags, and the choices of their values."""
    name, section, flag, found = " ".join(command), "", "", set()
    for line in home.run(binary, *command, "--help").splitlines():
        if heading := re.fullmatch(r"(\w[\w ]*):", line):
            section = heading[1]
        elif (entry := re.match(r"  ([a-z][\w-]*)(  |$)", line)) and section == "Commands" and entry[1] != "help":
            found |= {f"{name} {entry[1]}".strip()} | command_line(home, binary, *command, entry[1])
        elif entry := re.match(r" {2,6}(?:(-\w), )?(--[\w-]+)( <)?", line):
            flag = entry[2]
            found |= {f"{name} {form}{' VALUE' if entry[3] else ''}" for form in entry.group(1, 2) if form}
        elif choice := re.match(r" +- ([\w-]+)(:|$)", line):
            found.add(f"{name} {flag} {choice[1]}")
        if choices := re.search(r"\[possible values: (.*)\]", line):
            found |= {f"{name} {flag} {choice}" for choice in choices[1].split(", ")}
    return found


def uci_options(home: Home, binary: Path) -> dict[str, list[str]]:
    declared = re.findall(r"^option name (.*?) (type .*)", home.run(binary, "uci", stdin="uci\n"), re.MULTILINE)
    return {name: rest.split() for name, rest in declared}


class Commands(ReleaseTest):
    def test_commands_and_flags_remain(self) -> None:
        home = self.home()
        self.assert_kept(command_line(home, RELEASED), command_line(home, CURRENT), at_least=150)

    def test_json_fields_remain(self) -> None:
        home = self.home()
        with_json = {flag.removesuffix(" --json") for flag in command_line(home, RELEASED) if flag.endswith(" --json")}
        self.assertEqual(with_json, JSON_COMMANDS.keys())

        def printed(binary: Path) -> set[str]:
            found = set()
            for command, arguments in JSON_COMMANDS.items():
                if arguments:
                    found |= fields(command, json.loads(home.run(binary, *command.split(), *arguments, "--json")))
            return found

        self.assert_kept(printed(RELEASED), printed(CURRENT), at_least=40)

    def test_a_config_with_every_key_is_accepted(self) -> None:
        home = self.home()
        home.run(RELEASED, "init", "--config", "sample.toml")
        config = re.sub(r"^#(?=\w+ = )", "", (home.folder / "sample.toml").read_text(), flags=re.MULTILINE)
        self.assertGreater(len(list(leaves(tomllib.loads(config)))), 60)
        for binary in (RELEASED, CURRENT):
            with self.home(config).serve(binary, "--no-bot"):
                pass
        # Which shows something only if a key that is gone would be refused.
        with self.assertRaises(ChildProcessError), self.home("no_such_key = 1\n" + config).serve(CURRENT, "--no-bot"):
            pass

    def test_uci_options_take_every_value_that_they_took(self) -> None:
        released, current = (uci_options(self.home(), binary) for binary in (RELEASED, CURRENT))
        self.assert_kept(set(released), set(current), at_least=8)
        for name, words in released.items():
            now = list(zip(current[name][::2], current[name][1::2]))
            for key, value in zip(words[::2], words[1::2]):
                if key == "min":
                    self.assertLessEqual(int(dict(now)[key]), int(value), name)
                elif key == "max":
                    self.assertGreaterEqual(int(dict(now)[key]), int(value), name)
                else:
                    self.assertIn((key, value), now, name)
