// The main views in a second browser engine. Playwright needs its own build of Firefox, and Puppeteer does not.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, type Browser, type Page } from "puppeteer-core";
import { call, loopglass, onPath, programs, scratch } from "./harness";

const withoutNetwork = {
  "network.dns.disabled": true,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
};

let browser: Browser | undefined;
let tab: Page;
const faults: string[] = [];

before(async () => {
  call("gcc", "-O2", "-g", "-fopenmp", join(programs, "tour.c"), "-o", "tour");
  loopglass("run", "--count", "--call-paths", "-o", "run", "--", "./tour", "0.4");
  browser = await launch({
    browser: "firefox",
    executablePath: onPath("firefox-esr"),
    extraPrefsFirefox: withoutNetwork,
    defaultViewport: { width: 1366, height: 768 },
    timeout: 120_000,
  });
  tab = await browser.newPage();
  tab.on("pageerror", (error) => faults.push(String(error)));
  tab.on("console", (message) => message.type() === "error" && faults.push(message.text()));
});
after(() => browser?.close());

async function shows(text: RegExp): Promise<void> {
  await tab.waitForFunction(
    (pattern) => new RegExp(pattern, "s").test(document.querySelector("main")?.innerText ?? ""),
    {},
    text.source,
  );
  assert.deepEqual(faults, []);
}

async function open(file: string): Promise<void> {
  await tab.goto(pathToFileURL(join(scratch, file)).href);
}

test("Firefox shows every view of a run", async () => {
  await open("run/report.html");
  const views = {
    summary: /Hottest loops.*settle/,
    functions: /Functions and Loops.*settle/,
    calls: /All threads.*settle/,
    roofline: /Loops on the roofline/,
    timeline: /Hottest code.*settle/,
    threads: /Heat map/,
    run: /Compilers and flags/,
    loops: /Loops Index.*settle/,
  };
  for (const [view, text] of Object.entries(views)) {
    await tab.click(`nav a[href="#/${view}"]`);
    await shows(text);
  }
  await tab.type("input[type=search]", "settle");
  await shows(/1 of \d+ loops listed/);
  await tab.click(".data-table td a");
  await shows(/value = damp\(.*div/);
});

test("Firefox narrows the timeline to the bins of a drag", async () => {
  await tab.click('nav a[href="#/timeline"]');
  await shows(/Hottest code/);
  const probes = await tab.$$(".probe");
  await probes[20]?.hover();
  await tab.mouse.down();
  await probes[60]?.hover();
  await tab.mouse.up();
  await shows(/Narrowed to the phase/);
  assert.match(await tab.evaluate(() => location.hash), /phase=20-61/);
});

test("Firefox shows a comparison with its code", async () => {
  loopglass("compare", "run", "run", "-o", "compare.html");
  await open("compare.html");
  await tab.click("main a::-p-text(in settle)");
  await shows(/Source.*Nothing differs.*value = damp\(/);
});
