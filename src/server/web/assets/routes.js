// The page's routes, and the header's links. To add a screen, add its folder under screens/, a
// route here, and a link to its style sheet in index.html.

/** @import { Route } from "./router.js" */
import * as game from "./screens/game/screen.js";
import * as home from "./screens/home/screen.js";

const authScreen = () => import("./screens/account/auth.js");

/**
 * The home and game screens load with the page. The other screens are imported on demand.
 * @type {Route[]}
 */
export const ROUTES = [
  { path: /^$/, title: "", screen: async () => home },
  {
    path: /^learn(?:\/(?<step>\d+))?$/,
    title: "Learn",
    screen: () => import("./screens/lesson/screen.js"),
  },
  {
    path: /^puzzles(?:\/(?<id>[^/]+))?$/,
    title: "Puzzles",
    screen: () => import("./screens/puzzles/screen.js"),
  },
  { path: /^analysis$/, title: "Analysis", screen: () => import("./screens/analysis/screen.js") },
  {
    path: /^editor$/,
    title: "Position editor",
    screen: () => import("./screens/editor/screen.js"),
  },
  {
    path: /^review(?:\/(?<id>[^/]+))?$/,
    title: "Review",
    screen: () => import("./screens/review/screen.js"),
  },
  { path: /^lobby$/, title: "Lobby", screen: () => import("./screens/lobby/screen.js") },
  {
    path: /^challenge$/,
    title: "Play a person",
    screen: () => import("./screens/challenge/screen.js"),
  },
  {
    path: /^players$/,
    title: "Leaderboard",
    screen: () => import("./screens/players/leaderboard.js"),
  },
  {
    path: /^user\/(?<name>[^/]+)$/,
    title: "",
    screen: () => import("./screens/players/profile.js"),
  },
  { path: /^account$/, title: "Your account", screen: () => import("./screens/account/screen.js") },
  { path: /^(?<way>signin)$/, title: "Sign in", screen: authScreen },
  {
    path: /^(?<way>signup|join)(?:\/(?<ticket>[^/]+))?$/,
    title: "Choose a name",
    screen: authScreen,
  },
  { path: /^(?<way>reset)\/(?<ticket>[^/]+)$/, title: "Set a new password", screen: authScreen },
  // A game or challenge id. This route is last, so that eight-letter routes such as "analysis"
  // match first.
  { path: /^(?<id>[A-Za-z0-9]{8})$/, title: "", screen: async () => game },
];

/** @type {[label: string, address: string][]} */
export const LINKS = [
  ["Play", ""],
  ["Lobby", "lobby"],
  ["Learn", "learn"],
  ["Puzzles", "puzzles"],
  ["Analysis", "analysis"],
  ["Players", "players"],
];
