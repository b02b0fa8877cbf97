export function shortCommit(hash: string): string {
  return hash.slice(0, 7);
}
