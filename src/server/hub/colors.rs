//! Decides who gets White. The first move is worth more than in ordinary chess, so rematches and rated games
//! alternate colours instead of choosing at random.

use rusqlite::{Connection, Result};

use crate::server::domain::{Account, AccountKind, Challenge};
use crate::server::storage::colors::{in_game, latest_rated};
use crate::wire::{Color, ColorChoice};

/// The colour that a challenger who chose "random" is due against `other`. `None` means that a coin toss
/// decides.
pub(super) fn due(db: &Connection, challenge: &Challenge, other: &Account) -> Result<Option<Color>> {
    let Some(own) = challenge.challenger.as_ref().filter(|_| challenge.color_choice == ColorChoice::Random)
    else {
        return Ok(None);
    };
    if let Some(game) = challenge.rematch_of
        && let Some(had) = in_game(db, game, own.id, other.id)?
    {
        return Ok(Some(!had));
    }
    if !challenge.terms.rated || own.kind == AccountKind::Guest || other.kind == AccountKind::Guest {
        return Ok(None);
    }
    if let Some(had) = latest_rated(db, own.id, Some(other.id))? {
        return Ok(Some(!had));
    }
    // The built-in bot has no rating of its own, so its earlier colours do not count.
    let latest = |it: &Account| if it.is_builtin_bot() { Ok(None) } else { latest_rated(db, it.id, None) };
    Ok(match (latest(own)?, latest(other)?) {
        (ours, theirs) if ours == theirs => None,
        (Some(had), _) => Some(!had),
        (None, theirs) => theirs,
    })
}
