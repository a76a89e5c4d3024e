// Starts the page: the parts that every screen shares, then the router.

import { pieceDefinitions } from "./components/board/pieces.js";
import { accountLink } from "./components/account-link.js";
import { Alerts } from "./components/alerts.js";
import { guardPresses } from "./components/buttons.js";
import { SiteHeader } from "./components/header.js";
import { banner } from "./connection.js";
import { html } from "./dom.js";
import { startLive } from "./live/live.js";
import { startRouter } from "./router.js";
import { LINKS, ROUTES } from "./routes.js";

const outlet = html("div", { class: "outlet" });
const header = new SiteHeader(LINKS, { alerts: new Alerts(), account: accountLink() });
document.body.append(pieceDefinitions(), header, html("main", {}, banner, outlet));
guardPresses();
startLive();
startRouter(outlet, ROUTES);
