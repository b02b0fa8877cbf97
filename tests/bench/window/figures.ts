import { expect } from "vitest";

/** The nearest-rank percentile. */
export function percentile(values: number[], percent: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
  if (value === undefined) throw new Error("Nothing was measured");
  return value;
}

export function print(name: string, figure: string): void {
  process.stdout.write(`  ${name.padEnd(44)} ${figure}\n`);
}

/** Samples of several named things, all in one unit. */
export class Figures {
  private readonly samples = new Map<string, number[]>();

  constructor(private readonly unit: string) {}

  record(name: string, value: number): void {
    this.samples.set(name, [...(this.samples.get(name) ?? []), value]);
  }

  print(): void {
    for (const name of this.samples.keys())
      print(name, `median ${this.median(name).toFixed(1)} ${this.unit}`);
  }

  /** Prints the ratio of two medians. A miss fails the run, but only once every figure is printed. */
  mustBeWithin(target: number, name: string, against: string): void {
    const ratio = this.median(name) / this.median(against);
    const runs = this.samples.get(name)?.length;
    print(name, `ratio ${ratio.toFixed(2)} to "${against}", over ${runs} runs; target ${target}`);
    expect.soft(ratio, `"${name}" against "${against}"`).toBeLessThanOrEqual(target);
  }

  private median(name: string): number {
    return percentile(this.samples.get(name) ?? [], 50);
  }
}
