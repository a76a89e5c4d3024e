// A loopback proxy between the browser and a server, for tests that need a bad network.
// With $TRAPCHESS_PAGE set to the page's folder, it serves the page from there, so that a change
// to the page needs no new binary.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, request as forward } from "node:http";
import { extname, join } from "node:path";

export const PAGE_FOLDER = process.env.TRAPCHESS_PAGE;

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

export class Relay {
  /** Each request so far, as "METHOD /path". */
  requests = [];
  /** Says of a request whether it is to be swallowed, passed on with its answer lost, or relayed. */
  fate = () => "relayed";
  url;
  #open = new Set();
  #server = createServer((request, response) => this.#relay(request, response));
  #upstream;
  #policy;

  static async before(server) {
    const relay = new Relay();
    relay.#upstream = server.url;
    relay.#policy = (await fetch(server.url)).headers.get("content-security-policy");
    await once(relay.#server.listen(0, "127.0.0.1"), "listening");
    relay.url = `http://127.0.0.1:${relay.#server.address().port}`;
    return relay;
  }

  /** As when a phone leaves its network: nothing passes any more, and nothing is closed. */
  goDead() {
    this.fate = () => "swallowed";
    for (const { answer, response } of this.#open) answer.unpipe(response).resume();
  }

  /** New connections work again. The dead ones stay dead. */
  recover() {
    this.fate = () => "relayed";
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #relay(request, response) {
    const { method, url, headers } = request;
    this.requests.push(`${method} ${url}`);
    const fate = this.fate(url);
    if (fate === "swallowed") return;
    if (PAGE_FOLDER && /^\/($|assets\/)/.test(url)) return this.#serve(url, response);
    const onward = forward(this.#upstream + url, { method, headers, agent: false }, (answer) => {
      if (fate === "unanswered") return answer.resume();
      const link = { answer, response };
      this.#open.add(link);
      response.on("close", () => this.#open.delete(link));
      answer.on("error", () => response.destroy());
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(response);
    });
    onward.on("error", () => response.destroy());
    response.on("close", () => onward.destroy());
    request.pipe(onward);
  }

  async #serve(url, response) {
    const path = join(PAGE_FOLDER, url === "/" ? "index.html" : url);
    const content = await readFile(path).catch(() => null);
    const headers = {
      "content-type": TYPES[extname(path)] ?? "",
      "content-security-policy": this.#policy,
    };
    response.writeHead(content ? 200 : 404, headers).end(content);
  }
}
