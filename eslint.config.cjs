// "make lint" runs ESLint with the packages that tools/typescript pins, which it puts on NODE_PATH.
const js = require("@eslint/js");
const { defineConfig, globalIgnores } = require("eslint/config");
const typescript = require("typescript-eslint");

module.exports = defineConfig(
  // The examples' types are generated, and tests hold programs that are wrong on purpose.
  globalIgnores(["examples/typescript/types/", "**/testdata/", "bin/"]),
  { linterOptions: { reportUnusedDisableDirectives: "error" } },
  js.configs.recommended,
  {
    files: ["**/*.{ts,tsx,mts,cts}"],
    extends: [typescript.configs.strictTypeChecked],
    // This refuses a file that no tsconfig.json covers, so none escapes tsc.
    languageOptions: { parserOptions: { projectService: true } },
  },
  // Its types exist only once "moor init" has run, so a test checks it with tsc.
  { files: ["internal/cli/starter/*.ts"], extends: [typescript.configs.disableTypeChecked] },
  // Only var merges with another declaration of a global.
  { files: ["**/*.d.ts"], rules: { "no-var": "off" } },
);
