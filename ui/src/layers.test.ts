import { parseSync, Visitor } from "vite";
import { expect, test } from "vitest";

/** Each imports only those before it. */
const LAYERS = ["bindings.ts", "design", "estate", "navigation", "entities", "screens", "shell", "main.tsx"];

type Sources = Record<string, string>;

/** What a file imports, and whether for more than its types. */
function importsOf(file: string, text: string): Array<{ from: string; runs: boolean }> {
  const found: ReturnType<typeof importsOf> = [];
  const add = (from: unknown, runs: boolean): unknown => found.push({ from: String(from), runs });
  const { program, errors } = parseSync(file, text);
  expect(errors).toEqual([]);
  new Visitor({
    ImportDeclaration: ({ source, importKind }) => add(source.value, importKind !== "type"),
    ExportAllDeclaration: ({ source, exportKind }) => add(source.value, exportKind !== "type"),
    ExportNamedDeclaration: ({ source, exportKind }) => source && add(source.value, exportKind !== "type"),
    ImportExpression: ({ source }) => add("value" in source ? source.value : "./a computed name", true),
    TSImportType: ({ source }) => add(source.value, false),
  }).visit(program);
  return found;
}

function faults(sources: Sources): string[] {
  const found: string[] = [];
  const rank = (path: string): number => LAYERS.indexOf(path.split("/")[0] ?? "");
  const screen = (path: string): string | undefined => path.match(/^screens\/([^/]+)/)?.[1];
  const seen = new Set<string>();

  function visit(file: string, trail: string[]): void {
    if (trail.includes(file)) found.push(`cycle: ${[...trail.slice(trail.indexOf(file)), file].join(" > ")}`);
    if (seen.has(file)) return;
    seen.add(file);
    if (rank(file) < 0) found.push(`in no layer: ${file}`);
    // A test may stand in for the backend.
    const mayCall = /^estate\/|^bindings\.ts$|\.test\.tsx?$/.test(file);
    for (const { from, runs } of /\.tsx?$/.test(file) ? importsOf(file, sources[file] ?? "") : []) {
      const path = new URL(from, `file:///ui/src/${file}`).pathname.replace("/ui/src/", "");
      const to = ["", ".ts", ".tsx", "/index.ts"].map((end) => path + end).find((it) => it in sources);
      const calls = from.startsWith("@tauri-apps/") || to === "bindings.ts";
      if (calls && runs && !mayCall) found.push(`only estate calls the backend: ${file} > ${from}`);
      // Packages, and data from outside this folder, are in no layer.
      if (!from.startsWith(".") || path.startsWith("/")) continue;
      if (!to) found.push(`not found: ${file} > ${from}`);
      else if (rank(to) > rank(file)) found.push(`back arrow: ${file} > ${to}`);
      else if (screen(file) && screen(to) && screen(file) !== screen(to)) {
        found.push(`a screen imports another: ${file} > ${to}`);
      } else visit(to, [...trail, file]);
    }
  }
  for (const file of Object.keys(sources)) visit(file, []);
  return found;
}

test("the window's code keeps to its layers", () => {
  const all = import.meta.glob<string>("./**/*.*", { query: "?raw", import: "default", eager: true });
  const sources = Object.fromEntries(Object.entries(all).map(([path, text]) => [path.slice(2), text]));
  expect(sources).toHaveProperty(["main.tsx"]);
  expect(faults(sources)).toEqual([]);
});

test.each([
  ["back arrow", "design/a.ts", 'import type { B } from "../screens/b/b"'],
  ["back arrow", "entities/a.ts", 'type B = typeof import("../screens/b/b")'],
  ["a screen imports another", "screens/a/a.ts", 'export * from "../b/b"'],
  ["a screen imports another", "screens/a/a.ts", 'import "../b/b.css"'],
  ["cycle", "screens/b/c.ts", 'const b = () => import("./b")'],
  ["only estate calls the backend", "shell/a.ts", 'import { type Task, commands as c } from "../bindings"'],
  ["only estate calls the backend", "shell/a.ts", 'export { invoke } from "@tauri-apps/api/core"'],
  ["in no layer", "helpers/a.ts", ""],
])("%s: %s with %s", (fault, file, text) => {
  const sound = {
    "bindings.ts": "",
    "screens/b/b.ts": 'import "./c"',
    "screens/b/b.css": "",
    "screens/b/c.ts": "",
  };
  expect(faults({ ...sound, [file]: text })).toEqual([expect.stringContaining(fault)]);
});
