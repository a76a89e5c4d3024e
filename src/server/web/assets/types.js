// The types of the server's JSON (docs/api.md), and of the values that the page builds from it.

/**
 * @typedef {"white" | "black"} Color
 * @typedef {"pawn" | "knight" | "bishop" | "rook" | "queen" | "king"} Role
 * @typedef {{ color: Color, role: Role }} Piece
 * @typedef {string} Square A name such as "e4".
 * @typedef {Map<Square, Piece>} PiecePlacement
 * @typedef {{ uci: string, san: string }} Move
 * @typedef {Move & { victim: Square, escapes: Square[], text: string }} ForbiddenCapture
 * @typedef {{ kind: string, winner: Color | null, explanation: string | null }} PositionOutcome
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
 * @typedef {object} PositionRules
 *   A position's legal moves, trapped pieces, forbidden captures and outcome.
 * @property {Move[]} legal
 * @property {Square[]} trapped
 * @property {ForbiddenCapture[]} forbidden
 * @property {PositionOutcome | null} outcome
 */

/**
 * @typedef {Move & { fen: string, cp: number, chance: number }} BookMove
 *   An opening book move, scored from White's side.
 * @typedef {{ notes?: string[], book?: BookMove[] | null }} PositionExtras
 *   `notes` says what the server corrected in the FEN. `book` lists the opening book's moves, or is
 *   null if they are withheld.
 * @typedef {Ply & PositionRules & PositionExtras & { ordinary?: boolean }} PositionView
 *   Everything that the board needs to show a position. `ordinary` is true in ordinary chess.
 */

/**
 * @typedef {object} BotInfo
 * @property {string} name
 * @property {boolean} online
 * @property {number | null} level The default level, or null if the bot adapts to its opponent.
 * @property {number} minLevel
 * @property {number} maxLevel
 * @property {{ level: number, name: string }[]} levelNames
 * @property {number[]} ratings The fixed rating of each rated level, starting with level 1.
 * @property {BotLimits | null} limits
 */

/**
 * @typedef {object} BotLimits The limits that the bot sets in its own games. Times are in seconds.
 * @property {number} takebacks
 * @property {number | null} firstMove The time for a first move, if it applies to a present player.
 * @property {number} firstMoveAway How long a player may be away before their first move.
 * @property {number} move The time for a move in a game without a clock.
 */

/** @typedef {{ id: string, name: string, kind: "guest" | "member" | "person" | "bot" }} User */

/**
 * @typedef {object} SiteLimits The time limits that end a game automatically, in seconds.
 * @property {{ clock: number | null, noClock: number | null }} absence
 * @property {{ clock: number, noClock: number }} firstMove
 * @property {number} move
 */

/**
 * @typedef {object} Session
 * @property {User | null} user
 * @property {boolean} [banned]
 * @property {string} rules
 * @property {BotInfo} bot
 * @property {SiteLimits} limits
 * @property {"open" | "invite" | "closed"} registration
 * @property {boolean} membersOnly
 */

/** @typedef {{ rating: number, games: number, prov?: boolean }} PerfRating */

/**
 * @typedef {object} GameSettings A game's rules, time control, starting position and rated flag.
 * @property {string} trapRules
 * @property {TimeControl | null} [clock]
 * @property {number | null} [daysPerTurn]
 * @property {string} initialFen A FEN or "startpos".
 * @property {boolean} [rated]
 */

/** @typedef {GameSettings & { color: string, trapLevel?: number | null, rematchOf?: string }} ChallengeParams */

/**
 * @typedef {object} GameEndReason
 * @property {string} reason
 * @property {Color | null} by Who resigned, aborted, left or ran out of time.
 * @property {number | null} seconds The length of the time limit that ended the game.
 */

/**
 * @typedef {object} GameSummaryFields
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
 * @property {GameEndReason | null} ending
 * @property {Record<Color, Player>} players
 * @property {Record<Color, number | null> | null} ratingDiff
 *   Each player's rating change. Null for a deleted player.
 */

/** @typedef {GameSettings & GameSummaryFields} GameSummary */

/**
 * @typedef {object} GameExtras
 *   The `trap` field that the server adds to Lichess's game state for this page.
 * @property {number} from How many of the previously sent plies to keep.
 * @property {Ply[]} plies The new plies, to append after the first `from`.
 * @property {PositionRules} shown
 * @property {number | null} level The bot's current level.
 * @property {boolean} adaptive
 * @property {boolean} hint Whether hints and analysis are allowed.
 * @property {boolean} rated
 * @property {Record<Color, number | null> | null} ratingDiff
 *   Each player's rating change. Null for a deleted player.
 * @property {Record<Color, number>} takebacks How many takebacks each player has been granted.
 * @property {boolean} paused
 * @property {{ absence: Record<Color, number | null>, move: number | null }} limits
 *   The time limits for being away and for a move, in seconds.
 * @property {GameEndReason | null} ending
 */

/**
 * @typedef {object} GameStateFields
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

/** @typedef {GameStateFields & { type: "gameState", trap: GameExtras }} GameStateEvent */

/** @typedef {{ id: string, name: string, title?: string | null, rating?: number, provisional?: boolean }} Player */

/**
 * @typedef {object} GameFullFields
 * @property {"gameFull"} type
 * @property {string} id
 * @property {Player} white
 * @property {Player} black
 * @property {Color | null} you The visitor's colour, or null for a spectator.
 * @property {ChatLine[]} [chat]
 * @property {GameStateFields} state
 * @property {GameExtras} trap
 */

/**
 * @typedef {GameSettings & GameFullFields} GameFull
 * @typedef {{ type: "opponentGone", gone: boolean, claimWinInSeconds?: number }} OpponentGone
 * @typedef {{ type: "chatLine", username: string, text: string }} ChatEvent
 * @typedef {GameFull | GameStateEvent | OpponentGone | ChatEvent | { type: "noGame", error: string } | { type: "offerChanged", started: boolean }} GameEvent
 * @typedef {{ user: string, text: string }} ChatLine
 */

/**
 * @typedef {object} Challenge
 *   A challenge, a seek or an invitation link. Only a challenge has a `destUser`.
 * @property {string} id
 * @property {string} url
 * @property {string} [urlWhite] Only an invitation link has this.
 * @property {string} status
 * @property {Player | null} challenger
 * @property {Player | null} destUser
 * @property {boolean} rated
 * @property {{ type: string, limit?: number, increment?: number, daysPerTurn?: number }} timeControl
 *   `limit` and `increment` are in seconds.
 * @property {Color | "random"} color The challenger's colour.
 * @property {string} trapRules
 * @property {string} [initialFen]
 * @property {string} [rematchOf]
 * @property {"in" | "out"} [direction]
 * @property {string} [declineReason]
 */

/**
 * @typedef {object} AccountEvent
 * @property {"mine"} type
 * @property {User | null} user
 * @property {{ gameId: string, isMyTurn: boolean, lastMove?: string, opponent: { username: string } }[]} games
 *   The visitor's running games, most urgent first.
 * @property {Challenge[]} in
 * @property {Challenge[]} out
 */

/**
 * @typedef {{ type: "lobby", seeks: Challenge[], games: GameSummary[], online: number }} LobbyEvent
 * @typedef {{ type: "challenge" | "challengeDeclined" | "challengeCanceled", challenge: Challenge }} ChallengeEvent
 * @typedef {AccountEvent | LobbyEvent | ChallengeEvent | (GameEvent & { gameId: string })} StreamEvent
 *   Any event on the page's stream.
 */

/**
 * @typedef {object} StatusMessage A message for the status box.
 * @property {"plain" | "turn" | "success" | "escape" | "problem"} tone
 * @property {string} title
 * @property {string} text
 */

export {};
