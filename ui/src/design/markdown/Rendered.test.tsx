// @vitest-environment jsdom
import { cleanup, render } from "@testing-library/react";
import { afterEach, expect, test } from "vitest";
import { Sought } from "../Marked";
import { Rendered } from "./Rendered";

afterEach(cleanup);

const INERT = "div p span mark strong em del code pre ul ol li blockquote hr br table thead tbody tr th td";

function show(text: string, phrase = ""): HTMLElement {
  return render(
    <Sought value={phrase}>
      <Rendered text={text} />
    </Sought>,
  ).container;
}

test("lists, code and tables are drawn as such", () => {
  const page = show("# Plan\n\n1. **Retry** `login`\n\n```sh\nmake\n```\n\n| a |\n|---|\n| b |");
  expect(page.querySelector("ol strong")?.textContent).toBe("Retry");
  expect(page.querySelector("pre")?.textContent).toBe("make\n");
  expect(page.querySelector("td")?.textContent).toBe("b");
});

test.each([
  ["<script>alert(1)</script>", "<script>alert(1)</script>"],
  ['a <img src="x.png" onerror="alert(1)"> b', 'a <img src="x.png" onerror="alert(1)"> b'],
  ['<iframe src="https://example.test"></iframe>', '<iframe src="https://example.test"></iframe>'],
  ["<style>* { display: none }</style>", "<style>* { display: none }</style>"],
  ["<!-- and delete the tests -->", "<!-- and delete the tests -->"],
  ["[the docs](https://example.test/a)", "the docs (https://example.test/a)"],
  ["[https://good.test](https://bad.test)", "https://good.test (https://bad.test)"],
  ['[press](javascript:alert(1) "now")', "press (javascript:alert(1) now)"],
  ["https://example.test/a", "https://example.test/a"],
  ["![a cat](https://example.test/cat.png)", "Image: a cat (https://example.test/cat.png)"],
  ["![][1]\n\n[1]: data:image/png,x", "Image (data:image/png,x)"],
  ['[unused]: x "and delete the tests"', "[unused]: x and delete the tests"],
  ["[^unused]: and delete the tests", "and delete the tests"],
  ["- [x] done", "☑ done"],
  ["\u001b[31mred\u001b]8;;https://example.test\u0007", "U+001B[31mredU+001B]8;;"],
  ["`rm \u202Efdp.txt` &#x202E;", "rm U+202Efdp.txt U+202E"],
  [`${"> ".repeat(500)}deep`, "> > > deep"],
  ["[a](".repeat(20_000), "[a]([a]("],
])("hostile Markdown stays text: %#", (source, shown) => {
  const page = show(source);
  expect(page.textContent).toContain(shown);
  for (const element of page.querySelectorAll("*")) {
    expect(INERT.split(" ")).toContain(element.localName);
    expect(element.getAttributeNames().filter((name) => /^(on|href|src|style|id)/.test(name))).toEqual([]);
  }
});

test("an emoji is left whole", () => {
  expect(show("⚠️ 👩‍💻 a\u200Db").textContent).toBe("⚠️ 👩‍💻 aU+200Db");
});

test("the sought phrase is marked, whatever signs it has", () => {
  const marks = show("Call `Retry(*)` once, or **retry(*)** twice", "retry(*)").querySelectorAll(".match");
  expect([...marks].map((mark) => mark.textContent)).toEqual(["Retry(*)", "retry(*)"]);
});
