import { loadLater } from "../design/loadLater";

export const { later, useRestSoon } = loadLater(() => import("./rest"));
