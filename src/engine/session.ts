import path from "node:path";
import { remember } from "../base/collections.ts";
import { acquireLock } from "../base/lock.ts";
import { Redactor } from "../base/redact.ts";
import { Site } from "../deciding/site.ts";
import type { Pin } from "../git/pin.ts";
import { EvidenceBox } from "../ledger/evidence.ts";
import type { Project } from "../project/project.ts";
import { type CallOptions, progressOf, readProject } from "./open.ts";
import { recover } from "./protocol.ts";

/** The runs made under one hold of the lock. They share pins, checkouts and suite results. */
export class Session {
  readonly project: Project;
  readonly signal: AbortSignal | undefined;
  readonly say: (line: string) => void;
  readonly redactor = new Redactor();
  readonly evidence = new EvidenceBox(this.redactor);
  readonly #sites = new Map<string, Site>();

  constructor(project: Project, options: CallOptions) {
    this.project = project;
    this.signal = options.signal;
    this.say = progressOf(options);
    this.redactor.addFolder(project.root, ".");
  }

  /** The site of a pin. Only one checkout is open at a time. */
  async siteOf(pin: Pin): Promise<Site> {
    const { repository, root, settings } = this.project;
    const { evidence, redactor, signal, say } = this;
    const context = { repository, root, settings, evidence, redactor, signal, say };
    const site = remember(this.#sites, pin.commit, () => new Site(context, pin));
    await this.close(site);
    return site;
  }

  async close(except?: Site): Promise<void> {
    for (const site of this.#sites.values()) if (site !== except) await site.close();
  }
}

/** Takes the worktree's lock, finishes what a crash left, and does `work` on the project as it is by then. */
export async function withSession<T>(
  opened: Project,
  options: CallOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { repository, cwd } = opened;
  const onWait = (): void => progressOf(options)("Waiting for another run in this worktree to finish.");
  const lock = await acquireLock(lockFolder(opened), { signal: options.signal, onWait });
  let session: Session | undefined;
  try {
    session = new Session(await readProject(repository, cwd), options);
    await recover(session.project, session.say);
    session.project.pins.prune();
    return await work(session);
  } finally {
    await session?.close().catch(() => {});
    await lock.release();
  }
}

export function lockFolder({ repository }: Project): string {
  return path.join(repository.stateDir, "lock");
}
