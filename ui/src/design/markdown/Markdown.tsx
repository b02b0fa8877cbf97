import { loadLater } from "../loadLater";
import "./markdown.css";

const { later } = loadLater(() => import("./Rendered"));

/** An agent's Markdown. Nothing in it can be pressed, run or fetched. Its code is loaded when some is first shown. */
export const Markdown = later((rest) => rest.Rendered);
