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

export class FaultProxy {
  /** Each request so far, as "METHOD /path". */
  requests = [];
  /**
   * Decides, given a URL, whether a request is "dropped", forwarded with its "response-dropped", or
   * "forwarded" normally.
   */
  handlingOf = () => "forwarded";
  url;
  #open = new Set();
  #server = createServer((request, response) => this.#handle(request, response));
  #upstream;
  #contentSecurityPolicy;

  static async start(server) {
    const proxy = new FaultProxy();
    proxy.#upstream = server.url;
    proxy.#contentSecurityPolicy = (await fetch(server.url)).headers.get("content-security-policy");
    await once(proxy.#server.listen(0, "127.0.0.1"), "listening");
    proxy.url = `http://127.0.0.1:${proxy.#server.address().port}`;
    return proxy;
  }

  /**
   * Silently drops all traffic without closing any connection, as when a phone loses its network.
   */
  dropTraffic() {
    this.handlingOf = () => "dropped";
    for (const { answer, response } of this.#open) answer.unpipe(response).resume();
  }

  /** Lets new connections work again. Connections whose traffic was dropped stay dead. */
  recover() {
    this.handlingOf = () => "forwarded";
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #handle(request, response) {
    const { method, url, headers } = request;
    this.requests.push(`${method} ${url}`);
    const handling = this.handlingOf(url);
    if (handling === "dropped") return;
    if (PAGE_FOLDER && /^\/($|assets\/)/.test(url)) return this.#serve(url, response);
    const upstreamRequest = forward(
      this.#upstream + url,
      { method, headers, agent: false },
      (answer) => {
        if (handling === "response-dropped") return answer.resume();
        const exchange = { answer, response };
        this.#open.add(exchange);
        response.on("close", () => this.#open.delete(exchange));
        answer.on("error", () => response.destroy());
        response.writeHead(answer.statusCode, answer.headers).flushHeaders();
        answer.pipe(response);
      },
    );
    upstreamRequest.on("error", () => response.destroy());
    response.on("close", () => upstreamRequest.destroy());
    request.pipe(upstreamRequest);
  }

  async #serve(url, response) {
    const path = join(PAGE_FOLDER, url === "/" ? "index.html" : url);
    const content = await readFile(path).catch(() => null);
    const headers = {
      "content-type": TYPES[extname(path)] ?? "",
      "content-security-policy": this.#contentSecurityPolicy,
    };
    response.writeHead(content ? 200 : 404, headers).end(content);
  }
}
