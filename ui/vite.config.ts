import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  build: {
    // The content security policy refuses fonts given as data: URLs.
    assetsInlineLimit: 0,
    // The bundle is read from disk, so splitting it would save nothing.
    chunkSizeWarningLimit: 1024,
    // Libraries carry directives for React servers and compilers, which mean nothing here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
