# Russian. Model-written, and not checked by a native speaker. en.ftl explains the format.

language-name = Русский

part-site = { $lichess ->
    [yes] Lichess
   *[no] Этот сайт
  }
part-name = { $piece ->
   *[pawn] пешка
    [knight] конь
    [bishop] слон
    [rook] ладья
    [queen] ферзь
  }
part-piece = { part-name } на { $square }
part-piece-accusative = { $piece ->
   *[pawn] пешку
    [knight] коня
    [bishop] слона
    [rook] ладью
    [queen] ферзя
  } на { $square }
# The words that agree with $piece.
part-my = { $piece ->
    [pawn] Моя
    [rook] Моя
   *[other] Мой
  } { part-piece }
part-it = { $piece ->
    [pawn] она
    [rook] она
   *[other] он
  }
part-it-accusative = { $piece ->
    [pawn] её
    [rook] её
   *[other] его
  }
part-a = { $piece ->
    [pawn] а
    [rook] а
   *[other] { "" }
  }
part-could = { $piece ->
    [pawn] могла
    [rook] могла
   *[other] мог
  }
part-other-accusative = { $other ->
   *[pawn] пешку
    [knight] коня
    [bishop] слона
    [rook] ладью
    [queen] ферзя
    [king] короля
  } на { $other-square }
part-by-other = { $other ->
   *[pawn] пешкой
    [knight] конём
    [bishop] слоном
    [rook] ладьёй
    [queen] ферзём
    [king] королём
  } с { $other-square }
part-escape = { $takes ->
    [yes] взять { part-other-accusative }
   *[no] уйти на { $to }
  }
part-trapped = { part-piece } в ловушке
part-is-free = { part-piece } не в ловушке: { part-it } может { part-escape }
part-was-free = { part-piece } не был{ part-a } в ловушке: { part-it } { part-could } { part-escape }
part-then = { $resigning ->
    [yes] Я играю только в Trap Chess, поэтому сдаюсь.
   *[no] Дальше играем в обычные шахматы: брать можно любую фигуру.
  }
part-otherwise = { $resigning ->
    [yes] партия закончится
   *[no] продолжим по обычным правилам
  }
part-they = { $to-opponent ->
   *[yes] у вас
    [no] у моего соперника
  }
part-moves = { $count } { $count ->
    [one] ход
    [few] хода
   *[many] ходов
  }
part-record = { $wins } { $wins ->
    [one] победа
    [few] победы
   *[many] побед
  }, { $draws } { $draws ->
    [one] ничья
    [few] ничьи
   *[many] ничьих
  } и { $losses } { $losses ->
    [one] поражение
    [few] поражения
   *[many] поражений
  }
part-best = { $level ->
    [0] { "" }
   *[other] { " " }Ваш рекорд — победа на уровне { $level }.
  }
part-lead = { $turned ->
    [yes] Переломным стал ход { $move }:
   *[no] Важным был ход { $move }:
  }
part-better = Лучше было { $better }.

greeting = Привет, { $opponent }! Это Trap Chess: шахматы с одним дополнительным правилом. Я играю на уровне { $level } из 20.
chess-greeting = Привет, { $opponent }! Эта партия идёт по обычным правилам. Я играю на уровне { $level } из 20.
goodbye = Спасибо за партию, { $opponent }!
friend = друг
welcome-back = С возвращением! Ваш счёт против меня: { part-record }.{ part-best }
new-best = Поздравляю: победа на уровне { $level } — ваш новый рекорд!
next-level = В следующий раз я сыграю на уровне { $level }. Чтобы выбрать другой, введите !level.
castling-dropped = Права на рокировку { $rights } из FEN отброшены: король или ладья не на исходном поле.
en-passant-dropped = Поле взятия на проходе { $square } из FEN отброшено: ни одна пешка не могла только что его пройти.
for-spectators = Это Trap Chess: фигуру или пешку можно взять, только если она в ловушке, то есть ей некуда безопасно пойти. Подробнее: !rules.

rule = Правило: фигуру или пешку можно взять, только если она в ловушке. Если она может уйти на поле, которое вы не атакуете, брать её нельзя.
exceptions = Два исключения: ферзя можно брать всегда, а король может взять любую незащищённую фигуру или пешку.
checks = Шах действует как обычно, но шахующую фигуру нельзя взять, если она не в ловушке, поэтому мат бывает внезапным.
takebacks = { part-site } не знает этого правила: если вы его нарушите, я попрошу вернуть ход.
no-takebacks = { part-site } не знает этого правила, а возврат ходов у меня отключён, поэтому отменить запрещённое взятие я не смогу.
help-or-chess = Введите !help (помощь) или !chess (обычные шахматы).
ask-for-help = Введите !help, чтобы увидеть список команд.
refused-before = Раньше вы отказались от этого правила, поэтому при нарушении я не попрошу вернуть ход. Чтобы я снова следил за правилом, введите !trap.

reminder = В Trap Chess есть дополнительное правило: фигуру или пешку можно взять, только если она в ловушке, то есть ей некуда безопасно пойти.
forbidden-capture = Это взятие в Trap Chess запрещено, потому что { part-was-free }.
please-accept = Пожалуйста, согласитесь вернуть ход: нажмите стрелку «назад» у списка ходов, а в приложении — подсвеченную стрелку на нижней панели.
please-take-back = Пожалуйста, отмените это взятие: нажмите кнопку возврата хода — стрелку «назад» у списка ходов.
unless-accepted = Затем сделайте другой ход. Если не вернёте ход, { part-otherwise }.
unless-taken-back = Затем сделайте другой ход. Если не отмените взятие, { part-otherwise }.
taken-back = Спасибо! Снова ваш ход.
taken-back-twice = Спасибо! Мой последний ход тоже отменился, поэтому я его повторю. Потом ваш ход.
see-trapped = Введите !trapped, чтобы увидеть, какие фигуры в ловушке.
own-forbidden-capture = Извините, мой ход пришёл с опозданием и нарушил правило. Давайте дальше играть в обычные шахматы.
ended-by-forbidden-capture = В Trap Chess такой ход не был бы засчитан, потому что { part-was-free }.

refusal-requested = Как пожелаете. { part-then }
refusal-declined = Ход не возвращён, так что взятие остаётся в силе. { part-then }
refusal-ignored = Ответа на просьбу вернуть ход нет, так что взятие остаётся в силе. { part-then }
refusal-not-asked = Пусть взятие остаётся в силе. { part-then }
refusal-blocked = { part-site } не даёт мне запросить возврат хода, так что взятие остаётся в силе. { part-then }
refusal-repeated = Вы настаиваете на этом взятии, так что оно остаётся в силе. { part-then }
refusal-too-many = Это уже десятое такое взятие, так что оно остаётся в силе. { part-then }
refusal-left-mate = Это взятие запрещено, так что партию в Trap Chess выиграл я. { part-then }
refusal-no-draw-offers = { part-site } не позволяет боту соглашаться на ничью. { part-then }
refusal-no-draw = Значит, ничьей не будет. { part-then }
refusal-takebacks-off = Возврат ходов у меня отключён, так что взятие остаётся в силе. { part-then }
refusal-unexplained = Взятие нарушило правило, но я не успел вам об этом сказать. { part-then }
refusal-early-mate = Вы выиграли в Trap Chess! Но так рано сдавать рейтинговую партию мне нельзя. { part-then }

mate = В Trap Chess это мат! Спасло бы только взятие, но { part-is-free }.
well-played = { part-site } не видит этого мата, поэтому я сдаюсь. Отличная игра!
please-resign = { part-site } не видит этого мата. Пожалуйста, сдайтесь, чтобы завершить партию.
stalemate = В Trap Chess это пат: остались только взятия фигур, которые не в ловушке.
please-accept-draw = { part-site } не видит этого пата. Пожалуйста, примите моё предложение ничьей.
please-offer-draw = { part-site } не видит этого пата и сейчас не даёт мне предложить ничью. Пожалуйста, предложите её сами, и я соглашусь.
resigned-unseen = Я сдался, так что победа ваша. Если страница показывает иное, обновите её.
no-draw = Спасибо, но я хотел бы играть дальше.
takeback-granted = { $count ->
    [0] Хорошо. Это был ваш последний возврат хода в этой партии.
    [one] Хорошо. В этой партии у вас остался ещё { $count } возврат хода.
    [few] Хорошо. В этой партии у вас осталось ещё { $count } возврата хода.
   *[many] Хорошо. В этой партии у вас осталось ещё { $count } возвратов хода.
  }
takebacks-not-allowed = Извините, в этой партии возвращать ходы нельзя.
takebacks-used = Извините, вы использовали все возвраты хода.

no-show = Вы не сделали хода, поэтому партия отменена. Буду рад новому вызову!
idle = В этой партии давно нет ходов, поэтому я её прекращаю. Буду рад новому вызову!
too-many-games = Извините, у меня слишком много открытых партий, и я закрываю эту: в ней давно нет ходов. Буду рад новому вызову!
ended-by-operator = Извините, мой оператор попросил меня завершить эту партию.
cannot-play = Извините, я не могу играть эту партию, поэтому завершаю её.
moves-refused = Извините, сервер не принимает ни одного моего хода, поэтому мне придётся прекратить эту партию.
going-offline = Извините, мне нужно отключиться. Если вернусь вовремя, продолжу партию с этого места.
shutting-down-seconds = Меня выключают, но я ещё поиграю — не дольше { $count } { $count ->
    [one] секунды
   *[other] секунд
  }. Потом партии придётся ждать моего возвращения.
shutting-down-minutes = Меня выключают, но я ещё поиграю — не дольше { $count } { $count ->
    [one] минуты
   *[other] минут
  }. Потом партии придётся ждать моего возвращения.

warning = { part-my } ещё может уйти { $takes ->
    [yes] со взятием на
   *[no] на
  } { $to }, поэтому брать { part-it-accusative } нельзя.{ $first ->
    [yes] { " " }Введите !coach off, чтобы отключить советы.
   *[no] { "" }
  }
may-take-trapped = { part-my } в ловушке, безопасных ходов нет, поэтому правило разрешает { part-it-accusative } взять.
may-take-queen = Мой ферзь на { $square } — исключение, как и любой ферзь, поэтому правило разрешает его взять.
may-take-undefended = { part-my } стоит без защиты рядом с вашим королём, поэтому правило разрешает { part-it-accusative } взять.
coach-on = Я буду предупреждать, когда заманчивое взятие запрещено. Введите !coach ещё раз, чтобы отключить советы.
coach-off = Советов больше не будет. Введите !coach, чтобы вернуть их.

help = Команды: { $commands }.
help-coach = !coach (советы)
help-chess = !chess (обычные шахматы)
unknown-command = Я не знаю такой команды. Введите !help, чтобы увидеть список.
players-only = Об этом может попросить только мой соперник.
casual-only = Это только для товарищеских партий.
switched-off = Мой оператор это отключил.
game-over = Эта партия окончена. Начните новую и спросите меня там.

languages = Мои языки: { $codes }. Введите !lang и один из этих кодов.
language-set = Теперь я буду говорить по-русски.

already-orthodox = Сейчас мы играем в обычные шахматы, так что брать можно любую фигуру.
enforced = Этот сервер сам следит за правилом, поэтому мы продолжаем играть в Trap Chess.
stays-chess = Эта партия создана как обычная шахматная и такой останется.
will-referee = Играем в Trap Chess! Я попрошу вернуть ход, если вы возьмёте фигуру, которая могла уйти.
will-referee-next-time = До конца этой партии правило не действует, но в следующей снова играем в Trap Chess.
bots-are-not-asked = Играем в Trap Chess, пока мы оба соблюдаем правило: ботов я вернуть ход не прошу.
nobody-is-asked = Играем в Trap Chess, пока мы оба соблюдаем правило: просьбы вернуть ход у меня отключены.

is-free = { part-is-free }.
was-free = { part-was-free }.
was-free-at-move = На { $number }-м ходу { part-was-free }.
nothing-forbidden = Я не нахожу запрещённого взятия. Назовите поле, например !why e4, и я скажу, в ловушке ли стоящая там фигура.
nothing-to-explain = Запрещённых взятий пока не было. Назовите поле, например !why e4, и я скажу, в ловушке ли стоящая там фигура.
not-a-square = Назовите поле, например !why e4.
empty-square = На { $square } нет фигуры.
king-is-never-taken = Королей не берут, поэтому они не бывают ни в ловушке, ни свободными.
free-queen = Ферзь на { $square } не в ловушке, но ферзя можно брать всегда.
verdict-free = { part-is-free }{ $stand-off ->
    [yes] { " " }(при взаимном нападении преимущество у того, чей ход)
   *[no] { "" }
  }.
verdict-no-move = { part-trapped }: ходов нет.
verdict-stand-off = { part-trapped }: единственный выход — взаимное нападение, а при нём преимущество у того, чей ход.
verdict-attacked = { part-trapped }: поле { $to } атаковано { part-by-other }.
verdict-victim-is-free = { part-trapped }: { part-it } не может взять { part-other-accusative }, ведь { $other ->
    [pawn] та
    [rook] та
   *[other] тот
  } не в ловушке.
verdict-pinned = { part-trapped }: после любого { part-it-accusative } хода король будет под шахом.
verdict-all-attacked = { part-trapped }: все доступные поля атакованы.
verdict-no-safe-move = { part-trapped }: нет хода, который был бы и разрешён, и безопасен.
trapped = Фигуры в ловушке. Мои: { $mine }. { $to-opponent ->
   *[yes] Ваши
    [no] Соперника
  }: { $theirs }.
no-pieces = нет

level = Я играю на уровне { $level } из 20.
level-choices = Я играю на уровне { $level } из 20. Чтобы изменить его, введите !level и число от { $least } до { $most }.
level-remembered = Я играю на уровне { $level } из 20 и сохраню его в следующих партиях. Введите !level auto, чтобы я снова выбирал сам.
level-auto = Я играю на уровне { $level } из 20 и буду подстраиваться под ваши результаты.
played-at = Я играл на уровне { $level } из 20.

hint = Я бы сыграл { $better }.
not-your-move = Спросите, когда будет ваш ход.
no-move = У вас нет ходов, разрешённых в Trap Chess.
too-busy = Извините, сейчас я слишком занят.

eval-none = Пока рано судить.
eval-even = По моей последней оценке, позиция была примерно равной.
eval-my-mate = По моей последней оценке, у меня был мат в { part-moves }.
eval-their-mate = По моей последней оценке, { part-they } был мат в { part-moves }.
eval-my-win = По моей последней оценке, у меня был форсированный выигрыш.
eval-their-win = По моей последней оценке, { part-they } был форсированный выигрыш.
eval-my-lead = По моей последней оценке, у меня был перевес примерно в { $pawns },{ $tenths } пешки.
eval-their-lead = По моей последней оценке, { part-they } был перевес примерно в { $pawns },{ $tenths } пешки.

stats = Ваш счёт против меня: { part-record }.{ part-best }
no-games-yet = Мы ещё не доиграли ни одной партии.
records-unavailable = Извините, сейчас я не могу прочитать записи наших партий.

no-moments = В нашей последней партии я не нашёл явного переломного момента.
moment-allows-mate = { part-lead } он допускает мат в { part-moves }. { part-better }
moment-misses-mate = { part-lead } он упускает мат в { part-moves }. { part-better }
moment-draws = { part-lead } он сразу ведёт к ничьей. { part-better }
moment-no-escape = { part-lead } { part-name } не может уйти с { $square }. { part-better }
moment-loses = { part-lead } он проигрывает { part-piece-accusative }. { part-better }
moment-bad-trade = { part-lead } он отдаёт { part-piece-accusative } слишком дёшево. { part-better }
moment-misses-capture = { part-lead } он упускает шанс выиграть { part-piece-accusative }. { part-better }
moment-allows-promotion = { part-lead } он пропускает пешку { $square } в ферзи. { part-better }
moment-misses-promotion = { part-lead } он упускает шанс провести пешку { $square } в ферзи. { part-better }
moment-allows-check = { part-lead } он допускает { $reply }, а шахующую фигуру брать нельзя. { part-better }
moment-allows-threat = { part-lead } он допускает { $reply } с угрозой мата. { part-better }
moment-allows-outpost = { part-lead } он пускает коня на { $square }, где его нельзя взять. { part-better }
winning-move = Победным стал ход { $move } после моей ошибки { $reply }.
mating-move = Победным стал ход { $move }: с этого момента у вас был форсированный мат.
