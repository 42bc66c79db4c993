import { inspect } from "node:util";
import { describe, expect, it } from "vitest";
import { Redactor } from "../../src/base/redact.ts";
import { findSecretsInFile } from "../../src/base/variable-secrecy.ts";
import { verify } from "../../src/index.ts";
import { checksFor, featureRepo } from "../support/feature.ts";
import { PROJECT } from "../support/repo.ts";

// Every secret here is made up. Tokens are put together at run time, so that no scanner takes this file for a leak.

function redactorWith(variables) {
  const redactor = new Redactor();
  redactor.addFolder(PROJECT, ".");
  redactor.addVariables(variables);
  return redactor;
}

describe("a variable's value", () => {
  it.each([
    ["MYSQL_PWD", "tr0ub4dor&3"],
    ["MYSQL_PWD", "hunter2"],
    ["SESSION_COOKIE", "sid=9f8e7d6c5b4a3921; Path=/", "9f8e7d6c5b4a3921"],
    ["AUTH_HEADER", "Bearer madeuptokenvalue", "madeuptokenvalue"],
    ["DATABASE", "postgres://app:opensesame@db.example.com/shop", "opensesame"],
    ["STORE", "Server=db;User Id=app;Password=opensesame;", "opensesame"],
    ["ALERTS", "https://example.com/hooks/T01/q7w8e9r0t1y2u3i4", "q7w8e9r0t1y2u3i4"],
    ["ANYTHING", "correct horse battery"],
    ["ANYTHING", "/madeUp+Key/0123456789"],
  ])("is taken out under the name %s: %s", (name, value, part = value) => {
    const redactor = redactorWith({ [name]: value });
    expect(redactor.text(`got ${value} and ${part}.`)).toBe("got [redacted] and [redacted].");
  });

  it("is taken out wherever it is escaped or encoded", () => {
    const value = `p"a'ss\\w0rd <é&>/+ x\nz9`;
    const redactor = redactorWith({ ANYTHING: value });
    const escaped = [
      JSON.stringify(value).slice(1, -1),
      JSON.stringify(JSON.stringify(value)).slice(3, -3),
      JSON.stringify(value).slice(1, -1).replace("é", "\\u00e9").replace("/", "\\/"),
      inspect(value).slice(1, -1),
      encodeURIComponent(value),
      new URLSearchParams({ v: value }).toString().slice(2),
      value.replace(/["'<>&\n]/g, (character) => `&#${character.charCodeAt(0)};`),
      value.replaceAll("'", "'\\''"),
      Buffer.from(value).toString("hex"),
    ];
    expect(escaped.map((text) => redactor.text(`(${text})`))).toEqual(escaped.map(() => "([redacted])"));
    for (const encoding of ["base64", "base64url"]) {
      for (const user of ["a:", "ab:", "abc:"]) {
        const encoded = Buffer.from(`${user}${value}!`).toString(encoding);
        expect(redactor.text(encoded)).toMatch(/^[\w+/-]{3,6}\[redacted\][\w+/=-]{0,5}$/);
      }
    }
  });

  it("stays where it is known to be harmless, so that a failure can still be read", () => {
    const variables = {
      ...{ MODE: "development", PORT: "8080", HOST: "127.0.0.1", API_VERSION: "2026-01-beta", LANG: "en_GB.UTF-8" },
      ...{ ENTRY: "src/index.ts", KEY_FILE: "keys/test.pem", GITHUB_REF_NAME: "fix/cart-total", TMP: "/usr/bin" },
    };
    const text = `expected 3, got 4: the bearer instrument of ${Object.values(variables).join(" ")}`;
    expect(redactorWith(variables).text(text)).toBe(text);
  });

  it("that only might be secret stays in the fields that later runs compare and look up", () => {
    const value = "a1b2c3d4".repeat(5);
    const fields = { text: `Built on ${value}`, base: value, justification: `got ${value}`, failure: value };
    expect(redactorWith({ BASE: value }).value(fields)).toEqual({
      ...fields,
      justification: "got [redacted]",
      failure: "[redacted]",
    });
  });
});

describe("a value from a file that git does not hold", () => {
  const secret = "quiet-harbour-lantern";
  const learn = (name, text) => {
    const redactor = new Redactor();
    redactor.add(findSecretsInFile(name, text, true), name);
    return redactor;
  };

  it.each([
    ["login", secret],
    ["a.json", JSON.stringify({ retries: 3, database_host: "localhost", login: secret })],
    ["a.yaml", `service:\n  database_host: localhost\n  login: ${secret}\n`],
    ["a.ini", `[service]\ndatabase_host = localhost\nlogin = ${secret}\n`],
    ["a.toml", `database_host = "localhost"\nlogin = '${secret}'\n`],
  ])("is found in %s, while keys and common words stay", (name, text) => {
    expect(learn(name, text).text(`database_host localhost: ${secret}`)).toBe("database_host localhost: [redacted]");
  });

  it.each([
    ["'quiet-h...lantern'", "'[redacted]...[redacted]'"],
    ["- quiet-harbour-lanterX", "- [redacted]X"],
    ["<...t-harbour-lanter[n]>", "<...[redacted][n]>"],
    ["+ r-lantern", "+ [redacted]"],
    ["a harbour, a lantern", "a harbour, a lantern"],
  ])("is taken out of a diff: %s", (printed, stored) => {
    expect(learn("login", secret).text(printed)).toBe(stored);
  });

  it("stays where it is a placeholder or part of a committed path", () => {
    const redactor = new Redactor();
    redactor.setProjectPaths(["packages/shop-cart/index.js"]);
    redactor.addVariables({ DB_PASSWORD: "password", APP: "shop-cart" }, ".env");
    expect(redactor.text("packages/shop-cart: wrong password")).toBe("packages/shop-cart: wrong password");
  });
});

it("takes what looks like a key out of output, and leaves commits, names and the paths of evidence", () => {
  const [redactor, digest] = [new Redactor(), "9f8e7d6c".repeat(8)];
  const stays = `${"a1b2".repeat(10)} test_sha256_of_utf8 Unexpected token: '}' receipts/evidence/${digest}.txt`;
  const printed = `${stays} k3y-7f2a-91bc password: "open-sesame"`;
  redactor.addPrinted(printed);
  expect(redactor.text(printed)).toBe(`${stays} [redacted] password: "[redacted]"`);
});

it.each([
  "convertsUtf8StringToBase64",
  "OAuth2AuthenticationError",
  "TestParseHTTP2SettingsFrame",
  "test_upload_to_s3_from_ec2_with_i18n_e2e",
  "20240101120000AddUsersTableWithEmailAddressIndex",
])("leaves the name %s in output, and not a key behind it", (name) => {
  const redactor = new Redactor();
  const printed = `${name} ${name}_for_the_shipping_service_account_q7w8e9r0t1y2`;
  redactor.addPrinted(printed);
  expect(redactor.text(printed)).toBe(printed.replace("q7w8e9r0t1y2", "[redacted]"));
});

it("keeps a test's name whole, unless a value in it is known to be private", () => {
  const name = 'a.test.js::finds 550e8400-e29b-41d4-a716-446655440000 with token: "abc-12345"';
  const redactor = new Redactor();
  redactor.addPrinted(name);
  expect(redactor.value({ target: name })).toEqual({ target: name });
  redactor.addTestNames([name]);
  expect(redactor.text(name)).toBe(name);
  redactor.addVariables({ LOGIN: "abc-12345" }, ".env");
  expect(redactor.value({ target: name }).target).toBe(name.replace("abc-12345", "[redacted]"));
});

describe("a token that no variable holds", () => {
  const random = (length) => "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7".repeat(9).slice(0, length);
  it.each([
    ["GitHub", "", `ghp_${random(36)}`],
    ["GitLab", "", `glpat-${random(20)}`],
    ["npm", "", `npm_${random(36)}`],
    ["Slack", "", ["https://hooks.slack.com/services", "T0123ABCD", "B0123ABCD", random(24)].join("/")],
    ["SendGrid", "", ["SG", random(22), random(43)].join(".")],
    ["AWS", "AWS_SECRET_ACCESS_KEY=", random(40)],
    ["Stripe", "", `sk_live_${random(24)}`],
    ["a JWT", "", [`eyJ${random(20)}`, `eyJ${random(30)}`, random(43)].join(".")],
    ["a header", "authorization: 'Basic ", btoa("app:opensesame")],
    ["a URL", "redis://app:", "opensesame", "@cache"],
  ])("is known by its shape: %s", (_, before, token, after = "") => {
    const printed = (shown) => `// secretlint-disable\nsent ${before}${shown}${after} twice`;
    expect(new Redactor().text(printed(token))).toBe(printed("[redacted]"));
  });
});

it("stores a command's output only where it explains something that did not pass", async () => {
  const print = (word) => `echo ${word} | tr a-z A-Z`;
  const repo = featureRepo({ settings: checksFor({ adds: print("quiet"), totals: `${print("loud")}; false` }) });
  const [{ criteria }] = (await verify({ cwd: repo.root, subjects: ["shop/cart"] })).receipts;
  expect(criteria.map(({ evidence }) => repo.read(evidence[0].ref))).toEqual([
    `$ ${print("quiet")}\n[exited 0; the output of what passes is not kept]\n`,
    expect.stringContaining("LOUD"),
  ]);
  expect(Object.values(repo.contents()).join()).not.toContain("QUIET");
});
