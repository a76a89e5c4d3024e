"""Checks that berserk, Lichess's Python client, works with the built-in server."""

import random

import berserk
import requests
from harness import ServerTest

CONFIG = "difficulty = 4\nclock.pace = false\nserve.limits.requests_per_second = 1000\n"


class Berserk(ServerTest):
    def client(self, url, *account):
        session = self.enterContext(berserk.TokenSession(self.token(*account)))
        session.trust_env = False
        return berserk.Client(session, base_url=url), session

    def play_the_bot(self, url):
        client, session = self.client(url, "Alice")
        self.wait_until(lambda: list(client.bots.get_online_bots()))
        game = client.challenges.create("TrapBot", rated=False, clock_limit=300, clock_increment=2, color="black")["id"]
        started = next(event for event in client.board.stream_incoming_events() if event["type"] == "gameStart")
        self.assertEqual(started["game"]["gameId"], game)

        rng, answered = random.Random(1), None
        for event in client.board.stream_game_state(game):
            if event["type"] not in ("gameFull", "gameState"):
                continue
            state = event.get("state", event)
            moves = state["moves"]
            if state["status"] == "started" and len(moves.split()) % 2 == 1 and moves != answered:
                shown = session.post(f"{url}/api/trap/position", json={"moves": moves}).json()["shown"]
                for capture in shown["forbidden"][:1]:
                    with self.assertRaisesRegex(berserk.exceptions.ResponseError, "trapped"):
                        client.board.make_move(game, capture["uci"])
                client.board.make_move(game, rng.choice(shown["legal"])["uci"])
                answered = moves

        self.assertIn(state["status"], ("mate", "stalemate", "draw"))
        self.assertEqual(len(client.games.export(game)["moves"].split()), len(moves.split()))
        self.assertIn('[White "TrapBot"]', client.games.export(game, as_pgn=True))
        self.assertEqual(client.board.get_game_chat(game)[0]["user"], "TrapBot")
        print(f"{state['status']} after {len(moves.split())} plies")

    def test_a_game_against_the_built_in_bot(self):
        self.play_the_bot(self.serve(CONFIG))

    def test_a_game_against_a_bot_in_a_separate_process(self):
        url = self.serve(CONFIG, "--no-bot")
        self.start(self.binary, "run", TRAPCHESS_LICHESS__URL=url, LICHESS_BOT_TOKEN=self.token("TrapBot", "--bot"))
        self.play_the_bot(url)

    def test_watching_exports_and_ratings(self):
        url = self.serve("serve.limits.requests_per_second = 1000", "--no-bot")
        (alice, _), (bob, _) = self.client(url, "Alice"), self.client(url, "Bob")
        session = self.enterContext(requests.Session())
        session.trust_env = False
        public = berserk.Client(session, base_url=url)

        def start(**terms):
            game = alice.challenges.create("Bob", color="white", **terms)["id"]
            bob.challenges.accept(game)
            return game

        game = start(rated=True, clock_limit=300, clock_increment=2)
        alice.board.make_move(game, "b1c3")
        watched, tv = public.games.stream_game_moves(game), public.tv.stream_current_game()
        self.assertEqual(next(watched)["players"]["white"]["user"]["name"], "Alice")
        self.assertEqual(next(tv)["d"]["id"], game)
        self.assertEqual(next(public.tv.stream_current_game_of_channel("blitz"))["t"], "featured")
        self.assertEqual(public.tv.get_current_games()["best"]["gameId"], game)
        self.assertEqual([it["moves"] for it in public.tv.get_best_ongoing("blitz")], ["Nc3"])
        self.assertIn("1. Nc3", public.tv.get_best_ongoing("blitz", as_pgn=True))
        self.assertEqual(next(public.games.export_ongoing_by_player("bob"))["id"], game)

        for player, move in zip([bob, alice] * 2, ["g8f6", "c3e4", "a7a6", "e4d6"]):
            player.board.make_move(game, move)
        *positions, end = watched
        self.assertEqual([it.get("lm") for it in positions], [None, "b1c3", "g8f6", "c3e4", "a7a6", "e4d6"])
        self.assertEqual((end["status"]["name"], next(tv)["d"]["lm"]), ("mate", "g8f6"))

        casual = [start(rated=False) for _ in range(30)]
        for other in casual[1:]:
            alice.board.abort_game(other)

        def exported(**filters):
            return [it["id"] for it in public.games.export_by_player("Alice", **filters)]

        self.assertEqual(exported(), casual[:0:-1] + [game])
        self.assertEqual(exported(sort="dateAsc", max=2, ongoing=True), [game, casual[0]])
        self.assertEqual(exported(ongoing=True, finished=False), casual[:1])
        for filters in [{"rated": True}, {"perf_type": "blitz,rapid"}, {"vs": "bob", "rated": True, "color": "white"}]:
            self.assertEqual(exported(**filters), [game], filters)
        self.assertEqual(exported(color="black") + exported(until=1) + exported(since=2**42), [])
        self.assertEqual(len(list(public.games.export_by_player("Bob", as_pgn=True))), 30)

        leaders = [(it["username"], it["perfs"]["blitz"]["rating"]) for it in public.users.get_leaderboard("blitz")]
        self.assertEqual(leaders, [("Alice", 1662), ("Bob", 1338)])
        self.assertEqual(public.users.get_all_top_10()["rapid"][0]["id"], "alice")
        self.assertEqual(public.users.get_public_data("alice")["count"]["win"], 1)
        self.assertEqual(public.users.get_rating_history("alice")[0]["points"][0].rating, 1662)
        self.assertEqual(public.users.get_crosstable("alice", "bob"), {"users": {"alice": 1, "bob": 0}, "nbGames": 1})

    def test_the_other_calls_of_both_apis(self):
        url = self.serve("", "--no-bot")
        (alice, _), (robo, _) = self.client(url, "Alice"), self.client(url, "Robo")
        robo.account.upgrade_to_bot()
        self.assertEqual(alice.users.get_public_data("robo")["title"], "BOT")

        alice.challenges.cancel(alice.challenges.create("Robo", rated=False, days=3)["id"])
        robo.bots.decline_challenge(alice.challenges.create("Robo", rated=True)["id"], "casual")
        game = alice.challenges.create_open(clock_limit=600, clock_increment=0)["id"]
        alice.challenges.accept(game)
        robo.bots.accept_challenge(game)
        self.assertEqual(alice.challenges.get_mine(), {"in": [], "out": []})

        (playing,) = alice.games.get_ongoing()
        white, black = (alice.board, robo.bots) if playing["color"] == "white" else (robo.bots, alice.board)
        white.make_move(game, "e2e4")
        black.make_move(game, "e7e5")
        alice.challenges.add_time_to_opponent_clock(game, 15)
        alice.board.post_message(game, "hello")
        robo.bots.post_message(game, "hello", spectator=True)
        alice.board.offer_draw(game)
        alice.board.offer_takeback(game)
        state = next(robo.bots.stream_game_state(game))["state"]
        side = playing["color"][0]
        self.assertTrue(state[f"{side}draw"] and state[f"{side}takeback"])
        robo.bots.resign_game(game)
        self.assertEqual(alice.games.export(game)["winner"], playing["color"])
