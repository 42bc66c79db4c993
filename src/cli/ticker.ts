const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const QUIET_MS = 1_000;
const FRAME_MS = 120;
const CLEAR_LINE = "\r\u001b[K";

/** Shows, below the last line of progress, how long that step has been running. It leaves nothing on the screen. */
export class Ticker {
  #timer: NodeJS.Timeout | undefined;
  #isShown = false;

  start(): void {
    this.stop();
    const started = Date.now();
    this.#timer = setInterval(() => {
      const elapsed = Date.now() - started;
      if (elapsed < QUIET_MS) return;
      process.stderr.write(
        `${CLEAR_LINE}${FRAMES[Math.floor(elapsed / FRAME_MS) % FRAMES.length]} ${Math.floor(elapsed / 1_000)}s`,
      );
      this.#isShown = true;
    }, FRAME_MS).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
    if (this.#isShown) process.stderr.write(CLEAR_LINE);
    this.#isShown = false;
  }
}
