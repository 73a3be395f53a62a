import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { transformSync } from "esbuild";

const { code } = transformSync(readFileSync(new URL("../src/status.ts", import.meta.url)), { loader: "ts" });
const { look } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
const holds = { version: 3, state: "holds", message: "2 hold", refuted: 0, vacuous: 0 };

test("success is shown only for the text that it is about", () => {
  assert.deepEqual(look(holds, 3), { text: "$(pass) holds", tooltip: "Certes: 2 hold", alarm: undefined });
  assert.match(look(holds, 4).text, /unverified/);
  assert.match(look(undefined, 1).text, /unverified/);
});

test("a failure shows while the rest is running, and vacuity is flagged", () => {
  assert.equal(look({ ...holds, state: "running", refuted: 1 }, 3).alarm, "error");
  const { text, alarm } = look({ ...holds, state: "vacuous", vacuous: 1 }, 3);
  assert.deepEqual([text, alarm], ["$(warning) vacuous", "warning"]);
});
