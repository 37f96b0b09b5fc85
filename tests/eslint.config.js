import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  // Functions that are handed to the page run in the browser.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["crates/**"], languageOptions: { globals: globals.browser } },
  { files: ["static/sw.js"], languageOptions: { globals: globals.serviceworker } },
];
