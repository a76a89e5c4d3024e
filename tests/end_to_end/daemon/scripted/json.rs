//! Translates HTTP requests into calls of the Lichess model, and the model's answers into JSON.
//!
//! The JSON is written out here rather than by the product's types, so that the two can disagree.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Value, json};

use crate::lichess::{Answer, BOT_NAME, Call, Invitation, Refused, Verb};
use crate::wire::{self, Challenge, Color, Event, GameEvent, GameInfo, GameState, Player, Room, TimeControl};

/// Reads the segments of a path after `/api`, and the fields of its query and form.
pub fn call(segments: &[&str], fields: &HashMap<String, String>) -> Option<Call> {
    let field = |name: &str| fields.get(name).map(String::as_str);
    Some(match *segments {
        ["account"] => Call::Account,
        ["account", "preferences"] => Call::Preferences,
        ["account", "playing"] => Call::ListGames(field("nb").map_or(Ok(9), str::parse).ok()?),
        ["bot", "account", "upgrade"] => Call::Upgrade,
        ["bot", "online"] => Call::OnlineBots,
        ["users", "status"] => {
            Call::Statuses(field("ids")?.split(',').filter_map(|id| id.parse().ok()).collect())
        }
        ["challenge"] => Call::ListChallenges,
        ["challenge", name] => Call::Challenge(Invitation {
            to: name.parse().ok()?,
            time_control: time_control(fields)?,
            color: field("color").and_then(|color| serde_json::from_value(color.into()).ok()),
            rated: field("rated") == Some("true"),
        }),
        ["challenge", id, "accept"] => Call::Accept(id.parse().ok()?),
        ["challenge", id, "decline"] => Call::Decline(id.parse().ok()?),
        ["challenge", id, "cancel"] => Call::Cancel(id.parse().ok()?),
        ["bot", "game", id, "chat"] if fields.is_empty() => Call::ChatHistory(id.parse().ok()?),
        ["bot", "game", id, "chat"] => {
            let room = if field("room")? == "player" { Room::Player } else { Room::Spectator };
            Call::Chat(id.parse().ok()?, room, field("text")?.to_owned())
        }
        ["bot", "game", id, ref words @ ..] => {
            let verb = match *words {
                ["move", uci] => {
                    Verb::Move { uci: uci.to_owned(), offering_draw: field("offeringDraw") == Some("true") }
                }
                ["takeback", answer] => Verb::Takeback(answer == "yes"),
                ["draw", answer] => Verb::Draw(answer == "yes"),
                ["resign"] => Verb::Resign,
                ["abort"] => Verb::Abort,
                ["claim-victory"] => Verb::ClaimVictory,
                _ => return None,
            };
            Call::Play(id.parse().ok()?, verb)
        }
        _ => return None,
    })
}

fn time_control(fields: &HashMap<String, String>) -> Option<TimeControl> {
    let seconds = |text: &String| text.parse().ok().map(Duration::from_secs);
    Some(match (fields.get("clock.limit"), fields.get("days")) {
        (Some(limit), _) => {
            TimeControl::Clock { limit: seconds(limit)?, increment: seconds(fields.get("clock.increment")?)? }
        }
        (None, Some(days)) => TimeControl::Correspondence { days_per_turn: days.parse().ok()? },
        (None, None) => TimeControl::Unlimited,
    })
}

pub fn answer(answer: &Answer) -> String {
    let all = |challenges: &[Challenge]| challenges.iter().map(challenge).collect::<Value>();
    let value = match answer {
        Answer::Bots(bots) => {
            let line = |bot: &Player| json!({"id": bot.id, "username": bot.name, "title": bot.title});
            return bots.iter().map(|bot| format!("{}\n", line(bot))).collect();
        }
        Answer::Statuses(users) => {
            // Lichess leaves out what is false.
            let status = |(user, online): &(Player, bool)| match online {
                true => json!({"id": user.id, "name": user.name, "title": user.title, "online": true}),
                false => json!({"id": user.id, "name": user.name, "title": user.title}),
            };
            users.iter().map(status).collect()
        }
        Answer::Ok => json!({"ok": true}),
        Answer::Account { is_bot, bio } => json!({
            "id": BOT_NAME.to_lowercase(), "username": BOT_NAME, "title": is_bot.then_some("BOT"),
            "profile": {"bio": bio},
        }),
        Answer::Preferences { takeback, challenge } => {
            json!({"prefs": {"takeback": takeback, "challenge": challenge}})
        }
        Answer::Games(games) => json!({"nowPlaying": games.iter().map(summary).collect::<Value>()}),
        Answer::Challenges(list) => json!({"in": all(&list.incoming), "out": all(&list.outgoing)}),
        Answer::Challenge(made) => challenge(made),
        Answer::Chat(lines) => {
            lines.iter().map(|line| json!({"user": line.user, "text": line.text})).collect()
        }
    };
    value.to_string()
}

pub fn refusal(refused: &Refused) -> String {
    let mut body = json!({"error": refused.message});
    if let Some(wait) = refused.capped_for {
        body["ratelimit"] = json!({"key": "bot.vsBot.day", "seconds": wait.as_secs()});
    }
    body.to_string()
}

pub fn event(event: &Event) -> Value {
    let about = |kind, which| json!({"type": kind, "challenge": challenge(which)});
    match event {
        Event::GameStart { game } => json!({"type": "gameStart", "game": summary(game)}),
        Event::GameFinish { game } => json!({"type": "gameFinish", "game": summary(game)}),
        Event::Challenge { challenge, .. } => about("challenge", challenge),
        Event::ChallengeCanceled { challenge } => about("challengeCanceled", challenge),
        Event::ChallengeDeclined { challenge } => about("challengeDeclined", challenge),
        _ => json!({"type": "unknown"}),
    }
}

pub fn game_event(event: &GameEvent) -> Value {
    match event {
        GameEvent::GameFull(full) => json!({
            "type": "gameFull", "id": full.id, "variant": {"key": full.variant.key()}, "rated": full.rated,
            "createdAt": full.created_at, "white": player(&full.white), "black": player(&full.black),
            "initialFen": full.fen().unwrap_or("startpos"), "state": state(&full.state),
            "daysPerTurn": full.days_per_turn, "clock": full.clock.map(|clock| {
                json!({"initial": clock.initial.as_millis(), "increment": clock.increment.as_millis()})
            }),
        }),
        GameEvent::GameState(now) => state(now),
        GameEvent::ChatLine(line) => {
            let room = if line.room == Room::Player { "player" } else { "spectator" };
            json!({"type": "chatLine", "room": room, "username": line.username, "text": line.text})
        }
        GameEvent::OpponentGone(news) => {
            json!({"type": "opponentGone", "gone": news.gone, "claimWinInSeconds": news.claim_win_in_seconds})
        }
        _ => json!({"type": "unknown"}),
    }
}

fn state(state: &GameState) -> Value {
    let mut json = json!({"type": "gameState", "moves": state.moves, "status": state.status.name()});
    for color in [Color::White, Color::Black] {
        let letter = &side(color)[..1];
        json[format!("{letter}time")] = json!(state.time(color).as_millis());
        json[format!("{letter}inc")] = json!(state.increment(color).as_millis());
        for (offer, open) in [("takeback", state.offers_takeback(color)), ("draw", state.offers_draw(color))]
        {
            if open {
                json[format!("{letter}{offer}")] = true.into();
            }
        }
    }
    if let Some(winner) = state.winner {
        json["winner"] = side(winner).into();
    }
    json
}

fn summary(game: &GameInfo) -> Value {
    json!({
        "gameId": game.game_id, "fullId": format!("{}Priv", game.game_id), "color": game.color.map(side),
        "status": {"id": game.status as u8, "name": game.status.name()}, "fen": game.fen,
        "lastMove": game.last_move, "hasMoved": game.has_moved, "isMyTurn": game.is_my_turn,
        "opponent": {"id": game.opponent.id, "username": game.opponent.username},
        "secondsLeft": game.seconds_left, "speed": speed(game.speed),
    })
}

fn challenge(challenge: &Challenge) -> Value {
    let time_control = match challenge.time_control {
        TimeControl::Clock { limit, increment } => {
            json!({"type": "clock", "limit": limit.as_secs(), "increment": increment.as_secs()})
        }
        TimeControl::Correspondence { days_per_turn } => {
            json!({"type": "correspondence", "daysPerTurn": days_per_turn})
        }
        TimeControl::Unlimited | TimeControl::Unknown => json!({"type": "unlimited"}),
    };
    json!({
        "id": challenge.id, "status": format!("{:?}", challenge.status).to_lowercase(),
        "challenger": challenge.challenger.as_ref().map(player),
        "destUser": challenge.dest_user.as_ref().map(player), "variant": {"key": challenge.variant.key()},
        "initialFen": challenge.initial_fen, "rated": challenge.rated, "speed": speed(challenge.speed),
        "timeControl": time_control, "declineReasonKey": challenge.decline_reason_key,
        "color": challenge.final_color.map(side), "finalColor": challenge.final_color.map(side),
    })
}

fn player(player: &Player) -> Value {
    json!({"id": player.id, "name": player.name, "title": player.title, "rating": player.rating})
}

fn speed(speed: wire::Speed) -> String {
    speed.name().to_lowercase().replace("ultrab", "ultraB")
}

fn side(color: Color) -> &'static str {
    if color == Color::White { "white" } else { "black" }
}
