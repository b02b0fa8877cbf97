import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    // The content security policy refuses fonts given as data: URLs.
    assetsInlineLimit: 0,
    // Screens share classes, so every style is there from the start, whichever code has loaded.
    cssCodeSplit: false,
    // That warning is about downloads, and the bundle is read from disk.
    chunkSizeWarningLimit: 1024,
    // Libraries carry directives for React servers and compilers, which mean nothing here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
