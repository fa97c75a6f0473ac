import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config({ ignores: ["dist", "src/generated"] }, js.configs.recommended, {
  files: ["**/*.{ts,tsx}"],
  extends: [typescript.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/no-floating-promises": [
      "error",
      { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: ["test", "describe"] }] },
    ],
    // Names, paths and sources are the user's text, and must never be parsed as markup.
    "no-restricted-syntax": [
      "error",
      {
        selector: ":matches(JSXIdentifier, Identifier)[name=/innerHTML|outerHTML|insertAdjacentHTML/i]",
        message: "Build elements; never markup from text.",
      },
    ],
  },
});
