// Drives `certes lsp` with the library that VS Code's client is built on. CERTES names the command.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";

import rpc from "vscode-jsonrpc/node.js";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const example = (name) => readFileSync(join(root, "examples", name), "utf8");

async function until(what, holds) {
  for (const deadline = Date.now() + 60000; !holds(); await sleep(10)) {
    assert.ok(Date.now() < deadline, `timed out waiting for ${what}`);
  }
}

/** A server whose solver is z3, behind a script that records each process. */
async function start(t, settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), "certes ∀ "));
  writeFileSync(join(folder, "pids"), "");
  writeFileSync(join(folder, "z3"), '#!/bin/sh\necho $$ >> "$(dirname "$0")/pids"\nexec z3 "$@"\n', { mode: 0o755 });
  const server = spawn(resolve(root, process.env.CERTES ?? "target/debug/certes"), ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
  const connection = rpc.createMessageConnection(server.stdout, server.stdin);
  const heard = [];
  connection.onNotification((method, params) => heard.push({ method, ...params }));
  connection.onRequest((method) => heard.push({ method }) && null);
  connection.listen();
  const solvers = () => readFileSync(join(folder, "pids"), "utf8").split("\n").filter(Boolean).filter(isAlive);
  t.after(async () => {
    const exit = once(server, "exit");
    await connection.sendRequest("shutdown");
    await connection.sendNotification("exit");
    assert.deepEqual([await exit, solvers()], [[0, null], []]);
    connection.dispose();
    rmSync(folder, { recursive: true });
  });
  await connection.sendRequest("initialize", {
    capabilities: { workspace: { codeLens: { refreshSupport: true } } },
    initializationOptions: { solver: `'${join(folder, "z3")}'`, docs: "file:///manual", ...settings },
  });
  await connection.sendNotification("initialized", {});
  const open = (name, text) => new File(connection, heard, pathToFileURL(join(folder, name)).href, text);
  return { folder, connection, heard, solvers, open };
}

function isAlive(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

class File {
  constructor(connection, heard, uri, text) {
    Object.assign(this, { connection, heard, uri, text, version: 1 });
    connection.sendNotification("textDocument/didOpen", { textDocument: { uri, languageId: "", version: 1, text } });
  }

  edit(from, to) {
    assert.ok(this.text.includes(from));
    this.text = this.text.replace(from, to);
    const textDocument = { uri: this.uri, version: ++this.version };
    return this.connection.sendNotification("textDocument/didChange", { textDocument, contentChanges: [{ text: this.text }] });
  }

  save() {
    return this.connection.sendNotification("textDocument/didSave", { textDocument: { uri: this.uri } });
  }

  all(method) {
    return this.heard.filter((each) => each.method === method && each.uri === this.uri && each.version === this.version);
  }

  /** Waits until the latest status of this version has these fields. */
  async reaches(fields) {
    const latest = () => this.all("certes/status").at(-1) ?? {};
    await until(JSON.stringify(fields), () => Object.entries(fields).every(([key, value]) => latest()[key] === value)).catch(
      (error) => assert.fail(`${error.message}: ${JSON.stringify([latest(), this.diagnostics()])}`),
    );
    return latest();
  }

  diagnostics() {
    return this.all("textDocument/publishDiagnostics").at(-1)?.diagnostics;
  }

  /** Where a piece of text starts. JavaScript counts as the protocol does. */
  at(piece) {
    assert.ok(this.text.includes(piece), piece);
    const lines = this.text.slice(0, this.text.indexOf(piece)).split(/\r\n|\r|\n/);
    return { line: lines.length - 1, character: lines.at(-1).length };
  }

  ask(method, piece) {
    return this.connection.sendRequest(`textDocument/${method}`, { textDocument: { uri: this.uri }, position: piece && this.at(piece) });
  }

  async hover(piece) {
    return (await this.ask("hover", piece))?.contents.value ?? "";
  }

  /** The titles of the lenses on a line. */
  async lens(piece) {
    const lenses = (await this.ask("codeLens")).filter((lens) => lens.range.start.line === this.at(piece).line);
    return lenses.map((lens) => lens.command.title).join(" | ");
  }

  async outline() {
    const names = (symbols) => symbols.flatMap((symbol) => [symbol.name, ...(symbol.children.length ? [names(symbol.children)] : [])]);
    return names(await this.ask("documentSymbol"));
  }
}

// No solver decides Fermat's theorem for cubes.
const MIXED = {
  heyvl: `proc slow(x: UInt, y: UInt, z: UInt) -> () pre ?(x > 0 && y > 0) post ?(x*x*x + y*y*y != z*z*z) {}
proc wrong() -> (b: Bool) pre 0.75 post [b] { b = flip(0.5) }
proc right() -> (b: Bool) pre 0.5 post [b] { b = flip(0.5) }
`,
  sc: `def slow(x: Z, y: Z, z: Z): Unit = { Contract(Requires(x > 0, y > 0), Ensures(x*x*x + y*y*y != z*z*z)) }
def wrong(n: Z): Unit = { assert(n != 75) }
def right(n: Z): Unit = { assert(n + 1 > n) }
`,
};

for (const [extension, text] of Object.entries(MIXED)) {
  test(`.${extension}: a refutation shows while a slow proof runs, and an edit cancels that`, async (t) => {
    const { open, solvers, heard } = await start(t, { queryTimeout: 600, timeout: 600 });
    const file = open(`mixed.${extension}`, text);
    await file.reaches({ state: "unverified" });
    assert.equal(await file.lens("wrong"), "not verified");

    await file.save();
    await file.reaches({ state: "running", holds: 1, refuted: 1, pending: 1 });
    const lenses = await Promise.all(["slow", "wrong", "right"].map((name) => file.lens(name)));
    assert.deepEqual(lenses, ["… verifying", "✗ refuted", "✓ holds · proved"]);
    assert.deepEqual(file.diagnostics().map((each) => [each.code, each.range.start.line]), [["refuted", 1]]);
    assert.match(await file.hover("wrong"), /refuted[^]*75/);
    await until("a solver", () => solvers().length > 0);

    await file.edit("75", "25");
    await file.reaches({ state: "unverified" });
    await until("the solvers to end", () => solvers().length === 0);
    assert.deepEqual([await file.lens("wrong"), await file.lens("right"), file.diagnostics()], ["not verified", "not verified", []]);
    assert.deepEqual(file.all("certes/status").map((status) => status.state), ["unverified"]);
    assert.ok(heard.every((each) => each.state !== "holds"));
    assert.ok(heard.some((each) => each.method === "workspace/codeLens/refresh"));

    await file.edit(file.text.split("\n").slice(0, 2).join("\n"), "");
    await file.save();
    await file.reaches({ state: "holds", holds: 1, pending: 0 });
  });
}

test("a verification can be cancelled by command, or by shutting down", async (t) => {
  const { open, connection, solvers } = await start(t, { queryTimeout: 600 });
  const file = open("mixed.heyvl", MIXED.heyvl);
  for (const [command, state] of [["verify", "running"], ["cancel", "unverified"], ["verify", "running"]]) {
    await connection.sendRequest("workspace/executeCommand", { command: `certes.${command}`, arguments: [file.uri] });
    await file.reaches({ state });
    await until("the solvers", () => solvers().length > 0 === (state === "running"));
  }
});

test("neither a time limit, a missing solver nor an empty file is success", async (t) => {
  const { open } = await start(t, { queryTimeout: 0.2 });
  const [slow, empty] = [open("slow.heyvl", MIXED.heyvl.split("\n")[0]), open("empty.sc", "val x = 1")];
  const unsolved = (await start(t, { solver: "/no/such/solver" })).open("a.sc", MIXED.sc.split("\n")[2]);
  await Promise.all([slow, empty, unsolved].map((file) => file.save()));
  await Promise.all([slow.reaches({ state: "unknown" }), empty.reaches({ state: "empty" }), unsolved.reaches({ state: "rejected" })]);
  assert.match(unsolved.diagnostics()[0].message, /no\/such\/solver/);
});

test("HeyVL: errors, words and expectations have their places after ∞", async (t) => {
  const text = "// first\r\nproc p(n: UInt) -> (r: UInt) /* 𝔼 */ pre ∞ ⊓ size post r {\r\n  r = n + 1\r\n}";
  const file = (await start(t)).open("p.heyvl", `\ufeff${text}`);
  await file.reaches({ state: "rejected" });
  assert.deepEqual(file.diagnostics().map((each) => each.range.start), [file.at("size")]);
  assert.match(await file.hover("⊓"), /lesser[^]*\(<file:\/\/\/manual\/heyvl\.md#/);

  await file.edit("size", "n");
  await file.reaches({ state: "unverified" });
  assert.deepEqual(file.diagnostics(), []);
  assert.deepEqual((await file.ask("definition", "n post")).range.start, file.at("n: UInt"));
  assert.match(await file.hover("r = n"), /expectation before[^]*n \+ 1/);
  assert.deepEqual(await file.outline(), ["p"]);
});

test("HeyVL: a loop rule that is unsound for its calculus is no success", async (t) => {
  const file = (await start(t)).open("u.heyvl", "@wp proc p() -> () pre 1 post 1 {\n@invariant(1)\nwhile true {}\n}");
  await file.save();
  await file.reaches({ state: "rejected" });
  assert.match(await file.lens("proc"), /^✗/);
});

test("Logika: facts, and both sequents of an invariant clause", async (t) => {
  const file = (await start(t)).open("multiply.sc", example("programs/multiply.sc"));
  assert.match(await file.hover("i = i + 1"), /Known before[^]*n >= 0 +precondition, line 7[^]*i < n +loop guard/);
  await file.save();
  await file.reaches({ state: "holds" });
  assert.match(await file.hover("product == m * i"), /on entry[^]*⊢ product == m \* i[^]*end of the body[^]*⊢ product == m \* i/);
  assert.deepEqual([await file.lens("i <= n"), await file.lens("def multiply")], ["✓ holds · proved", "✓ holds · proved"]);
  assert.deepEqual((await file.ask("definition", "multiply(6")).range.start, file.at("multiply(m"));

  await file.edit("assert(multiply", "assert(∀(0 until 3)(k => k < 3) && missing && multiply");
  await file.reaches({ state: "rejected" });
  assert.deepEqual(file.diagnostics()[0].range.start, file.at("missing"));
});

test("a controller's lenses name what its proofs rest on", async (t) => {
  const file = (await start(t)).open("governor.scan", example("models/governor.scan"));
  assert.match(await file.hover("EXTERN"), /warrant[^]*scan\.md#/);
  assert.equal(await file.hover("contract examples"), "");
  await file.save();
  await file.reaches({ state: "holds" });
  assert.equal(await file.lens("INVARIANT"), "✓ holds · proved · rests on what is assumed");
  assert.deepEqual((await file.ask("definition", "offset);")).range.start, file.at("offset :"));

  await file.edit("size >= 0;\nEND_CONTROLLER", "size >= 1;\nEND_CONTROLLER");
  await file.save();
  await file.reaches({ state: "refuted" });
  assert.match(await file.hover("size >= 1"), /size = 0/);
});

test("SMV: verdicts, a counterexample, and names across modules", async (t) => {
  const text = `MODULE counter(top)
VAR n : 0..3;
ASSIGN init(n) := 0; next(n) := n < top ? n + 1 : 0;
MODULE main
VAR c : counter(2); n : boolean;
INVARSPEC NAME small := c.n < 3
LTLSPEC G c.n < 2
`;
  const file = (await start(t)).open("c.smv", text);
  await file.save();
  await file.reaches({ state: "refuted", holds: 1, refuted: 1 });
  assert.deepEqual([await file.lens("INVARSPEC"), await file.lens("LTLSPEC")], ["✓ holds · proved", "✗ refuted"]);
  assert.match(await file.hover("G c.n"), /2 +c\.n = 2/);
  for (const [use, declaration] of [["n < 3", "n : 0..3"], ["c.n < 3", "c :"], ["counter(2)", "counter(top"], ["top ?", "top)"]]) {
    assert.deepEqual((await file.ask("definition", use)).range.start, file.at(declaration));
  }
  assert.deepEqual(await file.outline(), ["counter", ["n"], "main", ["c", "n", "small"]]);
});

test("TLA+: a verdict goes when a module that it rests on changes", async (t) => {
  const { open, folder, connection } = await start(t);
  const base = "---- MODULE Base ----\nLimit == 3\n====\n";
  writeFileSync(join(folder, "Base.tla"), base);
  const text = "---- MODULE M ----\nEXTENDS Naturals, Base\nVARIABLE n\nInit == n = 0\nNext == n' = (n + 1) % 3\nSmall == n < Limit\n====\n";
  const file = open("M.tla", text);
  await file.save();
  await file.reaches({ state: "empty" });

  writeFileSync(join(folder, "M.cfg"), "INIT Init NEXT Next INVARIANT Small");
  const changes = [{ uri: pathToFileURL(join(folder, "M.cfg")).href, type: 1 }];
  await connection.sendNotification("workspace/didChangeWatchedFiles", { changes });
  await file.reaches({ state: "holds" });
  assert.equal(await file.lens("Small"), "✓ holds · proved");
  assert.deepEqual(await file.outline(), ["n", "Init", "Next", "Small"]);
  assert.equal(fileURLToPath((await file.ask("definition", "Limit")).uri), join(folder, "Base.tla"));

  const other = open("Base.tla", base);
  await other.edit("3", "2");
  await file.reaches({ state: "unverified" });
  await file.save();
  await file.reaches({ state: "unverified", message: `save ${join(folder, "Base.tla")} to verify` });
  writeFileSync(join(folder, "Base.tla"), other.text);
  await other.save();
  await file.reaches({ state: "refuted" });
  assert.match(await file.hover("Small"), /n = 2/);
});

test("TLA+: changes on disk count though the editor reports none", async (t) => {
  const library = mkdtempSync(join(tmpdir(), "certes"));
  t.after(() => rmSync(library, { recursive: true }));
  const { open, folder } = await start(t, { modulePath: [library] });
  const base = (place, limit) => writeFileSync(join(place, "Base.tla"), `---- MODULE Base ----\nLimit == ${limit}\n====\n`);
  const config = (invariant) => writeFileSync(join(folder, "M.cfg"), `INIT Init NEXT Next INVARIANT ${invariant}`);
  config("Small");
  const file = open("M.tla", "---- MODULE M ----\nEXTENDS Naturals, Base\nVARIABLE n\nInit == n = 0\nNext == n' = (n + 1) % 3\nSmall == n < Limit\n====\n");
  await file.reaches({ state: "rejected" });
  base(library, 3);
  await file.reaches({ state: "unverified" });
  await file.save();
  await file.reaches({ state: "holds" });
  for (const [change, state] of [
    [() => config("Init"), "refuted"],
    [() => config("Small"), "holds"],
    [() => base(folder, 2), "refuted"],
    [() => base(folder, 30), "holds"],
  ]) {
    change();
    await file.reaches({ state });
  }
});

test("what holds vacuously is no success", async (t) => {
  const file = (await start(t)).open("v.smv", "MODULE main\nVAR b : boolean;\nINIT FALSE\nINVARSPEC b -> FALSE\n");
  await file.save();
  await file.reaches({ state: "unknown" });
  assert.match(file.diagnostics()[0].message, /nothing was checked/);

  await file.edit("INIT FALSE", "INVAR !b");
  await file.save();
  await file.reaches({ state: "vacuous" });
  assert.equal(await file.lens("INVARSPEC"), "! holds · proved · may be vacuous");
});

test("bad requests get errors, and the server goes on", async (t) => {
  const { open, connection } = await start(t);
  const file = open("deep.heyvl", `proc p() -> () pre ${"(".repeat(100000)}`);
  await assert.rejects(connection.sendRequest("textDocument/rename", {}), { code: -32601 });
  await assert.rejects(connection.sendRequest("textDocument/hover", { position: "here" }), { code: -32602 });
  const position = { line: 99, character: 99 };
  assert.equal(await connection.sendRequest("textDocument/hover", { textDocument: { uri: file.uri }, position }), null);
  await file.save();
  assert.match(JSON.stringify(await file.ask("codeLens")), /^\[\]$/);
  assert.equal(await open("notes.txt", "proc").ask("hover", "proc"), null);
});

test("a loop whose proof fails is offered its invariant as a fix", async (t) => {
  const { open, connection } = await start(t);
  const file = open("clear.sc", example("programs/clear.sc"));
  await file.save();
  await file.reaches({ state: "refuted" });
  const fixes = (piece) => {
    const range = { start: file.at(piece), end: file.at(piece) };
    return connection.sendRequest("textDocument/codeAction", { textDocument: { uri: file.uri }, range, context: { diagnostics: [] } });
  };
  const [fix] = await fixes("while");
  assert.deepEqual(await fixes("import"), []);
  const [edit] = fix.edit.changes[file.uri];
  assert.deepEqual(edit.range.start, file.at("\n    a(i) = 0"));
  await file.edit("\n    a(i) = 0", `${edit.newText}\n    a(i) = 0`);
  assert.deepEqual(await fixes("while"), []);
  await file.save();
  await file.reaches({ state: "holds" });
});
