// The shapes of the server's JSON (docs/api.md) and of what the page builds from it.

/**
 * @typedef {"white" | "black"} Color
 * @typedef {"pawn" | "knight" | "bishop" | "rook" | "queen" | "king"} Role
 * @typedef {{ color: Color, role: Role }} Piece
 * @typedef {string} Square A name such as "e4".
 * @typedef {Map<Square, Piece>} Placement
 * @typedef {{ uci: string, san: string }} Move
 * @typedef {Move & { victim: Square, escapes: Square[], text: string }} Forbidden
 * @typedef {{ kind: string, winner: Color | null, explanation: string | null }} Outcome
 * @typedef {{ initial: number, increment: number }} TimeControl In milliseconds.
 */

/**
 * @typedef {object} Ply A position, and the move that led to it.
 * @property {string} fen
 * @property {string | null} uci
 * @property {string | null} san
 * @property {Square | null} check
 */

/**
 * @typedef {object} Analysis What the rules say about a position.
 * @property {Move[]} legal
 * @property {Square[]} trapped
 * @property {Forbidden[]} forbidden
 * @property {Outcome | null} outcome
 */

/**
 * @typedef {Move & { fen: string, cp: number, chance: number }} BookMove Scored from White's side.
 * @typedef {{ notes?: string[], book?: BookMove[] | null }} Extras What was repaired in a FEN, and the book's moves, unless they are withheld.
 * @typedef {Ply & Analysis & Extras & { ordinary?: boolean }} View Everything that the board shows, and whether it is ordinary chess.
 */

/**
 * @typedef {object} Bot
 * @property {string} name
 * @property {boolean} online
 * @property {number | null} level Null when the bot adapts to its opponent.
 * @property {number} minLevel
 * @property {number} maxLevel
 * @property {{ level: number, name: string }[]} levelNames
 * @property {number[]} ratings Of the levels that have one, from the first.
 */

/** @typedef {{ id: string, name: string, kind: "guest" | "member" | "person" | "bot" }} User */

/**
 * @typedef {object} SiteLimits What ends a game by itself, in seconds.
 * @property {{ clock: number | null, noClock: number | null }} absence
 * @property {{ clock: number, noClock: number }} firstMove
 * @property {number} move
 */

/**
 * @typedef {object} Session
 * @property {User | null} user
 * @property {boolean} [banned]
 * @property {string} rules
 * @property {Bot} bot
 * @property {SiteLimits} limits
 * @property {"open" | "invite" | "closed"} registration
 * @property {boolean} membersOnly
 */

/** @typedef {{ rating: number, games: number, prov?: boolean }} Perf */

/**
 * @typedef {object} Conditions What a game is played under.
 * @property {string} trapRules
 * @property {TimeControl | null} [clock]
 * @property {number | null} [daysPerTurn]
 * @property {string} initialFen A FEN or "startpos".
 * @property {boolean} [rated]
 */

/** @typedef {Conditions & { color: string, trapLevel?: number | null, rematchOf?: string }} Terms */

/**
 * @typedef {object} Ending
 * @property {string} reason
 * @property {Color | null} by Who resigned, aborted, left or ran out of time.
 * @property {number | null} seconds The limit that ran out.
 */

/**
 * @typedef {object} Played
 * @property {string} id
 * @property {number} createdAt
 * @property {Color} color
 * @property {string} opponent
 * @property {string} status
 * @property {Color | null} winner
 * @property {number} plies
 * @property {number | null} trapLevel
 * @property {string} lastFen
 * @property {string | null} lastMove
 * @property {Ending | null} ending
 * @property {Record<Color, Player>} players
 * @property {Record<Color, number | null> | null} ratingDiff Null for a deleted player.
 */

/** @typedef {Conditions & Played} GameSummary */

/**
 * @typedef {object} Push What the server adds to a game's state for the page.
 * @property {number} from How many of the plies sent before still stand.
 * @property {Ply[]} plies The ones after those.
 * @property {Analysis} shown
 * @property {number | null} level The bot's, as it is now.
 * @property {boolean} adaptive
 * @property {boolean} hint Whether hints and analysis are allowed.
 * @property {boolean} rated
 * @property {Record<Color, number | null> | null} ratingDiff Null for a deleted player.
 * @property {boolean} paused
 * @property {{ absence: Record<Color, number | null>, move: number | null }} limits In seconds.
 * @property {Ending | null} ending
 */

/**
 * @typedef {object} State
 * @property {string} moves
 * @property {number} wtime
 * @property {number} btime
 * @property {string} status
 * @property {Color} [winner]
 * @property {boolean} [wdraw]
 * @property {boolean} [bdraw]
 * @property {boolean} [wtakeback]
 * @property {boolean} [btakeback]
 */

/** @typedef {State & { type: "gameState", trap: Push }} GameState */

/** @typedef {{ id: string, name: string, title?: string | null, rating?: number, provisional?: boolean }} Player */

/**
 * @typedef {object} Table
 * @property {"gameFull"} type
 * @property {string} id
 * @property {Player} white
 * @property {Player} black
 * @property {Color | null} you Null for a spectator.
 * @property {ChatLine[]} [chat]
 * @property {State} state
 * @property {Push} trap
 */

/**
 * @typedef {Conditions & Table} GameFull
 * @typedef {{ type: "opponentGone", gone: boolean, claimWinInSeconds?: number }} OpponentGone
 * @typedef {{ type: "chatLine", username: string, text: string }} Said
 * @typedef {GameFull | GameState | OpponentGone | Said | { type: "noGame", error: string }} GameEvent
 * @typedef {{ user: string, text: string }} ChatLine
 */

/**
 * @typedef {object} Challenge Also a seek or an invitation, which have no `destUser`.
 * @property {string} id
 * @property {string} url
 * @property {string} status
 * @property {Player | null} challenger
 * @property {Player | null} destUser
 * @property {boolean} rated
 * @property {{ type: string, limit?: number, increment?: number, daysPerTurn?: number }} timeControl In seconds.
 * @property {Color | "random"} color The challenger's.
 * @property {string} trapRules
 * @property {string} [initialFen]
 * @property {string} [rematchOf]
 * @property {"in" | "out"} [direction]
 * @property {string} [declineReason]
 */

/**
 * @typedef {object} Mine
 * @property {"mine"} type
 * @property {User | null} user
 * @property {{ gameId: string, isMyTurn: boolean, opponent: { username: string } }[]} games The most urgent first.
 * @property {Challenge[]} in
 * @property {Challenge[]} out
 */

/**
 * @typedef {{ type: "lobby", seeks: Challenge[], games: GameSummary[], online: number }} LobbyLine
 * @typedef {{ type: "challenge" | "challengeDeclined" | "challengeCanceled", challenge: Challenge }} ChallengeNews
 * @typedef {Mine | LobbyLine | ChallengeNews | (GameEvent & { gameId: string })} Line Of the page's stream.
 */

/**
 * @typedef {object} Message What the coach says.
 * @property {"plain" | "turn" | "success" | "escape" | "problem"} tone
 * @property {string} title
 * @property {string} text
 */

export {};
