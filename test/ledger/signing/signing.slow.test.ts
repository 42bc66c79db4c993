import { execFileSync, spawnSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { openProject } from "../../../src/api/open.ts";
import { approve, attest, audit, check, pack, sign, verify } from "../../../src/index.ts";
import { receiptPath, signaturePath } from "../../../src/ledger/paths.ts";
import { sealReceipt } from "../../../src/ledger/receipt.ts";
import { attestationItem, findApprover, reviewId } from "../../../src/ledger/signing/approvals.ts";
import { parseSigners } from "../../../src/ledger/signing/keys.ts";
import { splitAccepted } from "../../../src/verify/approvals.ts";
import { checksFor, featureRepo, passingRepo } from "../../support/feature.ts";
import { findProgram } from "../../support/programs.ts";
import { tempFolder, tempRepo } from "../../support/repo.ts";
import { finding, found, ID, judgedRepo } from "../../support/ticket.ts";
import { waveRepo } from "../../support/wave.ts";
import { addRun } from "../support.ts";

const hasSsh = findProgram("ssh-keygen") !== undefined;
const cosign = findProgram("cosign");
const at = (repo) => ({ cwd: repo.root });

function pemKey(type = "ed25519", options = {}) {
  const { publicKey, privateKey } = generateKeyPairSync(type, options);
  const file = `${tempFolder()}/key.pem`;
  const line = publicKey.export({ type: "spki", format: "pem" });
  fs.writeFileSync(file, privateKey.export({ type: "pkcs8", format: "pem" }));
  fs.writeFileSync(`${file}.pub`, line);
  return { file, line };
}

function sshKey() {
  const file = `${tempFolder()}/id_ed25519`;
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "a reviewer", "-f", file]);
  return { file, line: fs.readFileSync(`${file}.pub`, "utf8") };
}

/** A verified Feature on a branch, whose base trusts `key`. */
async function verifiedBranch(key) {
  const repo = passingRepo({ signers: [key.line], views: "off" });
  repo.git("switch", "-qc", "topic");
  const [receipt] = (await verify({ ...at(repo), subjects: ["shop/cart"] })).receipts;
  return { repo, receipt };
}

/** Stores a run that leaves an item to a person, and gives the item's name. */
function raise(repo, item) {
  addRun(repo, { review: [{ ...item, why: "It changed." }] });
  return reviewId(item);
}

async function faults(repo) {
  const { subjects } = await check({ ...at(repo), signed: true });
  return subjects.flatMap(({ problems }) => problems.map(({ message }) => message));
}

const audited = async (repo) => (await audit(at(repo))).problems.map(({ code, path }) => `${code} ${path}`);

describe("sign, and check --signed", () => {
  it.for(["PEM", "SSH"])("accept a receipt only once a trusted %s key has signed it", async (kind, { skip }) => {
    if (kind === "SSH" && !hasSsh) skip();
    const key = kind === "SSH" ? sshKey() : pemKey();
    const { repo, receipt } = await verifiedBranch(key);
    expect(await faults(repo)).toEqual(["Its receipt is not signed."]);
    const { code, json, stderr } = await repo.verdict("sign", "--key", key.file, "--json");
    expect([code, stderr, json.signatures]).toMatchObject([0, "", [{ path: signaturePath(receipt.id) }]]);
    repo.commit("Sign");
    const clone = repo.clone("-c", "core.autocrlf=true");
    expect([(await clone.verdict("check", "--signed")).code, await audited(clone)]).toEqual([0, []]);

    await verify({ ...at(repo), subjects: ["shop/cart"] });
    await pack(at(repo));
    expect([await faults(repo), await audited(repo)]).toEqual([["Its receipt is not signed."], []]);
  });

  it("trust the base's keys as they are now, and no key that the branch adds", async () => {
    const [trusted, own] = [pemKey(), pemKey()];
    const { repo } = await verifiedBranch(trusted);
    const settings = repo.read("verdict.yaml");
    const trusting = ({ line }) => settings.replace(trusted.line.split("\n")[1], line.split("\n")[1]);
    repo.commit("Trust myself", { "verdict.yaml": trusting(own) });
    await sign({ ...at(repo), key: own.file });
    expect(await faults(repo)).toEqual([expect.stringMatching(/signed by SHA256:\S+, which signers: on the base/)]);
    await sign({ ...at(repo), key: trusted.file });
    expect(await faults(repo)).toEqual([]);

    repo.commit("Sign");
    repo.git("switch", "-q", "main");
    repo.commit("Replace the key", { "verdict.yaml": trusting(pemKey()) });
    repo.git("switch", "-q", "topic");
    expect(await faults(repo)).toHaveLength(1);
  });

  it("name an edited envelope, one that was copied, and a receipt that was rewritten under one", async () => {
    const key = pemKey();
    const { repo: origin, receipt } = await verifiedBranch(key);
    await sign({ ...at(origin), key: key.file });
    origin.commit("Sign");
    const file = signaturePath(receipt.id);
    const envelope = JSON.parse(origin.read(file));
    const forged = (fields) => sealReceipt({ ...receipt, ...fields, digest: undefined });
    const later = forged({ id: "handwritten", parents: [receipt.digest] });
    const cases = [
      [file, { [file]: { ...envelope, payload: btoa(atob(envelope.payload).replace("PASSED", "WARNED")) } }],
      [file, { [file]: { ...envelope, signatures: [] } }],
      [file, { [file]: "{" }],
      [file, { [receiptPath(receipt)]: forged({ label: "great" }) }],
      [signaturePath(later.id), { [receiptPath(later)]: later, [signaturePath(later.id)]: envelope }],
    ];
    for (const [named, files] of cases) {
      const repo = origin.clone().write(files);
      expect([await audited(repo), await faults(repo)]).toEqual([
        [`BAD_SIGNATURE ${named}`],
        [expect.stringContaining(named)],
      ]);
    }
  });

  it("refuse, with the next step, where there is no key, no signer or nothing current", async () => {
    const key = pemKey();
    const repo = passingRepo();
    await expect(sign({ ...at(repo), key: "absent.pem" })).rejects.toThrow("Check the path given to --key");
    await expect(sign({ ...at(repo), key: `${key.file}.pub` })).rejects.toThrow("nor a PEM private key");
    await expect(sign({ ...at(repo), key: key.file })).rejects.toThrow('Run "verdict verify --stale" first');
    await expect(check({ ...at(repo), signed: true })).rejects.toThrow("lists no signers");
    expect(() => parseSigners([fs.readFileSync(key.file, "utf8")])).toThrow(
      "Entry 1 of signers in verdict.yaml is a private key",
    );
    expect(() => parseSigners([key.line, key.line + key.line])).toThrow(
      "Entry 2 of signers in verdict.yaml is not one",
    );
    const spellings = [key.line, key.line.replaceAll("\n", "\r\n"), key.line.replaceAll("\n", " ")];
    expect(new Set(parseSigners(spellings)).size).toBe(1);
  });

  it.skipIf(!cosign).each([
    ["ed25519", {}],
    ["ec", { namedCurve: "P-256" }],
  ])("write envelopes that cosign verifies offline, with an %s key", async (type, options) => {
    const key = pemKey(type, options);
    const { repo, receipt } = await verifiedBranch(key);
    await sign({ ...at(repo), key: key.file });
    const accepts = ({ file }, blob) => {
      const flags = ["--key", `${file}.pub`, "--signature", signaturePath(receipt.id), "--insecure-ignore-tlog"];
      const predicate = ["--type", "https://in-toto.io/attestation/test-result/v0.1"];
      const env = { HOME: tempFolder() };
      return (
        spawnSync(cosign, ["verify-blob-attestation", ...flags, ...predicate, blob], { cwd: repo.root, env }).status ===
        0
      );
    };
    const file = receiptPath(receipt);
    expect([accepts(key, file), accepts(pemKey(type, options), file), accepts(key, "src/cart.js")]).toEqual([
      true,
      false,
      false,
    ]);
  });
});

describe.skipIf(!hasSsh)("a signed approval", () => {
  it("of a change holds for that change alone, from a trusted key, until that key rejects it", async () => {
    const [key, stranger] = [sshKey(), sshKey()];
    const repo = tempRepo({ "verdict.yaml": { signers: [key.line] } });
    const { ledger } = await openProject(at(repo));
    const item = { what: "criterion_reworded", at: "spec.md:6", before: "in 1 s", after: "in 9 s" };
    const id = raise(repo, item);
    const decide = (...flags) => repo.verdict("attest", ...flags, "--yes");
    const approver = (changed) => findApprover([key.line], ledger, { ...item, ...changed });

    expect((await decide(id, "--approve")).stderr).toContain("--key <ssh key>");
    expect((await decide("review:0123", "--approve", "--key", key.file)).stderr).toContain('Run "verdict done"');
    expect((await decide(id, "--approve", "--key", stranger.file)).stderr).toContain("counts only once");
    expect(approver()).toBeUndefined();
    expect((await decide(id, "--approve", "--key", key.file)).code).toBe(0);
    expect(execFileSync("ssh-keygen", ["-lf", key.file], { encoding: "utf8" })).toContain(` ${approver()} `);
    for (const field of ["what", "at", "before", "after", "criterion"])
      expect(approver({ [field]: "x" })).toBeUndefined();
    expect(await audited(repo)).toEqual([]);
    await decide(id, "--reject", "--key", key.file);
    expect(approver()).toBeUndefined();
  });

  it("lifts done's wait for a person, until the change is edited again", async () => {
    const key = sshKey();
    const { repo } = await verifiedBranch(key);
    const settings = repo.read("verdict.yaml");
    const setLint = (command) =>
      repo.commit("Change the settings", { "verdict.yaml": `${settings}lint: ${command}\n` });
    setLint("test -d .");
    const waiting = await repo.verdict("done", "--json");
    expect([waiting.code, waiting.json.review.length]).toEqual([3, 1]);
    await repo.verdict("attest", waiting.json.review[0].id, "--approve", "--key", key.file, "--yes");
    repo.commit("Approve");
    expect((await repo.verdict("done")).code).toBe(0);
    setLint("test -d src");
    expect((await repo.verdict("done")).code).toBe(3);
  });

  it("of a criterion is needed beside the run's signature, and does not stand in for it", async () => {
    const [ci, person] = [pemKey(), sshKey()];
    const signers = [ci.line, person.line];
    const repo = featureRepo({ settings: { ...checksFor({ adds: "true" }), signers } });
    const approveWith = (key) => attest({ ...at(repo), subjects: ["shop/cart#ac:totals"], decision: "approve", key });
    const runInCi = async () => {
      await verify({ ...at(repo), subjects: ["shop/cart"] });
      await sign({ ...at(repo), key: ci.file });
    };
    const unsigned = await approveWith();
    await runInCi();
    expect(await faults(repo)).toEqual(["a person's approval, which no trusted key has signed"]);

    const signed = await approveWith(person.file);
    expect(await faults(repo)).toEqual(["Its receipt is not signed."]);
    await runInCi();
    expect(await faults(repo)).toEqual([]);
    const { ledger } = await openProject(at(repo));
    const approvers = [unsigned, signed].map((receipt) => findApprover(signers, ledger, attestationItem(receipt)));
    expect(approvers).toEqual([undefined, expect.stringMatching(/^SHA256:/)]);
  });
});

describe("an approval of a whole subject", () => {
  const question = { "craft-review": found(finding(85, { impact: "interface" })) };
  it.each([
    ["wave", "1", (settings) => waveRepo({ wave: { verification_mode: "Attestation" }, settings })],
    ["ticket", ID, (settings) => judgedRepo(question, { settings }).repo],
  ])("needs its own signature after a later run of the %s has carried it", async (gate, subject, makeRepo) => {
    const key = pemKey();
    const repo = makeRepo({ signers: [key.line], checks: { "wave-1#ac:greeting-1": "true" } });
    const selection = { ...at(repo), gate, subjects: [subject] };
    const passesInCi = async () => {
      await verify(selection);
      await sign({ ...selection, key: key.file });
      return [(await check(selection)).ok, (await check({ ...selection, signed: true })).ok];
    };
    await verify(selection);
    await attest({ ...selection, decision: "approve" });
    expect(await passesInCi()).toEqual([true, false]);
    await attest({ ...selection, decision: "approve", key: key.file });
    expect(await passesInCi()).toEqual([true, true]);
  });
});

it("an approval of a change is spent once the base holds it, and lapses with its key", async () => {
  const key = pemKey();
  const repo = tempRepo({ "verdict.yaml": { signers: [key.line] } });
  const item = { what: "test_skipped", at: "cart.test.js:3", before: "adds one" };
  const id = raise(repo, item);
  const signIt = () => approve({ ...at(repo), id, decision: "approve", key: key.file });
  const isApproved = async () => {
    const project = await openProject(at(repo));
    const base = project.snapshots.commit(repo.git("merge-base", "main", "HEAD").trim());
    return (await splitAccepted(project, base, [item], { since: "main" })).accepted.length > 0;
  };
  const { path } = await signIt();
  expect(await isApproved()).toBe(true);

  repo.commit("Approve");
  repo.git("switch", "-qc", "again");
  repo.write({ [path]: JSON.stringify(JSON.parse(repo.read(path)), null, 1) });
  expect(await isApproved()).toBe(false);
  await signIt();
  repo.commit("Approve again");
  expect(await isApproved()).toBe(true);

  repo.git("switch", "-q", "main");
  repo.commit("Replace the key", { "verdict.yaml": { signers: [pemKey().line] } });
  repo.git("switch", "-q", "again");
  expect(await isApproved()).toBe(false);
});
