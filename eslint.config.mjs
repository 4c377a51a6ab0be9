import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".tools/", "bin/", "dist/", "**/.vscode-test/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: ["daemon/**"], languageOptions: { globals: globals.node } },
  { files: ["daemon/**"], languageOptions: { globals: globals.browser } },
];
