import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import path from "node:path";
import { expect, vi } from "vitest";
import { openProject } from "../../src/api/open.ts";
import { withSession } from "../../src/api/session.ts";
import { rebuild, watch } from "../../src/index.ts";
import { CLI, tempFolder } from "../support/repo.ts";
import { answersTo, ask, expectSound, untilNoProcessHas } from "./promises.ts";
import { SUBJECTS } from "./subjects.ts";

const PRELOAD = path.join(import.meta.dirname, "fault.cjs");
const OWN_FILES = { "own/ignored.env": "PRIVATE=1\n" };

/** One project in which the real command is struck again and again, and must recover each time. */
export class Trial {
  #mark = randomUUID();
  #rounds = 0;

  constructor(name, through) {
    const { gate, subject, source, build, trigger = () => ask(this.repo, subject, gate) } = SUBJECTS[name];
    Object.assign(this, { subject, source, repo: build(), isDaemon: through === "daemon", makeTrigger: trigger });
    this.args = this.isDaemon ? ["watch", "--once"] : ["verify", gate, subject];
    this.repo.write({ ".git/info/exclude": `${this.repo.read(".git/info/exclude")}own/\n`, ...OWN_FILES });
    for (const [key, value] of Object.entries(this.repo.env)) vi.stubEnv(key, value);
  }

  /** Gives the command new work. A cold round has no checkout to start from. */
  async begin({ cold = false } = {}) {
    const { repo } = this;
    if (cold) vi.stubEnv("XDG_CACHE_HOME", tempFolder());
    repo.commit(`${this.subject}: round ${++this.#rounds}`, { [this.source]: `${repo.read(this.source)}// More.\n` });
    this.before = repo.receiptFiles();
    this.trigger = this.isDaemon ? await this.makeTrigger(repo) : undefined;
  }

  /** Runs the command with a fault at a step, or a SIGKILL after some time. `struck` says where, if it came to that. */
  strike({ fault = "kill", at, afterMs, under = "/" }) {
    const env = { ...process.env, FAULT: fault, FAULT_AT: at, FAULT_UNDER: under, TRIAL: this.#mark };
    const options = { cwd: this.repo.root, env, stdio: ["ignore", "ignore", "pipe"] };
    const child = spawn(process.execPath, ["--require", PRELOAD, CLI, ...this.args], options);
    const started = performance.now();
    const timer = afterMs === undefined ? undefined : setTimeout(() => child.kill("SIGKILL"), afterMs);
    let stderr = "";
    child.stderr.on("data", (text) => (stderr += text));
    return new Promise((resolve) =>
      child.on("close", (code, signal) => {
        clearTimeout(timer);
        const struck = /^FAULT: (.*)/m.exec(stderr)?.[1] ?? (signal ? `after ${afterMs} ms` : undefined);
        resolve({ code, stderr, struck, tookMs: performance.now() - started });
      }),
    );
  }

  /** Lets the next writer recover, then checks every promise. */
  async expectRecovery(story) {
    try {
      await this.#recover();
    } catch (error) {
      error.message = `After ${story}: ${error.message}`;
      throw error;
    }
  }

  async #recover() {
    const { repo, trigger } = this;
    const call = { cwd: repo.root };
    const written = repo.receiptFiles();
    if (this.isDaemon) await watch({ ...call, once: true });
    else await withSession(await openProject(call), call, async () => {});
    await untilNoProcessHas(this.#mark);
    // A view that could not be written is reported in the event, and is the one thing that the user has to ask for.
    const events = repo.events("verify.completed").slice(this.before.length);
    if (events.some(({ payload }) => /injected/.test(payload.errors))) await rebuild(call);

    await expectSound(repo);
    expect(repo.receiptFiles()).toEqual(expect.arrayContaining([...this.before, ...written]));
    const receipts = repo.receipts().slice(this.before.length);
    expect(receipts.map(({ outcome }) => outcome)).toEqual(receipts.map(() => "pass"));
    if (trigger) {
      expect(answersTo(repo, trigger)).toEqual(["verify.completed"]);
      expect(receipts).toHaveLength(1);
    }
    expect(repo.contents("own")).toEqual(OWN_FILES);
    expect(repo.git("ls-files", "own")).toBe("");
    if (repo.remote && events.length > 0) this.#expectPublished(events);
  }

  #expectPublished(events) {
    const { repo } = this;
    const commits = repo.git("log", "--format=%H", "--grep=^Verify", `HEAD^{/round ${this.#rounds}}..`).split("\n");
    const results = events.map(({ payload }) => payload.publication_result);
    expect(results.flatMap((result) => result.skipped_actions)).toEqual([]);
    expect(results.map((result) => result.commit_sha)).toEqual(commits.toReversed());
    expect(repo.remote.git("rev-parse", "topic")).toBe(commits[0]);
  }
}

/**
 * Strikes at every `stride`th step until the command runs to its end, and gives the number of faults. With `twice`,
 * the command that recovers is killed as well, at a step that moves along.
 */
export async function strikeEachStep(name, through, { fault, stride = 1, first = 1, everywhere, twice } = {}) {
  let trial;
  let faults = 0;
  for (let round = 0; ; round++) {
    // Each check reads the whole history, so that is kept short.
    if (round % 20 === 0) trial = new Trial(name, through);
    const under = everywhere ? "/" : trial.repo.root;
    await trial.begin({ cold: everywhere === "cold" });
    const { struck, code, stderr } = await trial.strike({ fault, at: first + round * stride, under });
    if (fault) expect(stderr).not.toMatch(/^\s+at |VERDICT_DEBUG/m);
    if (fault && struck) expect(stderr.includes("needs a lock") ? [2] : [0, 3], stderr).toContain(code);
    const again = twice && struck ? await trial.strike({ at: 1 + ((round * 5) % 17), under }) : {};
    await trial.expectRecovery([struck, again.struck].filter(Boolean).join(", then ") || "no fault");
    if (!struck) {
      expect(code, stderr).toBe(0);
      return faults;
    }
    faults += again.struck ? 2 : 1;
  }
}

/** Kills the command at seeded random times, sometimes again as it recovers, until `kills` have struck. */
export async function strikeAtRandom(name, through, kills, random) {
  const trial = new Trial(name, through);
  // Node's own start is not worth a kill. The span follows the machine's load.
  let spanMs = 1_000;
  for (let struck = 0; struck < kills; ) {
    await trial.begin({ cold: random() < 0.2 });
    const story = [];
    do {
      const ended = await trial.strike({ afterMs: Math.round(spanMs * (0.2 + 0.8 * random())) });
      spanMs = ended.struck ? spanMs * 1.04 : (spanMs + ended.tookMs) / 2;
      if (!ended.struck) break;
      story.push(`a kill ${ended.struck}`);
    } while (++struck < kills && random() < 0.5);
    await trial.expectRecovery(story.join(", then "));
  }
}

/** Numbers from 0 up to 1 that depend on the seed alone. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}
