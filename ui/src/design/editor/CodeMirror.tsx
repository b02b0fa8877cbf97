import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { Annotation, Compartment, type Extension } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { type ReactElement, useEffectEvent, useLayoutEffect, useRef } from "react";
import { isPressed, KEYS } from "../keys";

export interface CodeMirrorProps {
  label: string;
  language: "toml" | "prose";
  /** Shown while there is no text. */
  example: string;
  value: string;
  /** The line to mark as wrong, counted from 1. */
  wrongLine?: number;
  onChange: (text: string) => void;
  onSave: () => void;
}

const fromOutside = Annotation.define<true>();
const marks = new Compartment();
const WRONG = Decoration.line({ class: "cm-wrong-line" });

const LANGUAGES: Record<CodeMirrorProps["language"], Extension> = {
  prose: highlightSpecialChars(),
  toml: [
    lineNumbers(),
    // A policy is trusted by how it reads, so nothing in it may be invisible.
    highlightSpecialChars({ addSpecialChars: /\p{Cf}/u }),
    StreamLanguage.define(toml),
    syntaxHighlighting(
      HighlightStyle.define([
        { tag: tags.comment, color: "var(--ink-faint)" },
        { tag: tags.string, color: "var(--good)" },
        { tag: [tags.atom, tags.number], color: "var(--accent)" },
      ]),
    ),
  ],
};

export function CodeMirror({
  label,
  language,
  example,
  value,
  wrongLine,
  onChange,
  onSave,
}: CodeMirrorProps): ReactElement {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);
  const current = useEffectEvent(() => value);
  const save = useEffectEvent(() => {
    onSave();
    return true;
  });

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: host.current ?? undefined,
      doc: current(),
      extensions: [
        LANGUAGES[language],
        history(),
        placeholder(example),
        marks.of([]),
        // Tab is left unbound, so that the keyboard can leave the editor.
        keymap.of([
          { any: (_, event) => isPressed(event, KEYS.screens.save) && save() },
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, "data-show": "editor", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((it) => it.annotation(fromOutside)))
            changed(state.doc.toString());
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [label, language, example]);

  useLayoutEffect(() => {
    const view = editor.current;
    const shown = view?.state.doc.toString() ?? value;
    if (!view || shown === value) return;
    // Only what follows the common start is replaced, so that a cursor above the change stays put.
    let from = 0;
    while (from < shown.length && shown[from] === value[from]) from++;
    const isAddition = shown !== "" && value.startsWith(shown);
    view.dispatch({
      changes: { from, to: shown.length, insert: value.slice(from) },
      annotations: fromOutside.of(true),
      effects: view.hasFocus
        ? []
        : EditorView.scrollIntoView(isAddition ? value.length : from, { y: "nearest" }),
    });
  }, [value]);

  useLayoutEffect(() => {
    const mark = EditorView.decorations.compute(["doc"], ({ doc }) =>
      wrongLine && wrongLine <= doc.lines
        ? Decoration.set(WRONG.range(doc.line(wrongLine).from))
        : Decoration.none,
    );
    editor.current?.dispatch({ effects: marks.reconfigure(mark) });
  }, [wrongLine]);

  return <div ref={host} />;
}
