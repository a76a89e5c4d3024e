# German. Model-written, and not checked by a native speaker. en.ftl explains the format.

language-name = Deutsch

part-site = { $lichess ->
    [yes] Lichess
   *[no] Diese Seite
  }
part-name = { $piece ->
   *[pawn] Bauer
    [knight] Springer
    [bishop] Läufer
    [rook] Turm
    [queen] Dame
  }
part-the = { $piece ->
    [queen] die
   *[other] der
  } { part-name }
part-piece = { part-the } auf { $square }
part-piece-accusative = { $piece ->
   *[pawn] den Bauern
    [knight] den Springer
    [bishop] den Läufer
    [rook] den Turm
    [queen] die Dame
  } auf { $square }
part-my = { $piece ->
    [queen] Meine
   *[other] Mein
  } { part-name } auf { $square }
part-it = { $piece ->
    [queen] sie
   *[other] er
  }
part-it-accusative = { $piece ->
    [queen] sie
   *[other] ihn
  }
part-other-accusative = { $other ->
   *[pawn] den Bauern
    [knight] den Springer
    [bishop] den Läufer
    [rook] den Turm
    [queen] die Dame
    [king] den König
  } auf { $other-square }
part-by-other = { $other ->
   *[pawn] vom Bauern
    [knight] vom Springer
    [bishop] vom Läufer
    [rook] vom Turm
    [queen] von der Dame
    [king] vom König
  } auf { $other-square }
part-escape = { $takes ->
    [yes] { part-other-accusative } schlagen
   *[no] nach { $to } ziehen
  }
part-trapped = { part-piece } ist gefangen
part-is-free = { part-piece } ist nicht gefangen, { part-it } kann { part-escape }
part-was-free = { part-piece } war nicht gefangen, { part-it } konnte { part-escape }
part-then = { $resigning ->
    [yes] Ich spiele nur Trap Chess und gebe daher auf.
   *[no] Ab jetzt spielen wir normales Schach ohne Zusatzregel.
  }
part-otherwise = { $resigning ->
    [yes] endet die Partie
   *[no] geht es mit normalem Schach weiter
  }
part-they-had = { $to-opponent ->
   *[yes] hattest du
    [no] hatte mein Gegner
  }
part-record = { $wins } { $wins ->
    [one] Sieg
   *[other] Siege
  }, { $draws } Remis und { $losses } { $losses ->
    [one] Niederlage
   *[other] Niederlagen
  }
part-best = { $level ->
    [0] { "" }
   *[other] { " " }Dein Rekord: Stufe { $level }.
  }
part-lead = { $turned ->
    [yes] Die Partie kippte mit { $move }:
   *[no] Ein Schlüsselmoment war { $move }:
  }
part-better = Besser war { $better }.

greeting = Hallo { $opponent }! Das ist Trap Chess: Schach mit einer Zusatzregel. Ich spiele auf Stufe { $level } von 20.
chess-greeting = Hallo { $opponent }! Diese Partie ist normales Schach. Ich spiele auf Stufe { $level } von 20.
goodbye = Danke für die Partie, { $opponent }!
friend = Gast
welcome-back = Willkommen zurück! Deine Bilanz gegen mich: { part-record }.{ part-best }
new-best = Glückwunsch: Auf Stufe { $level } hast du mich besiegt, das ist dein neuer Rekord!
next-level = Nächstes Mal spiele ich auf Stufe { $level }, außer du wählst mit !level eine andere.
castling-dropped = Die Rochaderechte { $rights } aus der FEN entfallen: König oder Turm steht nicht auf dem Ausgangsfeld.
en-passant-dropped = Das En-passant-Feld { $square } aus der FEN entfällt: Kein Bauer kann es gerade überschritten haben.
for-spectators = Das ist Trap Chess: Figuren und Bauern darf man nur schlagen, wenn sie gefangen sind, also kein sicheres Fluchtfeld haben. Mehr mit !rules.

rule = Die Regel: Schlagen darfst du nur gefangene Figuren und Bauern. Was noch auf ein Feld ziehen kann, das du nicht angreifst, ist tabu.
exceptions = Zwei Ausnahmen: Eine Dame darf immer geschlagen werden, und ein König darf jede ungedeckte Figur schlagen.
checks = Schachgebote gelten wie üblich, aber auch die Schach gebende Figur darf man nur schlagen, wenn sie gefangen ist. Matt kommt oft plötzlich.
takebacks = { part-site } kennt die Regel nicht. Brichst du sie, bitte ich um Zugrücknahme.
no-takebacks = { part-site } kennt die Regel nicht, und bei mir ist die Zugrücknahme abgeschaltet. Verbotene Züge kann ich also nicht rückgängig machen.
help-or-chess = Tippe !help (Hilfe) oder !chess (normales Schach).
ask-for-help = Tippe !help für die Liste der Befehle.
refused-before = Du hast die Regel schon einmal abgelehnt, daher bitte ich bei einem Verstoß nicht um Zugrücknahme. Tippe !trap, wenn ich es doch tun soll.

reminder = Trap Chess hat eine Zusatzregel: Du darfst Figuren und Bauern nur schlagen, wenn sie gefangen sind, also kein sicheres Fluchtfeld haben.
forbidden-capture = Dieser Schlagzug ist in Trap Chess verboten, denn { part-was-free }.
please-accept = Bitte stimme der Zugrücknahme zu: Drücke den Zurück-Pfeil neben der Zugliste, in der App den hervorgehobenen Pfeil in der unteren Leiste.
please-take-back = Bitte nimm diesen Zug zurück: Drücke dazu den Zurück-Pfeil für die Zugrücknahme neben der Zugliste.
unless-accepted = Spiel dann einen anderen Zug. Wenn du nicht zustimmst, { part-otherwise }.
unless-taken-back = Spiel dann einen anderen Zug. Wenn du den Schlagzug nicht zurücknimmst, { part-otherwise }.
taken-back = Danke! Du bist wieder am Zug.
taken-back-twice = Danke! Damit wurde auch mein letzter Zug zurückgenommen, also wiederhole ich ihn. Dann bist du dran.
see-trapped = Tippe !trapped, um zu sehen, welche Figuren gefangen sind.
own-forbidden-capture = Entschuldige, mein Zug kam verspätet an und verstieß gegen die Regel. Spielen wir ab jetzt normales Schach.
ended-by-forbidden-capture = Das würde in Trap Chess nicht zählen, denn { part-was-free }.

refusal-requested = Wie du willst. { part-then }
refusal-declined = Keine Rücknahme, also gilt der Zug. { part-then }
refusal-ignored = Keine Antwort auf meine Bitte um Rücknahme, also gilt der Zug. { part-then }
refusal-not-asked = Ich lasse den Zug gelten. { part-then }
refusal-blocked = { part-site } lässt mich nicht um Rücknahme bitten, also gilt der Zug. { part-then }
refusal-repeated = Du bestehst auf dem Zug, also gilt er. { part-then }
refusal-too-many = Das war der zehnte verbotene Schlagzug, also gilt er. { part-then }
refusal-left-mate = Dieser Schlagzug ist verboten, die Trap-Chess-Partie ging also an mich. { part-then }
refusal-no-draw-offers = { part-site } lässt einen Bot kein Remis vereinbaren. { part-then }
refusal-no-draw = Gut, kein Remis. { part-then }
refusal-takebacks-off = Bei mir ist die Zugrücknahme abgeschaltet, also gilt der Zug. { part-then }
refusal-unexplained = Ein Zug verstieß gegen die Regel, aber ich konnte es dir nicht rechtzeitig sagen. { part-then }
refusal-early-mate = Du gewinnst in Trap Chess! Nur darf ich gewertete Partien so früh nicht aufgeben. { part-then }

mate = Matt in Trap Chess! Nur Schlagen würde helfen, aber { part-is-free }.
well-played = { part-site } erkennt dieses Matt nicht, also gebe ich auf. Gut gespielt!
please-resign = { part-site } erkennt dieses Matt nicht. Bitte gib auf, um die Partie zu beenden.
stalemate = Das ist Patt in Trap Chess: Jeder verbleibende Zug würde eine Figur schlagen, die nicht gefangen ist.
please-accept-draw = { part-site } erkennt dieses Patt nicht. Bitte nimm mein Remisangebot an.
please-offer-draw = { part-site } erkennt dieses Patt nicht und lässt mich gerade kein Remis anbieten. Bitte biete du Remis, ich nehme an.
resigned-unseen = Ich habe aufgegeben, der Sieg gehört dir. Wenn deine Seite etwas anderes zeigt, lade sie neu.
no-draw = Danke, aber ich möchte weiterspielen.
takeback-granted = { $count ->
    [0] In Ordnung. Das war deine letzte Zugrücknahme in dieser Partie.
    [one] In Ordnung. Du hast in dieser Partie noch eine Zugrücknahme.
   *[other] In Ordnung. Du hast in dieser Partie noch { $count } Zugrücknahmen.
  }
takebacks-not-allowed = Tut mir leid, in dieser Partie gibt es keine Zugrücknahme.
takebacks-used = Tut mir leid, du hast alle Zugrücknahmen verbraucht.

no-show = Du hattest nicht gezogen, daher wurde die Partie abgebrochen. Fordere mich jederzeit wieder heraus!
idle = Diese Partie steht schon lange still, daher gebe ich sie auf. Fordere mich jederzeit wieder heraus!
too-many-games = Tut mir leid, ich habe zu viele offene Partien und beende diese, die schon länger stillsteht. Fordere mich jederzeit wieder heraus!
ended-by-operator = Tut mir leid, mein Betreiber hat mich gebeten, diese Partie zu beenden.
cannot-play = Tut mir leid, ich kann diese Partie nicht spielen und beende sie daher.
moves-refused = Tut mir leid, der Server nimmt keinen meiner Züge an, daher muss ich diese Partie aufgeben.
going-offline = Tut mir leid, ich muss jetzt offline gehen. Wenn ich rechtzeitig zurück bin, setze ich diese Partie fort.
shutting-down-seconds = Ich werde heruntergefahren, spiele aber noch bis zu { $count } { $count ->
    [one] Sekunde
   *[other] Sekunden
  } weiter. Danach muss die Partie warten, bis ich zurück bin.
shutting-down-minutes = Ich werde heruntergefahren, spiele aber noch bis zu { $count } { $count ->
    [one] Minute
   *[other] Minuten
  } weiter. Danach muss die Partie warten, bis ich zurück bin.

warning = { part-my } kann noch { $takes ->
    [yes] durch Schlagen auf
   *[no] nach
  } { $to } fliehen, du darfst { part-it-accusative } also nicht schlagen.{ $first ->
    [yes] { " " }Mit !coach off stellst du die Tipps ab.
   *[no] { "" }
  }
may-take-trapped = { part-my } hat keinen sicheren Zug und ist damit gefangen, also darfst du { part-it-accusative } schlagen.
may-take-queen = Meine Dame auf { $square } ist wie jede Dame eine Ausnahme, also darfst du sie schlagen.
may-take-undefended = { part-my } steht ungedeckt neben deinem König, also darfst du { part-it-accusative } schlagen.
coach-on = Ich warne dich, wenn ein verlockender Schlagzug verboten ist. Tippe noch einmal !coach, um das abzustellen.
coach-off = Keine Tipps mehr. Mit !coach bekommst du sie wieder.

help = Befehle: { $commands }.
help-coach = !coach (Tipps)
help-chess = !chess (normales Schach)
unknown-command = Diesen Befehl kenne ich nicht. Tippe !help für die Liste.
players-only = Das kann nur mein Gegner verlangen.
casual-only = Das gibt es nur in ungewerteten Partien.
switched-off = Das hat mein Betreiber abgeschaltet.
game-over = Diese Partie ist vorbei. Starte eine neue und frag mich dort.

languages = Ich spreche { $codes }. Tippe !lang und eines dieser Kürzel.
language-set = Ab jetzt spreche ich Deutsch.

already-orthodox = Wir spielen jetzt normales Schach, also darf jede Figur geschlagen werden.
enforced = Dieser Server setzt die Regel selbst durch, daher bleibt diese Partie Trap Chess.
stays-chess = Diese Partie wurde als normales Schach angelegt und bleibt es auch.
will-referee = Also Trap Chess! Ich bitte um Zugrücknahme, wenn du eine Figur schlägst, die fliehen konnte.
will-referee-next-time = Für den Rest dieser Partie gilt die Regel nicht, aber die nächste ist wieder Trap Chess.
bots-are-not-asked = Also Trap Chess, solange wir uns beide an die Regel halten: Bots bitte ich nicht um Zugrücknahme.
nobody-is-asked = Also Trap Chess, solange wir uns beide an die Regel halten: Ich bin so eingestellt, dass ich nicht um Zugrücknahme bitte.

is-free = { part-is-free }.
was-free = { part-was-free }.
was-free-at-move = Zug { $number }: { part-was-free }.
nothing-forbidden = Ich finde keinen verbotenen Schlagzug. Nenne ein Feld, etwa !why e4, und ich sage dir, ob die Figur dort gefangen ist.
nothing-to-explain = Bisher gab es keinen verbotenen Schlagzug. Nenne ein Feld, etwa !why e4, und ich sage dir, ob die Figur dort gefangen ist.
not-a-square = Nenne ein Feld, etwa !why e4.
empty-square = Auf { $square } steht keine Figur.
king-is-never-taken = Könige werden nie geschlagen, daher gelten sie weder als gefangen noch als frei.
free-queen = Die Dame auf { $square } ist nicht gefangen, aber eine Dame darf immer geschlagen werden.
verdict-free = { part-piece } ist frei, { part-it } kann { part-escape }{ $stand-off ->
    [yes] { " " }(bei gegenseitigem Angriff gewinnt, wer am Zug ist)
   *[no] { "" }
  }.
verdict-no-move = { part-trapped }, denn { part-it } kann nicht ziehen.
verdict-stand-off = { part-trapped }: Der einzige Ausweg wäre Schlagen, doch bei gegenseitigem Angriff gewinnt, wer am Zug ist.
verdict-attacked = { part-trapped }: { $to } wird { part-by-other } angegriffen.
verdict-victim-is-free = { part-trapped }, denn { part-it } darf { part-other-accusative } nicht schlagen: Diese Figur ist frei.
verdict-pinned = { part-trapped }: Nach jedem Zug stünde der eigene König im Schach.
verdict-all-attacked = { part-trapped }: Jedes erreichbare Feld ist angegriffen.
verdict-no-safe-move = { part-trapped }: Kein Zug ist zugleich erlaubt und sicher.
trapped = Gefangen bei mir: { $mine }. { $to-opponent ->
   *[yes] Bei dir
    [no] Gegner
  }: { $theirs }.
no-pieces = keine

level = Ich spiele auf Stufe { $level } von 20.
level-choices = Ich spiele auf Stufe { $level } von 20. Tippe !level und eine Zahl von { $least } bis { $most }, um das zu ändern.
level-remembered = Ich spiele auf Stufe { $level } von 20, auch in unseren nächsten Partien. Tippe !level auto, damit ich wieder selbst wähle.
level-auto = Ich spiele auf Stufe { $level } von 20 und passe mich deinen Ergebnissen an.
played-at = Ich habe auf Stufe { $level } von 20 gespielt.

hint = Ich würde { $better } spielen.
not-your-move = Frag mich, wenn du am Zug bist.
no-move = Du hast keinen Zug, den Trap Chess erlaubt.
too-busy = Tut mir leid, dafür bin ich gerade zu beschäftigt.

eval-none = Dafür ist es noch zu früh.
eval-even = Nach meiner letzten Berechnung war die Stellung etwa ausgeglichen.
eval-my-mate = Nach meiner letzten Berechnung hatte ich ein Matt in { $count }.
eval-their-mate = Nach meiner letzten Berechnung { part-they-had } ein Matt in { $count }.
eval-my-win = Nach meiner letzten Berechnung hatte ich einen forcierten Gewinn.
eval-their-win = Nach meiner letzten Berechnung { part-they-had } einen forcierten Gewinn.
eval-my-lead = Nach meiner letzten Berechnung hatte ich etwa { $pawns },{ $tenths } Bauerneinheiten Vorteil.
eval-their-lead = Nach meiner letzten Berechnung { part-they-had } etwa { $pawns },{ $tenths } Bauerneinheiten Vorteil.

stats = Deine Bilanz gegen mich: { part-record }.{ part-best }
no-games-yet = Wir haben noch keine Partie beendet.
records-unavailable = Tut mir leid, ich kann die Aufzeichnungen unserer Partien gerade nicht lesen.

no-moments = In unserer letzten Partie habe ich keinen klaren Wendepunkt gefunden.
moment-allows-mate = { part-lead } Das erlaubt ein Matt in { $count }. { part-better }
moment-misses-mate = { part-lead } Das vergibt ein Matt in { $count }. { part-better }
moment-draws = { part-lead } Das führt sofort zum Remis. { part-better }
moment-no-escape = { part-lead } Von { $square } kann { part-the } nicht mehr fliehen. { part-better }
moment-loses = { part-lead } Das kostet { part-piece-accusative }. { part-better }
moment-bad-trade = { part-lead } Das gibt { part-piece-accusative } für zu wenig her. { part-better }
moment-misses-capture = { part-lead } Das vergibt die Chance, { part-piece-accusative } zu gewinnen. { part-better }
moment-allows-promotion = { part-lead } Nun kann sich der Bauer auf { $square } umwandeln. { part-better }
moment-misses-promotion = { part-lead } Das vergibt die Chance, den Bauern auf { $square } umzuwandeln. { part-better }
moment-allows-check = { part-lead } Das erlaubt { $reply }, und der Angreifer ist tabu. { part-better }
moment-allows-threat = { part-lead } Das erlaubt { $reply } mit Mattdrohung. { part-better }
moment-allows-outpost = { part-lead } Nun kommt ein Springer nach { $square }, wo er nicht zu schlagen ist. { part-better }
winning-move = Der Gewinnzug war { $move }, nach meinem Fehler { $reply }.
mating-move = Der Gewinnzug war { $move }: Von da an hattest du ein forciertes Matt.
