# French. Model-written, and not checked by a native speaker. en.ftl explains the format.

language-name = Français

part-site = { $lichess ->
    [yes] Lichess
   *[no] Ce site
  }
part-name = { $piece ->
   *[pawn] pion
    [knight] cavalier
    [bishop] fou
    [rook] tour
    [queen] dame
  }
# The words and endings that agree with $piece.
part-e = { $piece ->
    [rook] e
    [queen] e
   *[other] { "" }
  }
part-the = { $piece ->
    [rook] la
    [queen] la
   *[other] le
  }
part-my = { $piece ->
    [rook] Ma
    [queen] Ma
   *[other] Mon
  }
part-it = { $piece ->
    [rook] elle
    [queen] elle
   *[other] il
  }
part-piece = { part-the } { part-name } en { $square }
part-other = { $other ->
   *[pawn] le pion
    [knight] le cavalier
    [bishop] le fou
    [rook] la tour
    [queen] la dame
    [king] le roi
  } en { $other-square }
part-escape = { $takes ->
    [yes] prendre { part-other }
   *[no] aller en { $to }
  }
part-trapped = { part-piece } est piégé{ part-e }
part-is-free = { part-piece } n'est pas piégé{ part-e } : { part-it } peut { part-escape }
part-was-free = { part-piece } n'était pas piégé{ part-e } : { part-it } pouvait { part-escape }
part-then = { $resigning ->
    [yes] Je ne joue qu'au Trap Chess, donc j'abandonne.
   *[no] Place aux échecs classiques : toute pièce peut être prise.
  }
part-otherwise = { $resigning ->
    [yes] la partie s'arrête
   *[no] nous passons aux échecs classiques
  }
part-they-had = { $to-opponent ->
   *[yes] vous aviez
    [no] mon adversaire avait
  }
part-pawns = environ { $pawns },{ $tenths } { $pawns ->
    [one] pion
   *[other] pions
  } d'avance
part-record = { $wins } { $wins ->
    [one] victoire
   *[other] victoires
  }, { $draws } { $draws ->
    [one] nulle
   *[other] nulles
  } et { $losses } { $losses ->
    [one] défaite
   *[other] défaites
  }
part-best = { $level ->
    [0] { "" }
   *[other] { " " }Plus haut niveau battu : { $level }.
  }
part-lead = { $turned ->
    [yes] La partie a basculé sur { $move } :
   *[no] Moment clé avec { $move } :
  }
part-better = { $better } était meilleur.

greeting = Bonjour { $opponent } ! Voici le Trap Chess : les échecs avec une règle en plus. Je joue au niveau { $level } sur 20.
chess-greeting = Bonjour { $opponent } ! Cette partie suit les règles classiques. Je joue au niveau { $level } sur 20.
goodbye = Merci pour la partie, { $opponent } !
friend = l'ami
welcome-back = Content de vous revoir ! Vous avez { part-record } contre moi.{ part-best }
new-best = Bravo : le niveau { $level } est le plus haut que vous ayez battu !
next-level = La prochaine fois, je jouerai au niveau { $level }, sauf si vous en demandez un autre avec !level.
castling-dropped = Les droits de roque { $rights } du FEN sont ignorés : le roi ou la tour n'est pas sur sa case de départ.
en-passant-dropped = La case de prise en passant { $square } du FEN est ignorée : aucun pion ne vient d'y passer.
for-spectators = Voici le Trap Chess : on ne peut prendre une pièce que si elle est piégée, sans case sûre où aller. Tapez !rules pour en savoir plus.

rule = La règle : on ne prend une pièce que si elle est piégée. Si elle peut fuir sur une case que vous n'attaquez pas, sa prise est interdite.
exceptions = Deux exceptions : une dame peut toujours être prise, et un roi peut prendre toute pièce non défendue.
checks = L'échec fonctionne normalement, mais la pièce qui le donne ne peut être prise que si elle est piégée : le mat arrive donc vite.
takebacks = { part-site } ne connaît pas cette règle : si vous l'enfreignez, je demanderai l'annulation du coup.
no-takebacks = { part-site } ne connaît pas cette règle et mes annulations de coup sont désactivées : je ne peux pas annuler une prise interdite.
help-or-chess = Tapez !help (aide) ou !chess (échecs classiques).
ask-for-help = Tapez !help pour voir les commandes.
refused-before = Vous aviez déjà refusé cette règle : si vous l'enfreignez, je ne demanderai pas d'annulation. Tapez !trap si vous voulez que j'en demande.

reminder = Le Trap Chess a une règle en plus : on ne peut prendre une pièce que si elle est piégée, sans case sûre où aller.
forbidden-capture = Cette prise est interdite au Trap Chess, car { part-was-free }.
please-accept = Acceptez ma demande d'annulation : appuyez sur la flèche retour près des coups (dans l'appli, celle en surbrillance dans la barre du bas).
please-take-back = Merci d'annuler cette prise : appuyez sur votre bouton d'annulation, la flèche retour à côté des coups.
unless-accepted = Jouez ensuite un autre coup. Si vous n'acceptez pas, { part-otherwise }.
unless-taken-back = Jouez ensuite un autre coup. Si vous ne l'annulez pas, { part-otherwise }.
taken-back = Merci ! À vous de rejouer.
taken-back-twice = Merci ! Mon dernier coup a aussi été annulé, donc je le rejoue. Ensuite, ce sera à vous.
see-trapped = Tapez !trapped pour voir quelles pièces sont piégées.
own-forbidden-capture = Désolé, mon coup est arrivé en retard et a enfreint la règle. Passons aux échecs classiques.
ended-by-forbidden-capture = Cela ne compterait pas au Trap Chess, car { part-was-free }.

refusal-requested = Comme vous voulez. { part-then }
refusal-declined = Pas d'annulation, la prise est donc maintenue. { part-then }
refusal-ignored = Pas de réponse à ma demande d'annulation, la prise est donc maintenue. { part-then }
refusal-not-asked = Je laisse passer cette prise. { part-then }
refusal-blocked = { part-site } m'empêche de demander une annulation, la prise est donc maintenue. { part-then }
refusal-repeated = Vous tenez à cette prise, elle est donc maintenue. { part-then }
refusal-too-many = C'est la dixième prise interdite, elle est donc maintenue. { part-then }
refusal-left-mate = Cette prise est interdite : au Trap Chess, j'avais donc gagné. { part-then }
refusal-no-draw-offers = { part-site } ne permet pas à un bot de convenir d'une nulle. { part-then }
refusal-no-draw = Pas de nulle, alors. { part-then }
refusal-takebacks-off = Mes annulations de coup sont désactivées, la prise est donc maintenue. { part-then }
refusal-unexplained = Une prise a enfreint la règle, mais je n'ai pas pu vous prévenir à temps. { part-then }
refusal-early-mate = Vous gagnez au Trap Chess ! Mais je ne peux abandonner si tôt en partie classée. { part-then }

mate = Mat au Trap Chess ! Seule une prise le parerait, mais { part-is-free }.
well-played = { part-site } ne voit pas ce mat, donc j'abandonne. Bien joué !
please-resign = { part-site } ne voit pas ce mat : merci d'abandonner pour terminer la partie.
stalemate = C'est pat au Trap Chess : les seuls coups restants prennent des pièces qui ne sont pas piégées.
please-accept-draw = { part-site } ne voit pas ce pat : merci d'accepter ma proposition de nulle.
please-offer-draw = { part-site } ne voit pas ce pat et ne me laisse pas proposer la nulle pour l'instant. Proposez-la, et je l'accepterai.
resigned-unseen = J'ai abandonné, la victoire est donc à vous. Si votre page dit le contraire, rechargez-la.
no-draw = Merci, mais je préfère continuer.
takeback-granted = { $count ->
    [0] D'accord. C'était votre dernière annulation dans cette partie.
    [one] D'accord. Il vous reste une annulation dans cette partie.
   *[other] D'accord. Il vous reste { $count } annulations dans cette partie.
  }
takebacks-not-allowed = Désolé, pas d'annulation de coup dans cette partie.
takebacks-used = Désolé, vous avez utilisé toutes vos annulations.

no-show = Vous n'aviez pas joué, la partie a donc été annulée. Défiez-moi de nouveau quand vous voulez !
idle = Cette partie est à l'arrêt depuis longtemps, donc j'y renonce. Défiez-moi de nouveau quand vous voulez !
too-many-games = Désolé, j'ai trop de parties en cours : je ferme celle-ci, à l'arrêt depuis un moment. Défiez-moi de nouveau quand vous voulez !
ended-by-operator = Désolé, mon opérateur m'a demandé de mettre fin à cette partie.
cannot-play = Désolé, je ne peux pas jouer cette partie, donc j'y mets fin.
moves-refused = Désolé, le serveur refuse tous mes coups, je dois donc renoncer à cette partie.
going-offline = Désolé, je dois me déconnecter. Si je reviens à temps, je reprendrai cette partie là où nous l'avons laissée.
shutting-down-seconds = Je vais être déconnecté, mais je joue encore { $count } { $count ->
    [one] seconde
   *[other] secondes
  } au plus. Ensuite, cette partie devra attendre mon retour.
shutting-down-minutes = Je vais être déconnecté, mais je joue encore { $count } { $count ->
    [one] minute
   *[other] minutes
  } au plus. Ensuite, cette partie devra attendre mon retour.

warning = { part-my } { part-name } en { $square } peut encore s'échapper { $takes ->
    [yes] en prenant en
   *[no] en
  } { $to } : vous ne pouvez pas { part-the } prendre.{ $first ->
    [yes] { " " }Tapez !coach off pour arrêter ces conseils.
   *[no] { "" }
  }
may-take-trapped = { part-my } { part-name } en { $square } est piégé{ part-e }, sans coup sûr : la règle vous permet de { part-the } prendre.
may-take-queen = Ma dame en { $square } fait exception, comme toutes les dames : la règle vous permet de la prendre.
may-take-undefended = { part-my } { part-name } en { $square } n'est pas défendu{ part-e } et se trouve à côté de votre roi : la règle vous permet de { part-the } prendre.
coach-on = Je vous préviendrai si une prise tentante est interdite. Tapez de nouveau !coach pour arrêter.
coach-off = Conseils désactivés. Tapez !coach pour les réactiver.

help = Essayez { $commands }.
help-coach = !coach (conseils)
help-chess = !chess (échecs classiques)
unknown-command = Je ne connais pas cette commande. Tapez !help pour la liste.
players-only = Seul mon adversaire peut demander cela.
casual-only = C'est réservé aux parties amicales.
switched-off = Mon opérateur a désactivé cela.
game-over = Cette partie est terminée. Lancez-en une autre, puis redemandez-le-moi.

languages = Je parle { $codes }. Tapez !lang suivi d'un de ces codes.
language-set = Je parlerai désormais français.

already-orthodox = Nous jouons maintenant aux échecs classiques : toute pièce peut être prise.
enforced = Ce serveur applique lui-même la règle, cette partie reste donc du Trap Chess.
stays-chess = Cette partie a été créée avec les règles classiques et les gardera.
will-referee = Va pour le Trap Chess ! Je demanderai une annulation si vous prenez une pièce qui pouvait s'échapper.
will-referee-next-time = La règle est levée pour le reste de cette partie, mais la prochaine sera de nouveau du Trap Chess.
bots-are-not-asked = Va pour le Trap Chess, tant que nous respectons tous deux la règle : je ne demande pas d'annulation aux bots.
nobody-is-asked = Va pour le Trap Chess, tant que nous respectons tous deux la règle : je suis configuré pour ne pas demander d'annulation.

is-free = { part-is-free }.
was-free = { part-was-free }.
was-free-at-move = Au coup { $number }, { part-was-free }.
nothing-forbidden = Je ne trouve aucune prise interdite à expliquer. Indiquez une case (par ex. !why e4), et je dirai si la pièce qui s'y trouve est piégée.
nothing-to-explain = Aucune prise interdite jusqu'ici. Indiquez une case (par ex. !why e4), et je dirai si la pièce qui s'y trouve est piégée.
not-a-square = Indiquez une case (par ex. !why e4).
empty-square = Il n'y a pas de pièce en { $square }.
king-is-never-taken = Un roi n'est jamais pris, il n'est donc ni piégé ni libre.
free-queen = La dame en { $square } n'est pas piégée, mais une dame peut toujours être prise.
verdict-free = { part-piece } est libre : { part-it } peut { part-escape }{ $stand-off ->
    [yes] { " " }(dans une attaque mutuelle, le camp au trait l'emporte)
   *[no] { "" }
  }.
verdict-no-move = { part-trapped } : { part-it } n'a aucun coup possible.
verdict-stand-off = { part-trapped } : sa seule issue est une attaque mutuelle, où le camp au trait l'emporte.
verdict-attacked = { part-trapped } : { part-other } attaque { $to }.
verdict-victim-is-free = { part-trapped } : { part-it } ne peut pas prendre { part-other }, qui est libre.
verdict-pinned = { part-trapped } : chacun de ses coups laisse son roi en échec.
verdict-all-attacked = { part-trapped } : toutes les cases où { part-it } peut aller sont attaquées.
verdict-no-safe-move = { part-trapped } : aucun de ses coups n'est à la fois permis et sûr.
trapped = Piégées chez moi : { $mine }. { $to-opponent ->
   *[yes] Chez vous
    [no] En face
  } : { $theirs }.
no-pieces = aucune

level = Je joue au niveau { $level } sur 20.
level-choices = Je joue au niveau { $level } sur 20. Tapez !level suivi d'un nombre de { $least } à { $most } pour le changer.
level-remembered = Je joue au niveau { $level } sur 20, y compris dans nos prochaines parties. Tapez !level auto pour me laisser choisir de nouveau.
level-auto = Je joue au niveau { $level } sur 20, et je m'adapterai à vos résultats.
played-at = J'ai joué au niveau { $level } sur 20.

hint = Je jouerais { $better }.
not-your-move = Demandez-le-moi quand ce sera à vous de jouer.
no-move = Vous n'avez aucun coup permis au Trap Chess.
too-busy = Désolé, je suis trop occupé pour cela en ce moment.

eval-none = Il est trop tôt pour le dire.
eval-even = D'après mon dernier calcul, la partie était à peu près égale.
eval-my-mate = D'après mon dernier calcul, j'avais un mat en { $count }.
eval-their-mate = D'après mon dernier calcul, { part-they-had } un mat en { $count }.
eval-my-win = D'après mon dernier calcul, j'avais un gain forcé.
eval-their-win = D'après mon dernier calcul, { part-they-had } un gain forcé.
eval-my-lead = D'après mon dernier calcul, j'avais { part-pawns }.
eval-their-lead = D'après mon dernier calcul, { part-they-had } { part-pawns }.

stats = Vous avez { part-record } contre moi.{ part-best }
no-games-yet = Nous n'avons pas encore terminé de partie.
records-unavailable = Désolé, je ne peux pas lire l'historique de nos parties en ce moment.

no-moments = Je n'ai trouvé aucun tournant net dans notre dernière partie.
moment-allows-mate = { part-lead } ce coup permet un mat en { $count }. { part-better }
moment-misses-mate = { part-lead } ce coup rate un mat en { $count }. { part-better }
moment-draws = { part-lead } ce coup entraîne aussitôt la nulle. { part-better }
moment-no-escape = { part-lead } { part-the } { part-name } ne peut plus s'échapper de { $square }. { part-better }
moment-loses = { part-lead } ce coup perd { part-piece }. { part-better }
moment-bad-trade = { part-lead } ce coup cède { part-piece } à perte. { part-better }
moment-misses-capture = { part-lead } ce coup rate l'occasion de gagner { part-piece }. { part-better }
moment-allows-promotion = { part-lead } ce coup laisse le pion en { $square } aller à promotion. { part-better }
moment-misses-promotion = { part-lead } ce coup rate l'occasion de promouvoir le pion en { $square }. { part-better }
moment-allows-check = { part-lead } ce coup permet { $reply }, un échec par une pièce imprenable. { part-better }
moment-allows-threat = { part-lead } ce coup permet { $reply }, qui menace de mater. { part-better }
moment-allows-outpost = { part-lead } un cavalier peut alors s'installer en { $square }, où il est imprenable. { part-better }
winning-move = Le coup gagnant a été { $move }, après mon erreur { $reply }.
mating-move = Le coup gagnant a été { $move } : vous aviez dès lors un mat forcé.
