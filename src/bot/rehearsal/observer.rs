//! Watches the rehearsal's one takeback, and tells the operator what to do next.

use super::checklist::{Assumption, Checklist, Problem};
use super::config::RehearsalConfig;
use super::guide;
use crate::bot::{Record, Refusal};
use crate::rules::{self, Game, Position};
use crate::wire::{Color, GameState};

const AGAIN: &str = "Rehearse again, and accept the bot's takeback request.";

/// Checks that the bot's takeback proposal appears, and that accepting it removes two plies.
#[derive(Default)]
pub struct TakebackObserver {
    /// Whether the bot's account allows takebacks, if the token may read that.
    allows_takebacks: Option<bool>,
    /// The length of the game while the stream shows the bot's proposal.
    proposed_at: Option<usize>,
    /// The move list for which the operator was last given a hint.
    hinted: Option<String>,
    is_settled: bool,
}

impl TakebackObserver {
    /// Whether the takeback has been made, or can no longer be.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn preference(
        &mut self,
        allows_takebacks: bool,
        bot: &str,
        config: &RehearsalConfig,
        checklist: &mut Checklist,
    ) {
        self.allows_takebacks = Some(allows_takebacks);
        if !allows_takebacks {
            let fault = Problem::new(
                format!("the bot's account, {bot}, has takebacks off"),
                config.allow_takebacks(bot),
            );
            checklist.note(Assumption::Proposal, Err(fault));
        }
    }

    /// Takes a state from the stream, and the record as the bot has it after that state.
    pub fn see(&mut self, state: &GameState, record: &Record, checklist: &mut Checklist) {
        let plies = state.moves.split_whitespace().count();
        if self.is_settled || state.status.is_over() {
            return;
        }
        match self.proposed_at.take() {
            Some(before) if plies < before => {
                self.is_settled = true;
                let remedy =
                    "The bot follows whatever moves it is sent, but please report this with the log.";
                let finding = match before - plies {
                    2 => Ok("the capture and the bot's move before it are gone".to_owned()),
                    removed => {
                        Err(Problem::new(format!("the number of plies removed was {removed}"), remedy))
                    }
                };
                checklist.note(Assumption::TwoPlies, finding);
            }
            was_open if state.offers_takeback(record.color) => {
                self.proposed_at = Some(plies);
                if was_open.is_none() {
                    checklist.note(Assumption::Proposal, Ok("the stream shows its request".to_owned()));
                    checklist.tell(
                        "Accept the takeback request: the back arrow beside the moves, or in the app's bottom bar.",
                    );
                }
            }
            _ => self.hint(state, record, checklist),
        }
    }

    fn hint(&mut self, state: &GameState, record: &Record, checklist: &mut Checklist) {
        let Ok(game) = Game::from_uci(Position::start(record.rules), &state.moves) else { return };
        let position = game.position();
        let is_theirs = (position.side_to_move() == rules::Color::White) == (record.color == Color::Black);
        if is_theirs && position.rules() == record.rules && self.hinted.as_ref() != Some(&state.moves) {
            self.hinted = Some(state.moves.clone());
            let undone = record.notes.last_offence.as_ref().map(|offence| offence.uci.as_str());
            checklist.tell(guide::hint(position, undone));
        }
    }

    /// Reports why the bot let a forbidden capture stand.
    pub fn refused(
        &mut self,
        refusal: Refusal,
        bot: &str,
        config: &RehearsalConfig,
        checklist: &mut Checklist,
    ) {
        if std::mem::replace(&mut self.is_settled, true) {
            return;
        }
        let operator = config.operator;
        match refusal {
            Refusal::TakebacksOff => self.preference(false, bot, config, checklist),
            Refusal::Blocked => {
                let (suspects, remedy) = match self.allows_takebacks {
                    Some(_) => (format!("{operator}"), config.allow_takebacks(operator)),
                    None => (
                        format!("{bot} or {operator}"),
                        config.allow_takebacks(format!("{bot}, and as {operator}")),
                    ),
                };
                let what =
                    format!("the stream never showed its request; most likely {suspects} has takebacks off");
                let remedy = format!(
                    "{remedy}\nIf takebacks are on, the server does not let a BOT ask for one: please \
                     report that with the log."
                );
                checklist.note(Assumption::Proposal, Err(Problem::new(what, remedy)));
            }
            Refusal::Unexplained => checklist.stop(Problem::new(
                "the bot could not explain the capture in the chat, so it did not ask for a takeback",
                "The log shows what the server answered to each line.",
            )),
            Refusal::Declined => {
                checklist.stop(Problem::new(format!("{operator} declined the takeback"), AGAIN))
            }
            Refusal::Ignored => checklist.stop(Problem::new(
                format!("{operator} did not answer the takeback request"),
                format!("{AGAIN}\nIf the page showed none, please report that with the log."),
            )),
            _ => checklist.stop(Problem::new("the game became ordinary chess before a takeback", AGAIN)),
        }
    }
}
