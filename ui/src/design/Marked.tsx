import { createContext, Fragment, type ReactElement, useContext } from "react";
import { Verbatim } from "./Verbatim";

/** The phrase to mark in every `Marked` below. */
export const Sought = createContext("");

/** An emoji is spelled with invisible characters, which hide nothing there. */
const EMOJI =
  /(\p{Extended_Pictographic}\p{Emoji_Modifier}?\uFE0F?(?:\u200D\p{Extended_Pictographic}\uFE0F?)*)/u;

/** Running text from outside, as text, with the sought phrase marked. */
export function Marked({ text }: { text: string }): ReactElement {
  const phrase = useContext(Sought);
  const parts = phrase
    ? text.split(new RegExp(`(${phrase.replace(/[^\w\s\P{ASCII}]/gu, "\\$&")})`, "i"))
    : [text];
  return (
    <>
      {parts.map((part, index) =>
        index % 2 === 1 ? (
          // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place.
          <mark key={index} className="match">
            <Words text={part} />
          </mark>
        ) : (
          // biome-ignore lint/suspicious/noArrayIndexKey: as above.
          <Words key={index} text={part} />
        ),
      )}
    </>
  );
}

function Words({ text }: { text: string }): ReactElement {
  return (
    <>
      {text.split(EMOJI).map((part, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place.
        <Fragment key={index}>{index % 2 === 1 ? part : <Verbatim text={part} />}</Fragment>
      ))}
    </>
  );
}
