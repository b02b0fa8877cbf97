import { useEffect, useState } from "react";
import { checkPolicy } from "../../estate/policy";

const PAUSE_MS = 250;

interface Mistake {
  error: Error | null;
  line: number | undefined;
  /** False while the verdict is on an earlier text. */
  isCurrent: boolean;
}

/** What the backend finds wrong with a policy, asked at each pause in the typing. */
export function useMistake(text: string): Mistake {
  const [verdict, setVerdict] = useState<{ text: string; error: Error | null }>();
  useEffect(() => {
    let isWanted = true;
    const timer = setTimeout(async () => {
      const error = await checkPolicy(text).catch((refusal: Error) => refusal);
      if (isWanted) setVerdict({ text, error });
    }, PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [text]);
  const error = verdict?.error ?? null;
  const line = Number(error?.message.match(/, line (\d+),/)?.[1]) || undefined;
  return { error, line, isCurrent: verdict?.text === text };
}
