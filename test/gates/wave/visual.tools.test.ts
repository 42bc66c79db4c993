import { once } from "node:events";
import net from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { findProgram } from "../../support/programs.ts";
import { waveRepo } from "../../support/wave.ts";
import { verify } from "./support.ts";

const demonstration = (fields, rest) => waveRepo({ wave: { verification_mode: "Demonstration", ...fields }, ...rest });

describe("visual verification", () => {
  const hasBrowser = findProgram("chromium") !== undefined;
  const page = (body, settings) =>
    demonstration(
      { outputs: "[site/index.html]", budget: "[dom_nodes <= 10]", verification_command: "`test -s site/index.html`" },
      { settings, work: { "site/index.html": `<!doctype html><title>Hi</title>${body}` } },
    );

  it.skipIf(!hasBrowser)("keeps four kinds of evidence of the running page", async () => {
    const repo = page('<h1>Hello</h1><a href="#a">Go</a><button id=b></button><script>b.append("Ma" + "de")</script>');
    const { view, receipt } = await verify(repo);
    expect(view).toMatchObject({ verdict: "PASS", visual_verify: "RUN" });
    const files = receipt.details.checks.find(({ id }) => id === "visual").evidence.map((file) => repo.read(file));
    expect(files).toEqual(
      ["PNG", 'button "Made"', "traceEvents", ">Made</button>"].map((text) => expect.stringContaining(text)),
    );
  });

  it.skipIf(!hasBrowser)("vetoes live contrast, keyboard and budget failures", async () => {
    const { view } = await verify(page(`<p style="color:#777">Faint</p><div onclick="">Buy</div>${"<br>".repeat(10)}`));
    expect(view.findings).toEqual(
      [/^P0: Contrast.*4.47:1/, /^P0: Keyboard.*Buy/, /^P0: Budget: dom_nodes/].map((each) =>
        expect.stringMatching(each),
      ),
    );
  });

  it.skipIf(!hasBrowser)("lets the page reach no server but its own", async () => {
    let connections = 0;
    const other = net.createServer((socket) => socket.end(`${connections++}`)).listen(0, "127.0.0.1");
    onTestFinished(() => other.close());
    await once(other, "listening");
    const { view } = await verify(page(`Hello<img src="http://127.0.0.1:${other.address().port}/a.png">`));
    expect([connections, view.not_tested]).toEqual([
      0,
      expect.arrayContaining([expect.stringMatching(/were refused/)]),
    ]);
  });

  it.skipIf(!hasBrowser).each([
    ["`node app.cjs`", "/shop", /^Contrast.*Faint/],
    ["`node app.cjs`", "/gone", /answered 404/],
    ["`false`", "/shop", /never listened/],
  ])("looks through the server %s at %s", async (server, serve, expected) => {
    const app = `require("http").createServer((asked, reply) => reply
      .writeHead(asked.url === "/shop" ? 200 : 404, { "content-type": "text/html" })
      .end('<p style="color:#ccc">Faint')).listen(process.env.PORT, process.env.HOST);`;
    const { view } = await verify(demonstration({ server, serve }, { before: { "app.cjs": app } }));
    expect(view.failure_reason).toMatch(expected);
  });

  it("is NOT-RUN with no browser, and blocks nothing", async () => {
    const { view } = await verify(page("Hello", { wave: { browser: "no-such-browser" } }));
    expect(view).toMatchObject({
      verdict: "PASS",
      visual_verify: "NOT-RUN",
      visual_verify_reason: expect.stringMatching(/no browser/),
    });
  });
});
