// Real reports from the real executable, opened in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";

/** npm runs its scripts in web/. */
export const programs = resolve("../tests/end_to_end/programs");
export const executable = process.env.LOOPGLASS ?? resolve("../build/bin/loopglass");

export const scratch = mkdtempSync(join(tmpdir(), "loopglass-page-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const environment = {
  ...process.env,
  OMP_NUM_THREADS: "2",
  OMP_WAIT_POLICY: "passive",
  OMPI_ALLOW_RUN_AS_ROOT: "1",
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
  OMPI_MCA_btl: "self,vader",
  SECRET_TOKEN: "hunter2",
};

/** Runs a command in the scratch folder, and returns its output. */
export function call(program: string, ...words: string[]): string {
  return execFileSync(program, words, {
    cwd: scratch,
    env: environment,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1e8,
  });
}

export function loopglass(...words: string[]): string {
  return call(executable, ...words);
}

function unpack(packed: string): string {
  return gunzipSync(Buffer.from(packed, "base64")).toString();
}

/** A page's text with its parts unpacked: all that its reader could find out. */
export function everythingIn(file: string): string {
  return readFileSync(join(scratch, file), "utf8").replace(/(?<=id="part-[\w-]+">)[^<]+/g, unpack);
}

/** Writes a copy of a page with one part changed, for figures that no run gives on every machine. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- The caller declares the shape.
export function withPart<Data>(file: string, part: string, change: (data: Data) => void): string {
  const repack = (packed: string) => {
    const data = JSON.parse(unpack(packed)) as Data;
    change(data);
    return gzipSync(JSON.stringify(data)).toString("base64");
  };
  const text = readFileSync(join(scratch, file), "utf8");
  writeFileSync(
    join(scratch, "changed.html"),
    text.replace(new RegExp(`(?<=id="part-${part}">)[^<]+`), repack),
  );
  return "changed.html";
}

export function onPath(program: string): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return (
    folders.map((folder) => join(folder, program)).find(existsSync) ??
    assert.fail(`These tests need ${program} on the PATH.`)
  );
}

let browser: Promise<Browser> | undefined;

function launch(): Promise<Browser> {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
  return chromium.launch({ executablePath: onPath("chromium"), args });
}

export async function closeBrowser(): Promise<void> {
  await (await browser)?.close();
}

/** Opens a page of the scratch folder. Any console error, exception or request fails the visit. */
export async function visit(
  address: string,
  steps: (page: Page) => Promise<void>,
  options: BrowserContextOptions = {},
): Promise<void> {
  const [file = "", hash] = address.split("#");
  const url = pathToFileURL(resolve(scratch, file)).href;
  const page = await (
    await (browser ??= launch())
  ).newPage({ viewport: { width: 1366, height: 768 }, ...options });
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on(
    "console",
    (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()),
  );
  page.on("request", (request) => request.url() !== url && faults.push(`A request for ${request.url()}`));
  try {
    await page.goto(hash ? `${url}#${hash}` : url);
    await steps(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Waits until the view holds the text. */
export async function shows(page: Page, text: string | RegExp): Promise<void> {
  await page.locator("main").filter({ hasText: text }).waitFor();
}

export async function openTab(page: Page, name: string): Promise<void> {
  const tab = page.getByRole("navigation").getByRole("link", { name, exact: true });
  await tab.click();
  await tab.and(page.locator("[aria-current=page]")).waitFor();
}

/** Goes to another address of the same page, and waits until it is drawn. */
export async function goTo(page: Page, address: string): Promise<void> {
  await page.evaluate(async (hash) => {
    history.pushState(null, "", hash);
    dispatchEvent(new Event("hashchange"));
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  }, address);
}

/** Fails if a dash of the view has no reason, or the keyboard cannot reach it. Returns how many there are. */
export async function checkDashes(page: Page): Promise<number> {
  const dashes = await page.locator("main").evaluate((main) =>
    [...main.querySelectorAll<HTMLElement>("span, td, dd")]
      .filter((element) => element.children.length === 0 && element.textContent.trim() === "–")
      .map((dash) => {
        const cell = dash.closest("td");
        const heading = cell?.closest("table")?.rows[0]?.cells[cell.cellIndex];
        return {
          under: heading?.textContent,
          isExplained: Boolean(dash.dataset.help) && dash.tabIndex === 0,
        };
      }),
  );
  assert.deepEqual(
    [...new Set(dashes.filter(({ isExplained }) => !isExplained).map(({ under }) => under))],
    [],
    page.url(),
  );
  return dashes.length;
}

/** Checks the dashes of these views, which must have some, with every column that they offer. */
export async function checkDashesIn(page: Page, views: readonly string[]): Promise<void> {
  let dashes = 0;
  for (const view of views) {
    await goTo(page, `#/${view}${view.includes("?") ? "&" : "?"}columns=all&fold=open`);
    dashes += await checkDashes(page);
  }
  assert(dashes > 0);
}

/** Visits every tab, and returns the text of each. */
export async function tour(page: Page): Promise<Record<string, string>> {
  const texts: Record<string, string> = {};
  for (const name of await page.getByRole("navigation").getByRole("link").allInnerTexts()) {
    await openTab(page, name);
    const text = await page.locator("main").innerText();
    assert.doesNotMatch(text, /\b(NaN|undefined|null|Infinity)\b|\[object /);
    await checkDashes(page);
    texts[name] = text;
  }
  return texts;
}

/** The cells under a heading of the large table, as far as they are drawn. */
export async function cellsUnder(page: Page, title: string): Promise<string[]> {
  const index = (await page.locator(".data-table th").allInnerTexts()).indexOf(title);
  assert(index >= 0, `No column is headed "${title}".`);
  const cells = await page.locator(`.data-table td:nth-child(${index + 1})`).allInnerTexts();
  return cells.map((text) => text.trim());
}
