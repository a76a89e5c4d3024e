# Everything that the bot says, in English, written for somebody who has never heard of the game.
#
# To add a language, copy this file to CODE.ftl and translate it. Every message must have under 140 characters and
# must not look like a link, since Lichess drops such lines. The first letter of a message is capitalised for you.
# Messages named part-… are only used by the others, whose variables they share, so add or remove them as the
# language's cases and genders need.
#
# $piece and $other are pawn, knight, bishop, rook, queen or king. $square, $other-square and $to are squares.
# A flag such as $lichess is yes or no.

language-name = English

## Parts

part-site = { $lichess ->
    [yes] Lichess
   *[no] This site
  }
part-name = { $piece ->
   *[pawn] pawn
    [knight] knight
    [bishop] bishop
    [rook] rook
    [queen] queen
  }
part-piece = the { part-name } on { $square }
part-other = the { $other ->
   *[pawn] pawn
    [knight] knight
    [bishop] bishop
    [rook] rook
    [queen] queen
    [king] king
  } on { $other-square }
part-escape = { $takes ->
    [yes] take { part-other }
   *[no] go to { $to }
  }
part-is-free = { part-piece } isn't trapped: it can { part-escape }
part-was-free = { part-piece } wasn't trapped: it could { part-escape }
part-then = { $resigning ->
    [yes] I only play Trap Chess, so I resign.
   *[no] From here we both play ordinary chess: any piece can be captured.
  }
part-otherwise = { $resigning ->
    [yes] the game ends
   *[no] we carry on as ordinary chess
  }
part-they = { $to-opponent ->
   *[yes] you
    [no] my opponent
  }
part-record = { $wins } { $wins ->
    [one] win
   *[other] wins
  }, { $draws } { $draws ->
    [one] draw
   *[other] draws
  } and { $losses } { $losses ->
    [one] loss
   *[other] losses
  }
part-best = { $level ->
    [0] { "" }
   *[other] { " " }The highest level that you've beaten is { $level }.
  }
part-lead = { $turned ->
    [yes] The game turned at { $move }:
   *[no] A key moment was { $move }:
  }
part-better = { $better } was better.

## The start and the end of a game

greeting = Hi { $opponent }! This is Trap Chess: chess with one extra rule. I'm playing at level { $level } of 20.
chess-greeting = Hi { $opponent }! This game is ordinary chess. I'm playing at level { $level } of 20.
goodbye = Thanks for the game, { $opponent }!
# Stands for the name of an anonymous opponent.
friend = friend
welcome-back = Welcome back! You have { part-record } against me.{ part-best }
new-best = Congratulations: level { $level } is the highest that you've beaten!
next-level = Next time I'll play at level { $level }, unless you ask for another with !level.
castling-dropped = The FEN's castling rights { $rights } were dropped: the king or rook is not at home.
en-passant-dropped = The FEN's en passant square { $square } was dropped: no pawn can just have passed it.
for-spectators = This is Trap Chess: a piece may be captured only if it is trapped, with no safe square to move to. Type !rules for more.

## The rule

rule = The rule: you may capture a piece only if it is trapped. If it can move to a square that you don't attack, you may not take it.
exceptions = Two exceptions: a queen can always be captured, and a king may capture any undefended piece.
checks = Checks work as usual, but a checking piece that isn't trapped can't simply be taken, so mate comes suddenly.
takebacks = { part-site } doesn't know this rule, so if you break it, I'll ask for a takeback.
no-takebacks = { part-site } doesn't know this rule, and my own takebacks are switched off, so I can't undo a capture that breaks it.
help-or-chess = Type !help for more, or !chess for ordinary chess.
ask-for-help = Type !help to see what you can ask me.
refused-before = You turned that rule down in an earlier game, so if you break it I won't ask for a takeback. Type !trap if you'd like me to ask.

## Refereeing

reminder = Trap Chess has one extra rule: you may capture a piece only if it is trapped, with no safe square to move to.
forbidden-capture = That capture isn't allowed in Trap Chess, because { part-was-free }.
please-accept = Please accept my takeback request: press the back arrow next to the moves, or in the app the highlighted one in the bottom bar.
please-take-back = Please take that capture back: press your takeback button, the back arrow next to the moves.
unless-accepted = Then play another move. If you don't accept, { part-otherwise }.
unless-taken-back = Then play another move. If you don't take it back, { part-otherwise }.
taken-back = Thanks! Your move again.
taken-back-twice = Thanks! That undid my last move too, so I'm repeating it. Then it's your turn.
see-trapped = Type !trapped to see which pieces are trapped.
own-forbidden-capture = Sorry, my move arrived late and broke the trap rule. Let's play ordinary chess from here.
ended-by-forbidden-capture = That wouldn't count in Trap Chess, because { part-was-free }.

refusal-requested = As you wish. { part-then }
refusal-declined = No takeback, so the capture stands. { part-then }
refusal-ignored = No answer to my takeback request, so the capture stands. { part-then }
refusal-not-asked = I'll let the capture stand. { part-then }
refusal-blocked = { part-site } won't let me ask for a takeback, so the capture stands. { part-then }
refusal-repeated = You want that capture, so it stands. { part-then }
refusal-too-many = That was the tenth such capture, so it stands. { part-then }
refusal-left-mate = That capture isn't allowed, so the Trap Chess game was mine. { part-then }
refusal-no-draw-offers = { part-site } doesn't let a bot agree a draw. { part-then }
refusal-no-draw = No draw, then. { part-then }
refusal-takebacks-off = My own takebacks are switched off, so the capture stands. { part-then }
refusal-unexplained = A capture broke the trap rule, but I couldn't tell you in time. { part-then }
refusal-early-mate = You win at Trap Chess! But I may not resign a rated game this early. { part-then }

## Mates, draws and takebacks

mate = That's checkmate in Trap Chess! Only a capture would help, but { part-is-free }.
well-played = { part-site } can't see this mate, so I resign. Well played!
please-resign = { part-site } can't see this mate, so please resign to end the game.
stalemate = That's stalemate in Trap Chess: the only moves left capture pieces that aren't trapped.
please-accept-draw = { part-site } can't see this stalemate, so please accept my draw offer.
please-offer-draw = { part-site } can't see this stalemate, and won't let me offer a draw now. Please offer one, and I'll accept.
resigned-unseen = I have resigned, so the win is yours. If your page says otherwise, reload it.
no-draw = Thanks, but I'd like to play on.
takeback-granted = { $count ->
    [0] All right. That was your last takeback in this game.
   *[other] All right. You have { $count } more in this game.
  }
takebacks-not-allowed = Sorry, no takebacks in this game.
takebacks-used = Sorry, you've used all your takebacks.

## Leaving a game

no-show = You hadn't moved, so the game was aborted. Challenge me again any time!
idle = This game has stood still for a long time, so I'm giving it up. Challenge me again any time!
too-many-games = Sorry, I have too many games open, so I'm closing this one, which has stood still for a while. Challenge me again any time!
ended-by-operator = Sorry, my operator has asked me to end this game.
cannot-play = Sorry, I can't play this game, so I'm ending it.
moves-refused = Sorry, the server won't take any of my moves, so I have to give this game up.
going-offline = Sorry, I have to go offline now. If I'm back in time, I'll pick this game up where we left it.
shutting-down-seconds = I'm being shut down, but I'll play on for up to { $count } { $count ->
    [one] second
   *[other] seconds
  }. After that this game has to wait until I'm back.
shutting-down-minutes = I'm being shut down, but I'll play on for up to { $count } { $count ->
    [one] minute
   *[other] minutes
  }. After that this game has to wait until I'm back.

## Tips for a newcomer

warning = My { part-name } on { $square } can still escape { $takes ->
    [yes] by capturing on
   *[no] to
  } { $to }, so it can't be taken.{ $first ->
    [yes] { " " }Type !coach off to stop these tips.
   *[no] { "" }
  }
may-take-trapped = My { part-name } on { $square } is trapped, with no safe move, so the rule lets you take it.
may-take-queen = My queen on { $square } is an exception, as every queen is, so the rule lets you take it.
may-take-undefended = My { part-name } on { $square } is undefended and next to your king, so the rule lets you take it.
coach-on = I'll warn you when an inviting capture is forbidden. Type !coach again to stop that.
coach-off = No more tips. Type !coach to have them again.

## Answers to commands

help = Try { $commands }.
help-coach = !coach (tips)
help-chess = !chess (ordinary chess)
unknown-command = I don't know that command. Type !help for the list.
players-only = Only my opponent can ask for that.
casual-only = That's for casual games only.
switched-off = My operator has switched that off.
game-over = This game is over. Start another, and ask me there.

languages = I speak { $codes }. Type !lang and one of these.
language-set = I'll speak English from now on.

already-orthodox = We're playing ordinary chess now, so any piece may be captured.
enforced = This server keeps the trap rule itself, so this game stays Trap Chess.
stays-chess = This game was set up as ordinary chess, and stays so.
will-referee = Trap Chess it is! I'll ask for a takeback if you capture a piece that could escape.
will-referee-next-time = The rule is off for the rest of this game, but the next will be Trap Chess again.
bots-are-not-asked = Trap Chess it is, for as long as we both keep the rule: I don't ask bots for takebacks.
nobody-is-asked = Trap Chess it is, for as long as we both keep the rule: I'm set up not to ask for takebacks.

is-free = { part-is-free }.
was-free = { part-was-free }.
was-free-at-move = At move { $number }, { part-was-free }.
nothing-forbidden = I find no forbidden capture to explain. Name a square, as in !why e4, and I'll say whether the piece there is trapped.
nothing-to-explain = No forbidden capture so far. Name a square, as in !why e4, and I'll say whether the piece there is trapped.
not-a-square = Name a square, as in !why e4.
empty-square = There's no piece on { $square }.
king-is-never-taken = Kings are never captured, so they don't count as trapped or free.
free-queen = The queen on { $square } isn't trapped, but a queen can always be captured.
verdict-free = { part-piece } is free: it can { part-escape }{ $stand-off ->
    [yes] { " " }(the side to move wins a stand-off)
   *[no] { "" }
  }.
verdict-no-move = { part-piece } is trapped: it has no move.
verdict-stand-off = { part-piece } is trapped: its only way out is a stand-off, which the side to move wins.
verdict-attacked = { part-piece } is trapped: { $to } is attacked by { part-other }.
verdict-victim-is-free = { part-piece } is trapped: it may not take { part-other }, which is free.
verdict-pinned = { part-piece } is trapped: every move leaves its king in check.
verdict-all-attacked = { part-piece } is trapped: every square it can reach is attacked.
verdict-no-safe-move = { part-piece } is trapped: none of its moves is both allowed and safe.
# $mine and $theirs are lists such as "Nd6 e5".
trapped = Trapped now. Mine: { $mine }. { $to-opponent ->
   *[yes] Yours
    [no] Theirs
  }: { $theirs }.
no-pieces = none

level = I'm playing at level { $level } of 20.
level-choices = I'm playing at level { $level } of 20. Type !level and a number from { $least } to { $most } to change it.
level-remembered = I'm playing at level { $level } of 20, and will in our next games too. Type !level auto to let me choose again.
level-auto = I'm playing at level { $level } of 20, and will adapt to your results.
played-at = I played at level { $level } of 20.

hint = I'd play { $better }.
not-your-move = Ask me when it's your move.
no-move = You have no move that Trap Chess allows.
too-busy = Sorry, I'm too busy for that just now.

eval-none = It's too early to say.
eval-even = By my latest count, the game was about even.
eval-my-mate = By my latest count, I had a mate in { $count }.
eval-their-mate = By my latest count, { part-they } had a mate in { $count }.
eval-my-win = By my latest count, I had a forced win.
eval-their-win = By my latest count, { part-they } had a forced win.
eval-my-lead = By my latest count, I was about { $pawns }.{ $tenths } pawns ahead.
eval-their-lead = By my latest count, { $to-opponent ->
   *[yes] you were
    [no] my opponent was
  } about { $pawns }.{ $tenths } pawns ahead.

stats = You have { part-record } against me.{ part-best }
no-games-yet = We haven't finished a game yet.
records-unavailable = Sorry, I can't read my records of our games just now.

## Lessons. $move is a move with its number, and $better and $reply are moves without.

no-moments = I found no clear turning point in our last game.
moment-allows-mate = { part-lead } it allows mate in { $count }. { part-better }
moment-misses-mate = { part-lead } it misses mate in { $count }. { part-better }
moment-draws = { part-lead } it draws the game at once. { part-better }
moment-no-escape = { part-lead } the { part-name } has no escape from { $square }. { part-better }
moment-loses = { part-lead } it loses { part-piece }. { part-better }
moment-bad-trade = { part-lead } it gives up { part-piece } for less. { part-better }
moment-misses-capture = { part-lead } it misses a chance to win { part-piece }. { part-better }
moment-allows-promotion = { part-lead } it lets the pawn on { $square } promote. { part-better }
moment-misses-promotion = { part-lead } it misses a chance to promote the pawn on { $square }. { part-better }
moment-allows-check = { part-lead } it allows { $reply }, a check that can't be captured. { part-better }
moment-allows-threat = { part-lead } it allows { $reply }, which threatens mate. { part-better }
moment-allows-outpost = { part-lead } it lets a knight reach { $square }, where it can't be taken. { part-better }
winning-move = The move that won was { $move }, after my mistake { $reply }.
mating-move = The move that won was { $move }: from there you had a forced mate.
