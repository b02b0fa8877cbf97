import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./design/tokens.css";
import "./design/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { keepFocus, revealFocus } from "./design/focus";
import { followEstate } from "./estate/follow";
import { readOpening } from "./estate/opening";
import { App } from "./shell/App";

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root");

// Text that is laid out before its font has come is laid out twice.
const fonts = ["Inter Variable", "JetBrains Mono Variable"].map((name) =>
  document.fonts.load(`1em "${name}"`),
);
// Listening starts before the first query, so that no change can fall between the two.
const client = await followEstate();
await Promise.allSettled([readOpening(client), ...fonts]);

keepFocus();
revealFocus();
createRoot(root).render(
  <StrictMode>
    <QueryClientProvider client={client}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
