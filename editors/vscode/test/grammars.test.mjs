// Tokenises as VS Code does, with the grammars that the manifest names.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";

import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const require = createRequire(import.meta.url);
const { grammars, languages } = require("../package.json").contributes;
await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => require(`../${grammars.find((each) => each.scopeName === scope).path}`),
});

/** Each token's text and innermost scope, and how deep the grammar is at the end. */
async function tokenise(language, text) {
  const grammar = await registry.loadGrammar(grammars.find((each) => each.language === language).scopeName);
  const tokens = [];
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const found = grammar.tokenizeLine(line, state);
    tokens.push(...found.tokens.map((token) => [line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1)]));
    state = found.ruleStack;
  }
  return { tokens, depth: state.depth };
}

const CASES = {
  heyvl: [
    "/* /* */ while\n*/ @wp coproc walk(ticket: UInt) pre ∞ ⊓ 0.5 { tick flip(1) } // post",
    { while: "comment", "@wp": "entity", coproc: "storage", walk: "entity.name.function", ticket: "source", UInt: "support.type", pre: "keyword", "∞": "constant", "⊓": "keyword.operator", 0.5: "constant.numeric", tick: "keyword", flip: "support.function", post: "comment" },
  ],
  scan: [
    "(* (* *) IF *) controller Pump PERIOD T#10ms; x : udint; iffy := MIN(16#FF, 1) and_then y; ASSUME z 'CASE' END_IF",
    { IF: "comment", controller: "storage", Pump: "entity", "T#10ms": "constant.numeric", udint: "support.type", iffy: "source", MIN: "support.function", "16#FF": "constant", and_then: "keyword.operator", CASE: "string", END_IF: "keyword.control" },
  ],
  st: [
    "(* EXIT *) {attribute 'x'} program P VAR a AT %IX0.1 : BOOL; END_VAR while a DO END_IF",
    { EXIT: "comment", attribute: "meta", program: "keyword", "%IX0.1": "constant", BOOL: "support.type", while: "keyword", END_IF: "keyword.control" },
  ],
  logika: [
    '@pure def half(n: Z) = { Ensures(∀(0 until n)(i => Res >= value)); println("\\" if") }',
    { "@pure": "entity", half: "entity.name.function", Z: "support.type", Ensures: "keyword", "∀": "keyword", Res: "variable", value: "source", if: "string" },
  ],
  lustre: [
    "node main(* let *)(iffy: bool) returns (y: real); let y = 0.5 -> pre y; --%PROPERTY true; -- tel",
    { node: "storage", iffy: "variable", bool: "support.type", 0.5: "constant.numeric", pre: "keyword.operator", "--%PROPERTY": "keyword", tel: "comment" },
  ],
  smv: [
    "MODULE main /-- VAR\n--/ ASSIGN next(in-use) := 0ud8_3; LTLSPEC G TRUE -- esac",
    { main: "entity", VAR: "comment", ASSIGN: "storage", next: "support.function", "in-use": "variable", "0ud8_3": "constant", G: "keyword.operator", TRUE: "constant", esac: "comment" },
  ],
  tlaplus: [
    '---- MODULE Tank ----\n(* (* *) LET *)\nFull(n) == \\A x \\in Nat : x /\\ WF_v(y) \\* THEN\n====',
    { Tank: "entity", LET: "comment", Full: "entity.name.function", "\\in": "keyword.operator", Nat: "support.type", "/\\": "keyword.operator", WF_: "keyword", THEN: "comment" },
  ],
};

for (const { id, extensions, configuration } of languages) {
  test(`${id} is highlighted`, async () => {
    const [text, expected] = CASES[id];
    const { tokens } = await tokenise(id, text);
    for (const [word, scope] of Object.entries(expected)) {
      const token = tokens.find(([found]) => found === word) ?? tokens.find(([found]) => found.includes(word));
      assert.ok(token[1].startsWith(scope), `${word} is ${token[1]}, not ${scope}`);
    }
    assert.ok(require("../package.json").activationEvents.includes(`onLanguage:${id}`));
    assert.ok(require(`../${configuration}`).comments.lineComment);
  });

  test(`no example of ${id} ends inside a comment`, async () => {
    const examples = new URL("../../../examples/", import.meta.url);
    const files = readdirSync(examples, { recursive: true }).filter((file) => extensions.some((end) => file.endsWith(end)));
    assert.ok(files.length > 0);
    for (const file of files) {
      assert.equal((await tokenise(id, readFileSync(new URL(file, examples), "utf8"))).depth, 1, file);
    }
  });
}
