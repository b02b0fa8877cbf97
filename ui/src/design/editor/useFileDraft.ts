import { useEffect, useState } from "react";

export interface EditedFile {
  text: string;
  digest: string;
}

interface Draft {
  text: string;
  /** The digest of the file that the draft began from. */
  from: string;
}

export interface FileDraft {
  /** The draft, or else the file. */
  text: string;
  editedFrom: string;
  isDirty: boolean;
  /** The file has changed under the draft. */
  isBehind: boolean;
  edit: (text: string) => void;
  discard: () => void;
  /** Takes the draft as an edit of the file as it is now. */
  keep: () => void;
  /** Ends the draft, unless more was typed while `sent` was being saved. */
  saved: (sent: string, file: EditedFile) => void;
}

/** Edits to a file that others may change too, kept across restarts. `name` must not change while mounted. */
export function useFileDraft(name: string, file: EditedFile | undefined): FileDraft {
  const key = `file-draft:${name}`;
  const [draft, setDraft] = useState(() => stored(key));
  // A draft that says what the file says is no draft, and must not hold back the file's next change.
  if (draft && draft.text === file?.text) setDraft(null);

  useEffect(() => {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
  }, [key, draft]);

  const digest = file?.digest ?? "";
  return {
    text: draft?.text ?? file?.text ?? "",
    editedFrom: draft?.from ?? digest,
    isDirty: draft !== null,
    isBehind: draft !== null && draft.from !== digest,
    edit: (text) => setDraft((old) => ({ text, from: old?.from ?? digest })),
    discard: () => setDraft(null),
    keep: () => setDraft((old) => old && { ...old, from: digest }),
    saved: (sent, now) => setDraft((old) => (old && old.text !== sent ? { ...old, from: now.digest } : null)),
  };
}

function stored(key: string): Draft | null {
  try {
    const { text, from } = JSON.parse(localStorage.getItem(key) ?? "{}");
    return typeof text === "string" && typeof from === "string" ? { text, from } : null;
  } catch {
    return null;
  }
}
