// Runs `trapchess serve` for the tests, on a free loopback port with an empty state folder.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

export const TIMEOUT_MS = Number(process.env.PATIENCE_MS ?? 45_000);

const BINARY = resolve(process.env.TRAPCHESS_BIN ?? "target/release/trapchess");

/** Polls until `probe` returns a truthy value, and returns that value. */
export async function eventually(what, probe) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    const found = await probe();
    if (found) return found;
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
    await pause(50);
  }
}

export class Server {
  #home = mkdtempSync(join(tmpdir(), "trapchess-browser-"));
  #options = { cwd: this.#home, env: { HOME: this.#home } };
  #flags;
  #process;
  #log = "";
  url;

  constructor(config = "", flags = [], clockSettings = "") {
    const state = `state_dir = ${JSON.stringify(this.#home)}`;
    writeFileSync(
      join(this.#home, "trapchess.toml"),
      `${state}\n${config}\n[clock]\npace = false\n${clockSettings}\n`,
    );
    this.#flags = flags;
  }

  /** Starts the server, at the same address if it has run before. */
  async start() {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    this.#process = spawn(BINARY, ["serve", "--listen", listen, ...this.#flags], this.#options);
    let output = "";
    this.#process.stdout.on("data", (text) => (output += text));
    this.#process.stderr.on("data", (text) => (this.#log += text));
    this.url = await eventually("the server's address", () => {
      assert.equal(this.#process.exitCode, null, `the server stopped:\n${this.#log}`);
      return /http:\/\/127\.0\.0\.1:\d+/.exec(output)?.[0];
    });
    await eventually("the bot to log in", async () => {
      const session = await (await fetch(`${this.url}/api/trap/session`)).json();
      return session.bot.online || this.#flags.includes("--no-bot");
    });
    return this;
  }

  async kill() {
    if (this.#process.kill("SIGKILL")) await once(this.#process, "exit");
  }

  async remove() {
    await this.kill();
    rmSync(this.#home, { recursive: true });
  }

  /**
   * Runs a `trapchess` subcommand on this server's state folder, and returns its standard output.
   */
  command(...words) {
    return `${execFileSync(BINARY, words, { ...this.#options, stdio: "pipe" })}`;
  }

  /** Creates an account, and returns a function that POSTs as it and returns the JSON response. */
  account(name) {
    const token = this.command("token", name);
    return async (path, fields = {}) => {
      const response = await fetch(`${this.url}/api/${path}`, {
        method: "POST",
        headers: { Authorization: `Bearer ${token.trim()}` },
        body: new URLSearchParams(fields),
      });
      const body = await response.text();
      assert.ok(response.ok, `${path}: ${body}`);
      return JSON.parse(body);
    };
  }
}
