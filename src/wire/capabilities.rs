//! What a server can do. The HTTP client finds this out when it logs in, and the bot acts on it without
//! knowing which server it is talking to.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The host is lichess.org. This decides wording and links, and never behaviour.
    pub is_lichess: bool,
    /// The server enforces the trap rule itself.
    pub enforces_rule: bool,
    /// A takeback is proposed and accepted, subject to each account's preferences. If false, the opponent
    /// can take a move back alone, and the bot is not told.
    pub takeback_offers: bool,
    /// The bot can offer and accept draws.
    pub draw_offers: bool,
    /// The bot can send challenges.
    pub outgoing_challenges: bool,
    /// The account has a biography.
    pub biography: bool,
    /// The server lists the running games on request, and reports their end on the event stream.
    pub tracks_games: bool,
    /// A new stream replaces the old one at once and repeats what is pending, so reopening a healthy stream
    /// loses nothing.
    pub replaces_streams: bool,
    /// The opponent's page shows the bot's resignation correctly without a reload.
    pub announces_resignation: bool,
    /// Every game starts with a challenge that gives all of its terms. If false, the bot can only turn some
    /// games down by aborting them.
    pub always_challenges: bool,
}

impl Capabilities {
    /// A server with Lichess's whole Bot API, on some other host.
    pub const FULL: Self = Self {
        is_lichess: false,
        enforces_rule: false,
        takeback_offers: true,
        draw_offers: true,
        outgoing_challenges: true,
        biography: true,
        tracks_games: true,
        replaces_streams: true,
        announces_resignation: true,
        always_challenges: true,
    };

    /// pychess-variants.
    pub const PYCHESS: Self = Self {
        is_lichess: false,
        enforces_rule: false,
        takeback_offers: false,
        draw_offers: false,
        outgoing_challenges: false,
        biography: false,
        tracks_games: false,
        replaces_streams: false,
        announces_resignation: false,
        always_challenges: false,
    };
}
