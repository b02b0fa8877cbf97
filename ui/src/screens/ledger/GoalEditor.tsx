import { useQueryClient } from "@tanstack/react-query";
import { Check, EyeOff } from "lucide-react";
import type { ReactElement } from "react";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { DraftState } from "../../design/editor/DraftState";
import { FileEditor } from "../../design/editor/FileEditor";
import { useFileDraft } from "../../design/editor/useFileDraft";
import { Failure } from "../../design/Failure";
import { KEYS } from "../../design/keys";
import { Notice } from "../../design/Notice";
import { Column, Section } from "../../design/Section";
import { Unread } from "../../design/Unread";
import { Diff } from "../../entities/Diff";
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

  const bytes = new TextEncoder().encode(draft.text).length;
  const excess = bytes > goal.limit && `${(bytes - goal.limit).toLocaleString("en")} too many`;
  const obstacle =
    (save.isPending && "Saving") ||
    (!draft.isDirty && goal.is_confirmed && "Nothing has changed") ||
    (excess && "It is over the limit. Shorten it, or put the detail in a file and name that file") ||
    (draft.isBehind && "Choose between your draft and the file first");
  function submit(): void {
    if (!obstacle) save.mutate(draft.text);
  }
  const actions = (
    <>
      <DraftState draft={draft}>
        {goal.text && !goal.problem && goal.is_confirmed && <Badge icon={Check}>Saved</Badge>}
      </DraftState>
      <Button
        variant="primary"
        title={KEYS.screens.save.chords[0]}
        disabledBecause={obstacle}
        onClick={submit}
      >
        {goal.is_confirmed || draft.isDirty ? "Save goal" : "Confirm goal"}
      </Button>
    </>
  );
  return (
    <Column>
      <Section
        title="What this project is for"
        about={
          <>
            Every session opens with all of it, as your words. Edits to <code>.watchbill/GOAL.md</code> show
            up here too.
          </>
        }
        actions={actions}
      >
        {!goal.is_confirmed && (
          <Notice
            tone="attention"
            icon={EyeOff}
            actions={
              goal.confirmed &&
              !draft.isDirty && <Button onClick={() => draft.edit(goal.confirmed)}>Go back to mine</Button>
            }
          >
            <strong>You have not confirmed what the file says.</strong> A session or a pull may have written
            it.{" "}
            {goal.confirmed
              ? "Sessions follow the last goal that you confirmed."
              : "Sessions see it only as quoted text."}
          </Notice>
        )}
        {goal.change && <Diff path=".watchbill/GOAL.md" diff={goal.change} />}
        <FileEditor
          label="Goal"
          language="prose"
          example="Say what is being built, what done means, and what is out of bounds."
          draft={draft}
          onDisk={goal.text}
          onSave={submit}
        />
        <p className="goal-size" data-over={Boolean(excess)}>
          {bytes.toLocaleString("en")} of {goal.limit.toLocaleString("en")} bytes
          {excess && `: ${excess}. Shorten it, or put the detail in a file and name that file.`}
        </p>
        <Failure
          error={
            error ??
            (goal.problem
              ? new RefusalError(goal.problem)
              : draft.isDirty || !goal.is_confirmed
                ? save.error
                : null)
          }
        />
      </Section>
    </Column>
  );
}
