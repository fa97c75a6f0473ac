// Usage: node bundle.js FOLDER. Writes page.js and page.css, which CMake embeds in the executable.
import { readdirSync, readFileSync, writeFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";
import { build } from "esbuild";

const folder = argv[2];
const { outputFiles, metafile } = await build({
  entryPoints: { page: "src/main.tsx" },
  outdir: folder,
  bundle: true,
  minify: true,
  format: "iife",
  target: ["chrome100", "firefox102", "safari16"],
  legalComments: "none",
  metafile: true,
  write: false,
  logLevel: "warning",
});

/** Every page is a copy of the bundled libraries, so it carries their licences. */
function licences() {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const packages = new Set(inputs.map((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0]));
  packages.delete(undefined);
  const namesByText = new Map();
  for (const path of [...packages].sort()) {
    const file = readdirSync(path).find((name) => /^licen[cs]e/i.test(name));
    const text = readFileSync(join(path, file), "utf8").trim().replaceAll("*/", "* /");
    namesByText.set(text, [...(namesByText.get(text) ?? []), path.split("node_modules/").pop()]);
  }
  return [...namesByText].map(([text, names]) => `/* ${names.join(", ")}\n${text}\n*/\n`).join("");
}

mkdirSync(folder, { recursive: true });
for (const { path, text } of outputFiles) {
  // These would end the element that holds the bundle, or keep it from ending.
  if (/<\/script|<\/style|<!--/i.test(text)) throw new Error(`${path} cannot stand inside an HTML file.`);
  writeFileSync(path, path.endsWith(".js") ? text + licences() : text);
}
