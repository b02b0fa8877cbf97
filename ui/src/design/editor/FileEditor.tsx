import { GitCompareArrows } from "lucide-react";
import { lazy, type ReactElement, Suspense } from "react";
import { Button } from "../Button";
import { Notice } from "../Notice";
import { Unread } from "../Unread";
import { Verbatim } from "../Verbatim";
import type { CodeMirrorProps } from "./CodeMirror";
import type { FileDraft } from "./useFileDraft";
import "./FileEditor.css";

// The editor is nearly as large as the rest of the window, and most visits never open it.
const CodeMirror = lazy(async () => ({ default: (await import("./CodeMirror")).CodeMirror }));

interface FileEditorProps extends Omit<CodeMirrorProps, "value" | "onChange"> {
  draft: FileDraft;
  onDisk: string;
}

/** A file's editor. When the file changes under a draft it shows both, and the owner chooses. */
export function FileEditor({ draft, onDisk, ...editor }: FileEditorProps): ReactElement {
  return (
    <>
      <div className="file-editor" data-language={editor.language}>
        <Suspense fallback={<Unread error={null} />}>
          <CodeMirror {...editor} value={draft.text} onChange={draft.edit} />
        </Suspense>
      </div>
      {draft.isBehind && (
        <>
          <Notice
            tone="attention"
            icon={GitCompareArrows}
            actions={
              <>
                <Button onClick={draft.discard}>Use the file</Button>
                <Button onClick={draft.keep}>Keep my draft</Button>
              </>
            }
          >
            <strong>The file has changed on disk since you began.</strong>{" "}
            {onDisk ? "It now reads as below." : "It is now empty."} Saving a kept draft replaces it.
          </Notice>
          {onDisk && (
            <pre className="quoted-text">
              <Verbatim text={onDisk} />
            </pre>
          )}
        </>
      )}
    </>
  );
}
