interface Run {
  /** Where the run starts in the original text. */
  offset: number;
  /** The text itself or, for an invisible character, its code point. */
  text: string;
  invisible: boolean;
}

// Controls, format characters (bidi, zero-width, tags), odd spaces and separators, whatever else Unicode says to draw
// as nothing, and the blank Braille cell. A plain space, tab or newline shows as itself.
const INVISIBLE = /(?![ \t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Splits text into what can be seen and what can't, so that a command never looks like a different one. */
export function revealInvisible(text: string): Run[] {
  const runs: Run[] = [];
  let offset = 0;
  for (const { 0: character, index } of text.matchAll(INVISIBLE)) {
    if (index > offset) runs.push({ offset, text: text.slice(offset, index), invisible: false });
    runs.push({ offset: index, text: codePoint(character), invisible: true });
    offset = index + character.length;
  }
  if (offset < text.length) runs.push({ offset, text: text.slice(offset), invisible: false });
  return runs;
}

function codePoint(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return `U+${hex.toUpperCase().padStart(4, "0")}`;
}
