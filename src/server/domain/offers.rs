//! Draw offers and takeback proposals, with Lichess's limits on repeating them.
//!
//! [`Offers`] is stored as JSON with its game, so the serialised field names must not change.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::sides::{ByColor, Timestamp};
use crate::wire::Color;

const PLIES_BETWEEN_DRAW_OFFERS: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Offers {
    /// The side that offers a draw.
    pub draw: Option<Color>,
    pub takeback: Option<Takeback>,
    /// How many of each side's takeback proposals were accepted.
    pub takebacks_taken: ByColor<u32>,
    /// The ply of each side's last draw offer.
    draw_offered: ByColor<Option<usize>>,
    /// How many of each side's takeback proposals in a row were declined or withdrawn.
    #[serde(rename = "rebuffs")]
    declined_takebacks: ByColor<u32>,
    /// The time until which each side's takeback proposals are ignored.
    muted_until: ByColor<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Takeback {
    pub by: Color,
    /// The number of plies left after the takeback. Set when the takeback is proposed, and not changed by
    /// later moves.
    pub to_ply: usize,
}

impl Offers {
    /// Makes a draw offer, or says why it is ignored.
    pub fn offer_draw(&mut self, side: Color, ply: usize) -> Result<(), &'static str> {
        if ply < 2 {
            return Err("A draw can be offered once both sides have moved");
        }
        if self.draw_offered[side].is_some_and(|last| ply < last + PLIES_BETWEEN_DRAW_OFFERS) {
            return Err("A draw can be offered once in ten moves");
        }
        self.draw = Some(side);
        self.draw_offered[side] = Some(ply);
        Ok(())
    }

    /// Proposes to take back the last move of `side`, or returns the reason why the proposal is ignored.
    pub fn propose_takeback(
        &mut self,
        side: Color,
        turn: Color,
        ply: usize,
        now: Timestamp,
    ) -> Result<(), &'static str> {
        if ply < 2 {
            return Err("A move can be taken back once both sides have moved");
        }
        if self.takeback.is_some() {
            return Err("A takeback is proposed already");
        }
        if now < self.muted_until[side] {
            return Err("Your last takeback was turned down, and it is too soon to ask again");
        }
        self.takeback = Some(Takeback { by: side, to_ply: ply - if side == turn { 2 } else { 1 } });
        Ok(())
    }

    /// Accepts the proposal of `side`, if there is one, and returns the ply to go back to.
    pub fn accept_takeback_of(&mut self, side: Color) -> Option<usize> {
        let takeback = self.takeback.take_if(|takeback| takeback.by == side)?;
        self.declined_takebacks[side] = 0;
        self.takebacks_taken[side] += 1;
        self.draw = None;
        Some(takeback.to_ply)
    }

    /// Declines or withdraws the takeback proposal. Returns whether there was a proposal.
    pub fn drop_takeback(&mut self, now: Timestamp) -> bool {
        let Some(Takeback { by, .. }) = self.takeback.take() else { return false };
        self.declined_takebacks[by] = (self.declined_takebacks[by] + 1).min(10);
        self.muted_until[by] = now + Duration::from_secs(10) * self.declined_takebacks[by].pow(2);
        true
    }

    /// A move declines whatever the other side has offered.
    pub fn moved(&mut self, mover: Color, now: Timestamp) {
        self.draw.take_if(|side| *side != mover);
        if self.takeback.is_some_and(|takeback| takeback.by != mover) {
            self.drop_takeback(now);
        }
    }
}
