// Starts the page: the parts that every screen shares, then the router.

import { pieceDefinitions } from "./components/board/pieces.js";
import { guardPresses } from "./components/buttons.js";
import { Masthead } from "./components/masthead.js";
import { banner } from "./connection.js";
import { html } from "./dom.js";
import { startRouter } from "./router.js";
import { LINKS, ROUTES } from "./routes.js";

const outlet = html("div", { class: "outlet" });
document.body.append(pieceDefinitions(), new Masthead(LINKS), html("main", {}, banner, outlet));
guardPresses();
startRouter(outlet, ROUTES);
