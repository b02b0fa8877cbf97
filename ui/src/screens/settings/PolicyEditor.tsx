import { useQueryClient } from "@tanstack/react-query";
import { Plus, ShieldAlert, ShieldCheck } from "lucide-react";
import type { ReactElement } from "react";
import type { PolicyFile } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { DraftState } from "../../design/editor/DraftState";
import { FileEditor } from "../../design/editor/FileEditor";
import { type FileDraft, useFileDraft } from "../../design/editor/useFileDraft";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { Section } from "../../design/Section";
import { Unread } from "../../design/Unread";
import { Verbatim } from "../../design/Verbatim";
import { Path } from "../../entities/Path";
import { policyKey, savePolicy, usePolicyFile, useSuggestedChecks } from "../../estate/policy";
import { RefusalError } from "../../estate/refusal";
import { useCommand } from "../../estate/useCommand";
import { useMistake } from "./useMistake";

export function PolicyEditor({ project }: { project: string }): ReactElement {
  const client = useQueryClient();
  const { data: file, error } = usePolicyFile(project);
  const draft = useFileDraft(`policy:${project}`, file);
  const mistake = useMistake(draft.text);
  const save = useCommand(async (text: string) => {
    const saved = await savePolicy(project, text, draft.editedFrom);
    client.setQueryData(policyKey(project), saved);
    draft.saved(text, saved);
  });
  if (!file) return <Unread error={error} />;

  const isInForce = !file.problem && file.text === file.trusted;
  const obstacle =
    (save.isPending && "Saving") ||
    (draft.isBehind && "Choose between your draft and the file first") ||
    (mistake.isCurrent && mistake.error !== null && "Mend the mistake first") ||
    (!draft.isDirty && isInForce && "Nothing has changed");
  function submit(): void {
    if (!obstacle) save.mutate(draft.text);
  }
  const actions = (
    <>
      <DraftState draft={draft}>
        {" "}
        <Badge
          tone={isInForce ? (file.text ? "good" : "neutral") : "attention"}
          icon={isInForce ? ShieldCheck : ShieldAlert}
        >
          {isInForce ? (file.text ? "In force" : "The defaults hold") : "Not in force"}
        </Badge>
      </DraftState>
      <Button
        variant="primary"
        title="Watchbill will run the commands that it names"
        disabledBecause={obstacle}
        onClick={submit}
      >
        Save and trust
      </Button>
    </>
  );
  const unreadable = file.problem && file.text === "" ? new RefusalError(file.problem) : null;
  const refused = save.variables === draft.text ? save.error : null;
  return (
    <>
      <Section title="Policy" about={<Path path={file.path} />} actions={actions}>
        <FileEditor
          label="Policy"
          language="toml"
          example="# Add a suggested check, or see the keys below."
          draft={draft}
          onDisk={file.text}
          wrongLine={mistake.line}
          onSave={submit}
        />
        <Failure error={error ?? mistake.error ?? refused ?? unreadable} />
        {!isInForce && <Untrusted file={file} />}
      </Section>
      <SuggestedChecks project={project} draft={draft} />
    </>
  );
}

function Untrusted({ file: { trusted } }: { file: PolicyFile }): ReactElement {
  return (
    <Notice tone="attention" icon={ShieldAlert}>
      <strong>The file on disk is not the one you trusted, so it has no effect.</strong> Read it before you
      trust it: Watchbill will run the commands that it names.
      {trusted ? (
        <details>
          <summary>The policy that holds until then</summary>
          <pre className="quoted-text">
            <Verbatim text={trusted} />
          </pre>
        </details>
      ) : (
        " Until then the defaults hold."
      )}
    </Notice>
  );
}

function SuggestedChecks({ project, draft }: { project: string; draft: FileDraft }): ReactElement {
  const { data = [], error } = useSuggestedChecks(project);
  const left = data.filter(({ run }) => !draft.text.includes(JSON.stringify(run)));
  if (left.length === 0) return <Failure error={error} />;
  return (
    <Section
      title="Suggested checks"
      about="From the project’s own files. A turn that fails a check has not earned its stop."
    >
      <ul className="panel">
        {left.map(({ name, run, source, toml }) => (
          <li key={run} className="suggestion">
            <code className="spacer">
              <Verbatim text={run} />
            </code>
            <span className="faint">from {source}</span>
            <Button
              icon={Plus}
              aria-label={`Add ${name}`}
              onClick={() => draft.edit([draft.text.trimEnd(), toml].filter(Boolean).join("\n\n"))}
            >
              Add
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
