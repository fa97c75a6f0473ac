// Pages of a comparison and of a scaling study.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { call, cellsUnder, closeBrowser, loopglass, openTab, programs, shows, tour, visit } from "./harness";

after(closeBrowser);

test("a comparison says what changed, and shows each column once a run", () => {
  const source = join(programs, "comparing/polynomial.c");
  call("gcc", "-O2", "-g", "-fno-tree-vectorize", source, "-o", "scalar");
  call("gcc", "-O3", "-g", source, "-o", "vector");
  loopglass("record", "-o", "old", "--name", "<b>old", "--", "./scalar", "0.3");
  loopglass("record", "-o", "new", "--", "./vector", "0.1");
  loopglass("compare", "old", "new", "-o", "compare.html");
  return visit("compare.html", async (tab) => {
    const texts = await tour(tab);
    assert.match(texts.Summary ?? "", /new against <b>old.*in evaluate.*now vectorized/s);
    await openTab(tab, "Side by side");
    await tab.getByRole("combobox", { name: "Kind" }).selectOption("loop");
    await tab.getByText("off the CPU").waitFor({ state: "detached" });
    const [before] = await cellsUnder(tab, "Time: <b>old");
    const [now] = await cellsUnder(tab, "Time: new");
    assert(parseFloat(before ?? "") > parseFloat(now ?? ""));
    await tab.getByRole("link", { name: /in evaluate/ }).click();
    await shows(tab, /In each run.*Vectorization ratio/s);
  });
});

test("a scaling study plots the program and its loops against the ideal", () => {
  call("gcc", "-O2", "-g", "-fopenmp", `-I${programs}`, join(programs, "comparing/amdahl.c"), "-o", "amdahl");
  loopglass("scale", "-o", "study", "--threads", "1,2", "--", "./amdahl");
  return visit("study/report.html", async (tab) => {
    const texts = await tour(tab);
    assert.match(texts.Summary ?? "", /What limits strong scaling.*in alone.*serial/s);
    await openTab(tab, "Summary");
    const plot = tab.getByRole("region", { name: "Efficiency" });
    assert.match(await plot.innerText(), /ideal.*in alone.*in shared.*whole program/s);
    assert((await plot.locator("circle").count()) >= 6);
  });
});
