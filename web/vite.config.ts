import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

// The development server has no API, and passes those requests on to a running Moor.
const moor = { target: process.env.MOOR_URL ?? "http://127.0.0.1:8080", secure: false };

export default defineConfig({
  // Addresses are relative to the page's <base>, which the server sets, so one build works under any path.
  base: "./",
  cacheDir: "../bin/vite",
  plugins: [react()],
  resolve: { preserveSymlinks: true },
  server: { host: "127.0.0.1", proxy: { "/api/": moor, "/auth/": moor, "/terminal": { ...moor, ws: true } } },
  build: {
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    license: { fileName: "licenses.md" },
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
  },
});
