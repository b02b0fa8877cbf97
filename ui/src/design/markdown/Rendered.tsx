import type { Element, ElementContent, Root } from "hast";
import { type ReactElement, type ReactNode, useMemo } from "react";
import render, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Marked } from "../Marked";

/** Parsing can take quadratic time, and nesting takes stack, so text beyond these is shown as it was written. */
const LONGEST = 40_000;
const DEEPEST = 40;

const text = (value: string): ElementContent => ({ type: "text", value });
const element = (tagName: string, ...children: ElementContent[]): Element => ({
  type: "element",
  tagName,
  properties: {},
  children,
});

/** Puts each run of text, raw HTML included, in a `samp`, which Markdown never makes and `COMPONENTS` draws. */
function wrapText(parent: Root | Element, depth = 0): void {
  if (depth > DEEPEST) throw new RangeError("It is nested too deeply");
  parent.children.forEach((child, index) => {
    if (child.type === "element") wrapText(child, depth + 1);
    else if ("value" in child && /[^ \t\n]/.test(child.value)) {
      parent.children[index] = element("samp", text(child.value));
    }
  });
}

function Address({ parts }: { parts: unknown[] }): ReactElement {
  return (
    <span className="markdown-address">
      {" "}
      (<Marked text={parts.filter(Boolean).join(" ")} />)
    </span>
  );
}

/** The window's own headings are its outline, so an agent's are only drawn as headings. */
function Heading({ children }: { children?: ReactNode }): ReactElement {
  return <p className="markdown-heading">{children}</p>;
}

function textOf(node: ElementContent | undefined): string {
  return node?.type === "element" ? node.children.map(textOf).join("") : (node?.value ?? "");
}

const COMPONENTS: Components = {
  samp: ({ node }) => (
    <span className="markdown-text">
      <Marked text={textOf(node)} />
    </span>
  ),
  a: ({ node, href, title, children }) => (
    <>
      {children}
      {(title || textOf(node) !== href) && <Address parts={[href, title]} />}
    </>
  ),
  img: ({ src, alt, title }) => (
    <>
      <Marked text={alt ? `Image: ${alt}` : "Image"} />
      <Address parts={[src, title]} />
    </>
  ),
  input: ({ checked }) => (
    <span role="img" aria-label={checked ? "Done" : "To do"}>
      {checked ? "☑" : "☐"}
    </span>
  ),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
};

const OPTIONS: Options = {
  components: COMPONENTS,
  remarkPlugins: [[remarkGfm, { singleTilde: false }]],
  rehypePlugins: [() => (tree: Root) => wrapText(tree)],
  // An address is only ever shown, so it is left whole.
  urlTransform: (address) => address,
  remarkRehypeOptions: {
    // By default these are dropped unless something refers to them, and a plan could hide words there.
    handlers: {
      definition: (_, { label, url, title }) => element("p", text(`[${label}]: ${url} ${title ?? ""}`)),
      footnoteReference: (_, { label }) => text(`[^${label}]`),
      footnoteDefinition: (state, node) => element("div", text(`[^${node.label}]:`), ...state.all(node)),
    },
  },
};

function parsed(source: string): ReactElement | null {
  try {
    return source.length > LONGEST ? null : render({ ...OPTIONS, children: source });
  } catch {
    return null;
  }
}

export function Rendered({ text: source }: { text: string }): ReactElement {
  const content = useMemo(() => parsed(source), [source]);
  return (
    <div className="markdown">
      {content ?? (
        <p>
          <Marked text={source} />
        </p>
      )}
    </div>
  );
}
