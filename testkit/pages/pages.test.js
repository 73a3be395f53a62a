// Opens the pages that `--html` writes in headless Chromium.
// CERTES names the command, CHROMIUM the browser, and SCREENSHOTS a folder to keep pictures in.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
const certes = resolve(root, process.env.CERTES ?? "target/debug/certes");
const folder = mkdtempSync(join(tmpdir(), "certes-pages-"));
const lift = ["weaken", "--model", "models/lift.smv", "--mtl"];
let browser;

before(async () => {
  for (const part of ["models", "programs", "assurance", "probabilistic"]) {
    cpSync(join(root, "examples", part), join(folder, part), { recursive: true });
  }
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

function run(args) {
  return spawnSync(certes, args, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });
}

/** Writes a page and opens it. Every page must load nothing, raise no error and fit a phone. */
async function open(t, name, status, args) {
  const done = run([...args, "--html", `${name}.html`]);
  assert.equal(done.status, status, done.stdout + done.stderr);
  const page = await browser.newPage({ viewport: { width: 1140, height: 800 }, offline: true });
  const [url, events] = [pathToFileURL(join(folder, `${name}.html`)).href, []];
  page.on("request", (request) => request.url() === url || events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  page.on("dialog", (dialog) => events.push(dialog.message()) && dialog.dismiss());
  page.setDefaultTimeout(10000);
  await page.goto(url);
  for (const colorScheme of process.env.SCREENSHOTS ? ["dark", "light"] : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true });
  }
  t.after(async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    const broken = await page.$$eval("a[href]", (links) => links.map((a) => a.hash).filter((to) => !document.querySelector(to)));
    await page.close();
    assert.deepEqual({ events, broken, width }, { events: [], broken: [], width: 390 });
  });
  return page;
}

const texts = (page, selector) => page.locator(selector).allTextContents();

/** The steps, or the half seconds, that an element of the first diagram covers, read off its ruler. */
function steps(page, selector) {
  return page.$eval(".waves", (waves, wanted) => {
    const ticks = [...waves.querySelectorAll("text.tick")].filter((tick) => /^[\d.]+( s)?$/.test(tick.textContent));
    const value = (label) => Number.parseFloat(label) * (label.endsWith("s") ? 2 : 1);
    const [a, b] = [ticks[0], ticks.at(-1)].map((tick) => [tick.getAttribute("x") - 3, value(tick.textContent)]);
    const step = (x) => Math.round(a[1] + ((x - a[0]) * (b[1] - a[1])) / (b[0] - a[0]));
    const box = waves.querySelector(wanted).getBBox();
    return [step(box.x), step(box.x + box.width)];
  }, selector);
}

function log(name, length, columns) {
  const rows = Array.from({ length }, (_, step) => Object.values(columns).map((value) => value(step)));
  writeFileSync(join(folder, name), [Object.keys(columns), ...rows].map((row) => row.join(",")).join("\n"));
}

test("a weakening marks its windows, its missed deadline and its loop", async (t) => {
  const args = [...lift, "G(call -> F[0,8] served)"];
  const page = await open(t, "weaken", 0, args);
  const { violation, witness } = JSON.parse(run([...args, "--json"]).stdout).weakening;
  assert.match(await page.textContent("#verdict"), /Weakened/);
  assert.deepEqual(await steps(page, ".window.asked"), [violation.step, violation.step + 9]);
  assert.deepEqual(await steps(page, ".window.achieved"), [violation.step, violation.step + 12]);
  assert.deepEqual(await steps(page, ".deadline"), [violation.step + 9, violation.step + 9]);
  assert.deepEqual(await steps(page, "rect.cycle"), [witness.loop_start, witness.states.length]);
  const labels = await texts(page, ".labels .code");
  for (const row of ["floor", "call", "served", "F[0,8] served", "F[0,11] served"]) assert.ok(labels.includes(row), row);
  if (process.env.SCREENSHOTS) await page.locator(".diagram").screenshot({ path: join(process.env.SCREENSHOTS, "timing.png") });
});

test("text is readable in light and in dark", async (t) => {
  const page = await open(t, "colours", 1, ["verify", "programs/weak-invariant.sc"]);
  const papers = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { paper, worst } = await page.evaluate(() => {
      const linear = (part) => (part <= 10 ? part / 3294 : (part / 269 + 0.0521) ** 2.4);
      const light = (colour) => [0.2126, 0.7152, 0.0722].reduce((sum, share, at) => sum + share * linear(+colour.match(/\d+/g)[at]), 0.05);
      const behind = (at) => (getComputedStyle(at).backgroundColor.startsWith("rgba") ? behind(at.parentElement) : getComputedStyle(at).backgroundColor);
      const ratios = [...document.body.querySelectorAll("*")].map((at) => light(getComputedStyle(at).color) / light(behind(at)));
      return { paper: light(behind(document.body)), worst: Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio))) };
    });
    assert.ok(worst >= 4.5, `the contrast in ${colorScheme} is ${worst}`);
    papers.push(paper);
  }
  assert.ok(papers[0] > 0.9 && papers[1] < 0.1);
});

test("a long log opens at its violation", async (t) => {
  const served = (step) => (step % 50 === 3 && step !== 70003) || step === 70020;
  log("long.csv", 100000, { call: (step) => +(step % 50 === 0), served: (step) => +served(step) });
  const page = await open(t, "long", 0, ["weaken", "--trace", "long.csv", "--mtl", "G(call -> F[0,5] served)"]);
  assert.deepEqual(await steps(page, ".window.achieved"), [70000, 70021]);
  const [view, window] = await Promise.all([".waves", ".window.achieved"].map((part) => page.locator(part).boundingBox()));
  assert.ok(view.x <= window.x && window.x + window.width <= view.x + view.width);
  assert.match(await page.textContent("#runs figcaption"), /of 100000/);
});

test("a log shows its times, and what it leaves unknown", async (t) => {
  log("open.csv", 12, { at: (step) => step / 2, call: (step) => +(step === 9), served: (step) => (step === 4 ? "" : 0) });
  const args = ["eval", "--trace", "open.csv", "--time", "at", "--tick", "500ms", "--mtl", "G(call -> F[0,5] served)"];
  const page = await open(t, "open", 3, args);
  assert.match(await page.textContent("#verdict"), /not a pass/);
  assert.deepEqual(await steps(page, ".unknown"), [4, 5]);
  assert.equal(await page.locator(".deadline").count(), 0);
});

test("a window into the past lies before its step", async (t) => {
  log("past.csv", 20, { armed: (step) => +(step === 4), fire: (step) => +(step === 11) });
  const page = await open(t, "past", 0, ["weaken", "--trace", "past.csv", "--mtl", "G(fire -> O[1,3] armed)"]);
  assert.deepEqual(await steps(page, ".window.asked"), [8, 11]);
  assert.deepEqual(await steps(page, ".window.achieved"), [4, 11]);
});

test("a front and a sweep plot every point", async (t) => {
  const rows = { go: (step) => +(step === 0), a: (step) => +[1, 3, 6].includes(step), b: (step) => +(step === 7) };
  log("front.csv", 12, rows);
  const args = ["weaken", "--trace", "front.csv", "--mtl", "G(go -> F[0,1] (a & F[0,1] b))", "--pareto"];
  assert.deepEqual(await texts(await open(t, "front", 0, args), ".plot .label"), ["1, 6", "4, 3", "6, 1"]);

  const sweep = [...lift, "G(call -> F[0,8] served)", "--const", "travel=1..4"];
  const bounds = JSON.parse(run([...sweep, "--json"]).stdout).table.map((row) => (row.margin ?? row).interval[1]);
  const page = await open(t, "sweep", 0, sweep);
  assert.deepEqual(await texts(page, ".plot .label"), bounds.map(String));
  const heights = await page.$$eval(".plot circle", (all) => all.map((point) => point.cy.baseVal.value));
  assert.ok(heights.every((height, at) => at === 0 || height < heights[at - 1]));
});

test("a line of source opens to its sequents", async (t) => {
  const page = await open(t, "verify", 0, ["verify", "programs/multiply.sc"]);
  const line = page.locator(".listing details", { hasText: "on entry" }).first();
  assert.equal(await line.locator(".sequent").first().isVisible(), false);
  await line.locator("summary").click();
  assert.equal(await line.locator(".sequent").first().isVisible(), true);
  assert.ok((await line.locator(".goal").count()) >= 2);
});

test("a model's counterexample is drawn", async (t) => {
  const counter = "VARIABLES n, seen\nInit == n = 0 /\\ seen = {}\nNext == n < 5 /\\ n' = n + 1 /\\ seen' = seen \\cup {n}";
  writeFileSync(join(folder, "C.tla"), `---- MODULE C ----\nEXTENDS Naturals\n${counter}\nSmall == n < 4\n====\n`);
  writeFileSync(join(folder, "C.cfg"), "INIT Init NEXT Next INVARIANT Small\n");
  const page = await open(t, "tla", 1, ["check", "C.tla"]);
  assert.deepEqual(await steps(page, ".failure"), [4, 5]);
  assert.ok((await texts(page, ".labels .code")).includes("action"));
  assert.equal(await page.locator(".listing details.bad[open]").count(), 1);
});

test("a case shows its graph, its gates and its assumptions", async (t) => {
  const page = await open(t, "assure", 0, ["assure", "assurance/case.toml"]);
  assert.deepEqual(await texts(page, "#gates th"), ["G1", "G2", "G3", "G4"]);
  assert.ok((await page.locator("#assumptions li").count()) > 0);
  assert.ok((await page.locator(".edge").count()) > 0);
  const boxes = await page.$$eval(".node", (all) => all.map((node) => node.getBoundingClientRect().toJSON()));
  const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.ok(!boxes.some((a) => boxes.some((b) => meet(a, b))));
});

test("names that contain markup stay text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>&amp;";
  const closing = `</title></script></svg>${markup}`;
  log(`${markup}.csv`, 3, { state: () => closing });
  writeFileSync(join(folder, "markup.req"), `R-1 "${closing}": G[0,1] state != "${closing}"\n`);
  writeFileSync(join(folder, `${markup}.sc`), `val n = Z.random // ${closing}\nassert(n < 0)\n`);
  writeFileSync(join(folder, "M.tla"), `---- MODULE M ----\nVARIABLE x\nInit == x = "${closing}"\nNext == x' = x\nOk == x = ""\n====\n`);
  writeFileSync(join(folder, "M.cfg"), "INIT Init NEXT Next INVARIANT Ok\n");
  writeFileSync(join(folder, "bad.smv"), `MODULE main ${closing}\n`);
  writeFileSync(
    join(folder, "markup.toml"),
    `version = 1\ntitle = "${closing}"\n[[assumption]]\nid = "a"\nstatement = '" ${closing}'\nreason = "${closing}"\n`,
  );
  const cases = [
    [1, ["weaken", "--trace", `${markup}.csv`, "--requirements", "markup.req"]],
    [1, ["verify", `${markup}.sc`]],
    [1, ["check", "M.tla"]],
    [2, ["check", "bad.smv"]],
    [0, ["assure", "markup.toml"]],
  ];
  for (const [number, [status, args]] of cases.entries()) {
    const page = await open(t, `markup-${number}`, status, args);
    assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 1]);
    assert.ok((await page.textContent("main")).includes(closing), args.join(" "));
  }
});

test("a probabilistic bound opens to the expectation that it bounds", async (t) => {
  const page = await open(t, "heyvl", 1, ["verify", "probabilistic/retries.heyvl"]);
  assert.match(await page.textContent(".listing details.bad"), /the expectation of the body[^]*⊢[^]*budget = 1/);
});

test("a controller's run is drawn, and its warrant is in the graph", async (t) => {
  const body = "VAR_INPUT up : BOOL; END_VAR VAR n : INT; END_VAR IF up THEN n := n + 1; END_IF;";
  writeFileSync(join(folder, "count.scan"), `CONTROLLER Count ${body}\nINVARIANT n < 3;\nEND_CONTROLLER\n`);
  const page = await open(t, "scan", 1, ["verify", "count.scan", "models/governor.scan"]);
  assert.deepEqual(await texts(page, ".labels .code"), ["up", "n"]);
  assert.deepEqual(await steps(page, ".failure"), [2, 3]);
  assert.match(await page.textContent(".node.doubtful"), /assumed[^]*abs_sat/);
});
