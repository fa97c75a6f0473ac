// Prints, as JSON, the seconds that a page takes to open, sort and filter. bench/page.py runs it.
import type { Page } from "playwright-core";
import { closeBrowser, visit } from "./harness";

/** From a change of address to the frame that shows it. The table's controls do no more than change the address. */
function secondsToShow(page: Page, hash: string): Promise<number> {
  return page.evaluate(async (next) => {
    const start = performance.now();
    history.pushState(null, "", next);
    dispatchEvent(new Event("hashchange"));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return (performance.now() - start) / 1000;
  }, hash);
}

await visit(`${process.argv[2] ?? ""}#/loops`, async (page) => {
  await page.locator("tr[aria-rowindex]").first().waitFor();
  const open_s = (await page.evaluate(() => performance.now())) / 1000;
  const slowest = async (view: string, queries: string[]) => {
    await secondsToShow(page, `#/${view}`);
    const times = [];
    for (const query of queries) times.push(await secondsToShow(page, `#/${view}?${query}`));
    return Math.max(...times);
  };
  const filters = ["q=k", "q=kernel12", "level=single"];
  const figures = {
    open_s,
    sort_s: await slowest("loops", ["sort=-quality.cycles", "sort=function", "sort=location"]),
    filter_s: await slowest("loops", filters),
    tree_sort_s: await slowest("functions", ["sort=-quality.cycles", "sort=name"]),
    tree_filter_s: await slowest("functions", filters),
  };
  console.log(JSON.stringify(figures));
});
await closeBrowser();
