import { expect, test } from "vitest";
import { changedFiles } from "./files";

test("every changed file is named, with or without lines to show", () => {
  const files = changedFiles(`diff --git a/web/my logo.png b/web/my logo.png
new file mode 100644
index 0000000..1b2c3d4
Binary files /dev/null and b/web/my logo.png differ
diff --git a/old name b/new name
similarity index 100%
rename from old name
rename to new name
diff --git a/a b.txt b/a b.txt
index 1111111..2222222 100644
--- a/a b.txt\t
+++ b/a b.txt\t
@@ -1 +1,2 @@
-one
+diff --git a/x b/x
+new file mode 100644
`);
  expect(files).toMatchObject([
    { path: "web/my logo.png", notes: ["new", "binary"], added: 0 },
    { path: "new name", notes: ["was old name"] },
    { path: "a b.txt", notes: [], added: 2, removed: 1 },
  ]);
});

test("an empty diff has no files", () => {
  expect(changedFiles("")).toEqual([]);
});
