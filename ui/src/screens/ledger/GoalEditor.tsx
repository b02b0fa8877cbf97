import { useQueryClient } from "@tanstack/react-query";
import { Check } from "lucide-react";
import type { ReactElement } from "react";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { DraftState } from "../../design/editor/DraftState";
import { FileEditor } from "../../design/editor/FileEditor";
import { useFileDraft } from "../../design/editor/useFileDraft";
import { Failure } from "../../design/Failure";
import { KEYS } from "../../design/keys";
import { Column, Section } from "../../design/Section";
import { Unread } from "../../design/Unread";
import { goalKey, saveGoal, useGoal } from "../../estate/ledger";
import { RefusalError } from "../../estate/refusal";
import { useCommand } from "../../estate/useCommand";

export function GoalEditor({ project }: { project: string }): ReactElement {
  const client = useQueryClient();
  const { data: goal, error } = useGoal(project);
  const draft = useFileDraft(`goal:${project}`, goal);
  const save = useCommand(async (text: string) => {
    const saved = await saveGoal(project, text, draft.editedFrom);
    client.setQueryData(goalKey(project), saved);
    draft.saved(text, saved);
  });
  if (!goal) return <Unread error={error} />;

  const obstacle =
    (save.isPending && "Saving") ||
    (!draft.isDirty && "Nothing has changed") ||
    (draft.isBehind && "Choose between your draft and the file first");
  function submit(): void {
    if (!obstacle) save.mutate(draft.text);
  }
  const actions = (
    <>
      <DraftState draft={draft}>{goal.text && !goal.problem && <Badge icon={Check}>Saved</Badge>}</DraftState>
      <Button
        variant="primary"
        title={KEYS.screens.save.chords[0]}
        disabledBecause={obstacle}
        onClick={submit}
      >
        Save goal
      </Button>
    </>
  );
  return (
    <Column>
      <Section
        title="What this project is for"
        about={
          <>
            Every session opens with it. Edits to <code>.watchbill/GOAL.md</code> show up here too.
          </>
        }
        actions={actions}
      >
        <FileEditor
          label="Goal"
          language="prose"
          example="Say what is being built, what done means, and what is out of bounds."
          draft={draft}
          onDisk={goal.text}
          onSave={submit}
        />
        <Failure
          error={error ?? (goal.problem ? new RefusalError(goal.problem) : draft.isDirty ? save.error : null)}
        />
      </Section>
    </Column>
  );
}
