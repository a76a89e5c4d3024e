# Spanish. Model-written, and not checked by a native speaker. en.ftl explains the format.

language-name = Español

part-site = { $lichess ->
    [yes] Lichess
   *[no] Este sitio
  }
part-name = { $piece ->
   *[pawn] peón
    [knight] caballo
    [bishop] alfil
    [rook] torre
    [queen] dama
  }
# The ending of an adjective that agrees with $piece.
part-o = { $piece ->
    [rook] a
    [queen] a
   *[other] o
  }
part-the = { $piece ->
    [rook] la
    [queen] la
   *[other] el
  }
part-piece = { part-the } { part-name } de { $square }
part-other = { $other ->
   *[pawn] el peón
    [knight] el caballo
    [bishop] el alfil
    [rook] la torre
    [queen] la dama
    [king] el rey
  } de { $other-square }
part-escape = { $takes ->
    [yes] capturar { part-other }
   *[no] ir a { $to }
  }
part-trapped = { part-piece } está atrapad{ part-o }
part-is-free = { part-piece } no está atrapad{ part-o }: puede { part-escape }
part-was-free = { part-piece } no estaba atrapad{ part-o }: podía { part-escape }
part-then = { $resigning ->
    [yes] Solo juego a Trap Chess, así que abandono.
   *[no] Seguimos con ajedrez normal: se puede capturar cualquier pieza.
  }
part-otherwise = { $resigning ->
    [yes] la partida termina
   *[no] seguimos con ajedrez normal
  }
part-they-had = { $to-opponent ->
   *[yes] tú tenías
    [no] mi rival tenía
  }
part-record = { $wins } { $wins ->
    [one] victoria
   *[other] victorias
  }, { $draws } { $draws ->
    [one] empate
   *[other] empates
  } y { $losses } { $losses ->
    [one] derrota
   *[other] derrotas
  }
part-best = { $level ->
    [0] { "" }
   *[other] { " " }El nivel más alto que has superado es el { $level }.
  }
part-lead = { $turned ->
    [yes] La partida dio un giro con { $move }:
   *[no] Un momento clave fue { $move }:
  }
part-better = Era mejor { $better }.

greeting = ¡Hola, { $opponent }! Esto es Trap Chess: ajedrez con una regla más. Juego en el nivel { $level } de 20.
chess-greeting = ¡Hola, { $opponent }! Esta partida es de ajedrez normal. Juego en el nivel { $level } de 20.
goodbye = ¡Gracias por la partida, { $opponent }!
friend = colega
welcome-back = ¡Qué bien verte! Llevas { part-record } contra mí.{ part-best }
new-best = ¡Enhorabuena! El nivel { $level } es el más alto que has superado.
next-level = La próxima vez jugaré en el nivel { $level }, salvo que pidas otro con !level.
castling-dropped = Se han quitado del FEN los derechos de enroque { $rights }: el rey o la torre no están en su casilla inicial.
en-passant-dropped = Se ha quitado del FEN la casilla de captura al paso { $square }: ningún peón puede haber pasado por ella en la última jugada.
for-spectators = Esto es Trap Chess: solo se puede capturar una pieza si está atrapada, sin casilla segura a la que ir. Escribe !rules para saber más.

rule = La regla: solo puedes capturar una pieza si está atrapada. Si puede ir a una casilla que no atacas, no puedes capturarla.
exceptions = Dos excepciones: la dama siempre se puede capturar, y el rey puede capturar cualquier pieza indefensa.
checks = El jaque funciona igual, pero no puedes capturar la pieza que da jaque si no está atrapada, así que el mate llega de repente.
takebacks = { part-site } no conoce esta regla: si la incumples, pediré deshacer la jugada.
no-takebacks = { part-site } no conoce esta regla y tengo desactivada la opción de deshacer, así que no puedo anular una captura que la incumpla.
help-or-chess = Escribe !help (ayuda) o !chess (ajedrez normal).
ask-for-help = Escribe !help para ver qué puedes pedirme.
refused-before = Rechazaste esa regla en otra partida, así que si la incumples no pediré deshacer la jugada. Escribe !trap si quieres que lo pida.

reminder = Trap Chess tiene una regla más: solo puedes capturar una pieza si está atrapada, sin casilla segura a la que ir.
forbidden-capture = Esa captura no vale en Trap Chess, porque { part-was-free }.
please-accept = Por favor, acepta deshacer la jugada: pulsa la flecha hacia atrás junto a las jugadas (en la app, la resaltada en la barra inferior).
please-take-back = Deshaz esa captura, por favor: pulsa tu botón de deshacer, la flecha hacia atrás junto a las jugadas.
unless-accepted = Luego haz otra jugada. Si no aceptas, { part-otherwise }.
unless-taken-back = Luego haz otra jugada. Si no la deshaces, { part-otherwise }.
taken-back = ¡Gracias! Te toca otra vez.
taken-back-twice = ¡Gracias! También se ha deshecho mi última jugada, así que la repito. Luego te toca a ti.
see-trapped = Escribe !trapped para ver qué piezas están atrapadas.
own-forbidden-capture = Lo siento, mi jugada llegó tarde e incumplió la regla. Sigamos con ajedrez normal.
ended-by-forbidden-capture = Eso no valdría en Trap Chess, porque { part-was-free }.

refusal-requested = Como quieras. { part-then }
refusal-declined = No aceptas deshacer, así que la captura se mantiene. { part-then }
refusal-ignored = No has respondido a mi propuesta, así que la captura se mantiene. { part-then }
refusal-not-asked = Doy por buena la captura. { part-then }
refusal-blocked = { part-site } no me deja proponer deshacer, así que la captura se mantiene. { part-then }
refusal-repeated = Insistes en esa captura, así que la doy por buena. { part-then }
refusal-too-many = Es la décima captura prohibida, así que se mantiene. { part-then }
refusal-left-mate = Esa captura no vale, así que en Trap Chess habría ganado yo. { part-then }
refusal-no-draw-offers = { part-site } no deja que un bot acuerde tablas. { part-then }
refusal-no-draw = Entonces no hay tablas. { part-then }
refusal-takebacks-off = Tengo desactivada la opción de deshacer: la captura se mantiene. { part-then }
refusal-unexplained = Una captura incumplió la regla, pero no pude avisarte a tiempo. { part-then }
refusal-early-mate = ¡Ganas en Trap Chess! Pero aún no puedo abandonar: jugamos por puntos. { part-then }

mate = ¡Jaque mate en Trap Chess! Solo serviría una captura, pero { part-is-free }.
well-played = { part-site } no ve este mate, así que abandono. ¡Bien jugado!
please-resign = { part-site } no ve este mate, así que te pido que abandones para terminar la partida.
stalemate = Rey ahogado en Trap Chess: solo quedan capturas de piezas que no están atrapadas.
please-accept-draw = { part-site } no ve este ahogado, así que acepta mi oferta de tablas, por favor.
please-offer-draw = { part-site } no ve este ahogado y ahora no me deja ofrecer tablas. Ofrécelas tú, por favor, y las aceptaré.
resigned-unseen = He abandonado, así que la victoria es tuya. Si tu página dice otra cosa, recárgala.
no-draw = Gracias, pero prefiero seguir jugando.
takeback-granted = { $count ->
    [0] De acuerdo. Ya no puedes deshacer más jugadas en esta partida.
    [one] De acuerdo. Puedes deshacer una vez más en esta partida.
   *[other] De acuerdo. Puedes deshacer { $count } veces más en esta partida.
  }
takebacks-not-allowed = Lo siento, en esta partida no se deshacen jugadas.
takebacks-used = Lo siento, ya no puedes deshacer más jugadas.

no-show = No habías movido, así que la partida se ha cancelado. ¡Desafíame cuando quieras!
idle = Esta partida lleva mucho tiempo parada, así que la dejo. ¡Desafíame cuando quieras!
too-many-games = Lo siento, tengo demasiadas partidas abiertas y cierro esta, que lleva un tiempo parada. ¡Desafíame cuando quieras!
ended-by-operator = Lo siento, mi operador me ha pedido que termine esta partida.
cannot-play = Lo siento, no puedo jugar esta partida, así que la termino.
moves-refused = Lo siento, el servidor no acepta ninguna de mis jugadas, así que tengo que dejar esta partida.
going-offline = Lo siento, tengo que desconectarme. Si vuelvo a tiempo, seguiré la partida donde la dejamos.
shutting-down-seconds = Me están apagando, pero seguiré jugando hasta { $count } { $count ->
    [one] segundo
   *[other] segundos
  } más. Después, la partida tendrá que esperar a que vuelva.
shutting-down-minutes = Me están apagando, pero seguiré jugando hasta { $count } { $count ->
    [one] minuto
   *[other] minutos
  } más. Después, la partida tendrá que esperar a que vuelva.

warning = Mi { part-name } de { $square } aún puede escapar { $takes ->
    [yes] capturando en
   *[no] a
  } { $to }, así que no puedes capturarl{ part-o }.{ $first ->
    [yes] { " " }Escribe !coach off para quitar estos avisos.
   *[no] { "" }
  }
may-take-trapped = Mi { part-name } de { $square } está atrapad{ part-o }, sin jugada segura, así que la regla te deja capturarl{ part-o }.
may-take-queen = Mi dama de { $square } es una excepción, como todas las damas, así que la regla te deja capturarla.
may-take-undefended = Mi { part-name } de { $square } está indefens{ part-o } y junto a tu rey, así que la regla te deja capturarl{ part-o }.
coach-on = Te avisaré cuando una captura tentadora esté prohibida. Escribe !coach otra vez para quitar los avisos.
coach-off = Avisos desactivados. Escribe !coach para recibirlos de nuevo.

help = Prueba { $commands }.
help-coach = !coach (avisos)
help-chess = !chess (ajedrez normal)
unknown-command = No conozco ese comando. Escribe !help para ver la lista.
players-only = Solo mi rival puede pedir eso.
casual-only = Eso es solo para partidas amistosas.
switched-off = Mi operador lo ha desactivado.
game-over = Esta partida ha terminado. Empieza otra y pídemelo allí.

languages = Hablo { $codes }. Escribe !lang y uno de estos códigos.
language-set = A partir de ahora hablaré en español.

already-orthodox = Ahora jugamos al ajedrez normal, así que se puede capturar cualquier pieza.
enforced = El propio servidor aplica la regla, así que esta partida sigue siendo de Trap Chess.
stays-chess = Esta partida se creó como ajedrez normal, y así sigue.
will-referee = ¡Jugamos a Trap Chess! Pediré deshacer la jugada si capturas una pieza que podía escapar.
will-referee-next-time = La regla no se aplica en el resto de esta partida, pero la próxima volverá a ser de Trap Chess.
bots-are-not-asked = Jugamos a Trap Chess mientras ambos cumplamos la regla: a los bots no les pido deshacer jugadas.
nobody-is-asked = Jugamos a Trap Chess mientras ambos cumplamos la regla: estoy configurado para no pedir deshacer jugadas.

is-free = { part-is-free }.
was-free = { part-was-free }.
was-free-at-move = En la jugada { $number }, { part-was-free }.
nothing-forbidden = No encuentro ninguna captura prohibida que explicar. Indica una casilla, como en !why e4, y te diré si esa pieza está atrapada.
nothing-to-explain = De momento no ha habido capturas prohibidas. Indica una casilla, como en !why e4, y te diré si esa pieza está atrapada.
not-a-square = Indica una casilla, como en !why e4.
empty-square = No hay ninguna pieza en { $square }.
king-is-never-taken = Los reyes nunca se capturan, así que no cuentan como atrapados ni como libres.
free-queen = La dama de { $square } no está atrapada, pero la dama siempre se puede capturar.
verdict-free = { part-piece } está libre: puede { part-escape }{ $stand-off ->
    [yes] { " " }(en un ataque mutuo gana quien tiene el turno)
   *[no] { "" }
  }.
verdict-no-move = { part-trapped }: no tiene ninguna jugada.
verdict-stand-off = { part-trapped }: su única salida es un ataque mutuo, en el que gana quien tiene el turno.
verdict-attacked = { part-trapped }: { part-other } ataca { $to }.
verdict-victim-is-free = { part-trapped }: no puede capturar { part-other }, que está libre.
verdict-pinned = { part-trapped }: cualquier jugada deja a su rey en jaque.
verdict-all-attacked = { part-trapped }: todas las casillas a las que puede ir están atacadas.
verdict-no-safe-move = { part-trapped }: ninguna de sus jugadas es a la vez legal y segura.
trapped = Atrapadas. Mías: { $mine }. { $to-opponent ->
   *[yes] Tuyas
    [no] Del rival
  }: { $theirs }.
no-pieces = ninguna

level = Juego en el nivel { $level } de 20.
level-choices = Juego en el nivel { $level } de 20. Escribe !level y un número del { $least } al { $most } para cambiarlo.
level-remembered = Juego en el nivel { $level } de 20 y lo mantendré en nuestras próximas partidas. Escribe !level auto para que vuelva a elegir yo.
level-auto = Juego en el nivel { $level } de 20 y me adaptaré a tus resultados.
played-at = Jugué en el nivel { $level } de 20.

hint = Yo jugaría { $better }.
not-your-move = Pregúntame cuando te toque mover.
no-move = No tienes ninguna jugada permitida en Trap Chess.
too-busy = Lo siento, ahora estoy demasiado ocupado para eso.

eval-none = Es pronto para decirlo.
eval-even = Según mi último cálculo, la partida estaba igualada.
eval-my-mate = Según mi último cálculo, yo tenía mate en { $count }.
eval-their-mate = Según mi último cálculo, { part-they-had } mate en { $count }.
eval-my-win = Según mi último cálculo, yo tenía una victoria forzada.
eval-their-win = Según mi último cálculo, { part-they-had } una victoria forzada.
eval-my-lead = Según mi último cálculo, yo tenía unos { $pawns },{ $tenths } peones de ventaja.
eval-their-lead = Según mi último cálculo, { part-they-had } unos { $pawns },{ $tenths } peones de ventaja.

stats = Llevas { part-record } contra mí.{ part-best }
no-games-yet = Todavía no hemos terminado ninguna partida.
records-unavailable = Lo siento, ahora no puedo leer el registro de nuestras partidas.

no-moments = No encontré ningún momento decisivo claro en nuestra última partida.
moment-allows-mate = { part-lead } permite mate en { $count }. { part-better }
moment-misses-mate = { part-lead } deja pasar un mate en { $count }. { part-better }
moment-draws = { part-lead } lleva a tablas de inmediato. { part-better }
moment-no-escape = { part-lead } { part-the } { part-name } se queda sin escapatoria en { $square }. { part-better }
moment-loses = { part-lead } pierde { part-piece }. { part-better }
moment-bad-trade = { part-lead } entrega { part-piece } por menos material. { part-better }
moment-misses-capture = { part-lead } deja pasar la ocasión de ganar { part-piece }. { part-better }
moment-allows-promotion = { part-lead } deja coronar al peón de { $square }. { part-better }
moment-misses-promotion = { part-lead } deja pasar la ocasión de coronar el peón de { $square }. { part-better }
moment-allows-check = { part-lead } permite { $reply }, un jaque con una pieza que no se puede capturar. { part-better }
moment-allows-threat = { part-lead } permite { $reply }, que amenaza mate. { part-better }
moment-allows-outpost = { part-lead } deja que un caballo llegue a { $square }, donde no se lo puede capturar. { part-better }
winning-move = La jugada ganadora fue { $move }, tras mi error { $reply }.
mating-move = La jugada ganadora fue { $move }: desde ahí tenías mate forzado.
