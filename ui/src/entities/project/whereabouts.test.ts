import { expect, test } from "vitest";
import { whereabouts } from "./whereabouts";

test("projects of one name are told apart by as few folders as it takes", () => {
  const roots = ["/me/work/api", "/me/a/src/api", "/me/b/src/api", "/me/work/shop"];
  const all = roots.map((root) => ({ root, name: root.split("/").at(-1) ?? "" }));
  expect(all.map((project) => whereabouts(project, all))).toEqual(["work", "a/src", "b/src", ""]);
});
