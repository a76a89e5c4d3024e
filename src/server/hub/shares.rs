//! Each address's [fair share](FairShare) of the bot's slots, of the site's games, and of the challenges sent
//! to one player.

use std::net::IpAddr;

use super::coordinator::Hub;
use super::lobby::ChallengeRequest;
use super::snapshot::Snapshot;
use super::subscribers::Subscription;
use crate::server::auth::Caller;
use crate::server::domain::{Account, ApiError, COLORS, Challenge, ChallengeTarget, GameTerms, HostedGame};
use crate::server::share::{FairShare, Usage};
use crate::wire::{self, ColorChoice, GameId};

/// The share of running games and open challenges, which are all kept in memory. The longest game takes about
/// 90 kB.
const GAMES: FairShare = FairShare { scarce_at: 256, per_address: 128 };
/// The share of the challenges that are waiting for one account's answer.
const CHALLENGES_TO_ONE_ACCOUNT: FairShare = FairShare::of(64);

impl Hub {
    /// [Creates a challenge](Hub::challenge) unless `address` has used up its fair share. `address` is `None`
    /// for an account that is exempt.
    pub fn challenge_from(
        &mut self,
        address: Option<IpAddr>,
        caller: &Caller,
        challenge_request: ChallengeRequest,
    ) -> Result<(wire::Challenge, Option<Subscription>), ApiError> {
        if let Some(address) = address {
            self.snapshot().check_share_to_challenge(address, &challenge_request)?;
        }
        let made = self.challenge(caller, challenge_request)?;
        self.note_address(caller.account.id, address);
        Ok(made)
    }

    /// [Accepts a challenge](Hub::accept) unless `address` has used up its fair share.
    pub fn accept_from(
        &mut self,
        address: Option<IpAddr>,
        caller: &Caller,
        id: GameId,
        color_choice: ColorChoice,
    ) -> Result<(), ApiError> {
        if let Some(address) = address {
            self.snapshot().check_share_to_accept(address, id)?;
        }
        self.accept(caller, id, color_choice)?;
        self.note_address(caller.account.id, address);
        Ok(())
    }
}

impl Snapshot<'_> {
    /// Refuses a new challenge if it needs a scarce resource of which the address already has its share.
    fn check_share_to_challenge(
        self,
        address: IpAddr,
        challenge_request: &ChallengeRequest,
    ) -> Result<(), ApiError> {
        match &challenge_request.open_to {
            ChallengeTarget::Named(bot) if bot.is_builtin_bot() => {
                self.check_share_of_bot(address, bot, &challenge_request.terms)?
            }
            ChallengeTarget::Named(target) => {
                let usage = self.usage(address, |_| false, |challenge| challenge.is_for(target.id));
                let what = format!("challenges to {} from your address", target.name);
                check(CHALLENGES_TO_ONE_ACCOUNT, usage, &what, "Wait for an answer, or withdraw one")?;
            }
            ChallengeTarget::Open | ChallengeTarget::Seek => {}
        }
        check_share_of_games(self.usage(address, |_| true, |_| true))
    }

    /// The accepted challenge turns into the game, so that challenge is left out of the count.
    fn check_share_to_accept(self, address: IpAddr, id: GameId) -> Result<(), ApiError> {
        check_share_of_games(self.usage(address, |_| true, |challenge| challenge.id != id))
    }

    /// The bot has separate slots for games with and without a running clock.
    fn check_share_of_bot(self, address: IpAddr, bot: &Account, terms: &GameTerms) -> Result<(), ApiError> {
        let has_clock = terms.clock().is_some();
        let is_same_kind = |terms: &GameTerms| terms.clock().is_some() == has_clock;
        let usage = self.usage(
            address,
            |game| game.side_of(bot.id).is_some() && is_same_kind(&game.terms),
            |challenge| challenge.is_for(bot.id) && is_same_kind(&challenge.terms),
        );
        let slots = self.limits.bot_slots;
        let share = FairShare::of(if has_clock { slots.real_time } else { slots.correspondence });
        let what = format!("games against {} from your address while it is nearly full", bot.name);
        check(share, usage, &what, "Try again when one of them has ended")
    }

    fn usage(
        self,
        address: IpAddr,
        counts_game: impl Fn(&HostedGame) -> bool,
        counts_challenge: impl Fn(&Challenge) -> bool,
    ) -> Usage {
        let is_own = |id, account| self.lobby.addresses.of(id, account) == Some(address);
        let games = self.games.all().filter(|game| counts_game(game));
        let games = games.map(|game| COLORS.iter().any(|&side| is_own(game.id, &game.players[side])));
        let challenges = self.lobby.all().filter(|challenge| counts_challenge(challenge));
        let challenges = challenges.map(|it| it.parties().any(|account| is_own(it.id, account)));
        let mut usage = Usage::default();
        for is_own in games.chain(challenges) {
            usage.total += 1;
            usage.own += usize::from(is_own);
        }
        usage
    }
}

fn check_share_of_games(usage: Usage) -> Result<(), ApiError> {
    check(GAMES, usage, "games and challenges from your address while the site is busy", "Finish one first")
}

fn check(share: FairShare, usage: Usage, what: &str, remedy: &str) -> Result<(), ApiError> {
    if share.allows_more(usage) { Ok(()) } else { Err(ApiError::too_many(what, share.per_address, remedy)) }
}
