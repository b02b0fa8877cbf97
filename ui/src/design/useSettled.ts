import { useEffect, useState } from "react";

/** The value as it last was for this long without a change. Until then it is `initial`. */
export function useSettled<Value>(value: Value, ms: number, initial: Value = value): Value {
  const [settled, setSettled] = useState(initial);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}
