// Pages of a comparison and of a scaling study.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import type { Comparison } from "../src/generated/compare";
import {
  call,
  cellsUnder,
  checkDashesIn,
  closeBrowser,
  goTo,
  loopglass,
  openTab,
  programs,
  scratch,
  shows,
  tour,
  visit,
  withPart,
} from "./harness";

after(closeBrowser);

test("a comparison says what changed, and shows each column once a run", () => {
  // The file is edited between the runs, so the old text is only in the old experiment.
  const source = readFileSync(join(programs, "comparing/polynomial.c"), "utf8");
  writeFileSync(join(scratch, "edited.c"), source);
  call("gcc", "-O2", "-g", "-fno-tree-vectorize", "edited.c", "-o", "scalar");
  loopglass("record", "-o", "old", "--name", "<b>old", "--", "./scalar", "0.3");
  writeFileSync(join(scratch, "edited.c"), "\n\n" + source.replace(/for \(.*/, "$& /* edited */"));
  call("gcc", "-O3", "-g", "edited.c", "-o", "vector");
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
    const marked = async (pane: string, look: string) =>
      (await tab.getByRole("region", { name: pane }).locator(look).allInnerTexts()).join("\n");
    assert.equal(await tab.getByRole("region", { name: "Source" }).locator(".removed, .added").count(), 2);
    assert.match(await marked("Source", ".added"), /for \(.*edited/);
    assert.doesNotMatch(await marked("Source", ".removed"), /edited/);
    assert.match(await marked("Assembly", ".removed"), /muls[sd]/);
    assert.match(await marked("Assembly", ".added"), /mulp[sd]/);
    await checkDashesIn(tab, ["loops", "code/0", "code/1", "code/2"]);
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
    await checkDashesIn(tab, ["loops", "code/0", "code/1"]);
  });
});

test("an efficiency that noise explains is marked so in every table", () => {
  const changed = withPart<Comparison>("study/report.html", "comparison", ({ program, loops }) => {
    for (const { by_variant } of [program, ...loops])
      Object.assign(by_variant, {
        efficiency_pct: [100, 93],
        scales_ideally: [true, true],
        lost_s: [0, 0.01],
      });
  });
  return visit(changed, async (tab) => {
    for (const view of ["summary", "loops"]) {
      await goTo(tab, `#/${view}`);
      assert.match(await tab.locator("table").first().innerText(), /~93\.0%/);
    }
  });
});

test("a study of a serial program has the terminal's warning", () => {
  call("gcc", "-O2", "-g", join(programs, "tour.c"), "-o", "serial");
  loopglass("scale", "-o", "flat", "--threads", "1,2", "--", "./serial", "0.1");
  return visit("flat/report.html", (tab) => shows(tab, "there is no scaling to show"));
});

test("where all is noise, a comparison says what to do next, in words", () => {
  loopglass("compare", "old", "old", "-o", "same.html");
  return visit("same.html", async (tab) => {
    await shows(tab, /What to do next.*check that it was rebuilt.*--hz/s);
    for (const view of ["loops?columns=all", "code/0"]) {
      await goTo(tab, `#/${view}`);
      await shows(tab, "within noise");
      assert.doesNotMatch(await tab.locator("main").innerText(), /within_noise/);
    }
  });
});

test("a comparison shows CPU time, and warns of a run that was mostly off the CPU", () => {
  loopglass("record", "-o", "asleep", "--", "sleep", "0.3");
  loopglass("compare", "old", "asleep", "-o", "asleep.html");
  return visit("asleep.html", (tab) => shows(tab, /asleep: It was off the CPU.*Elapsed\s*CPU time/s));
});
