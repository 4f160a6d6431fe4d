export async function runCommandLine(_args: string[]): Promise<number> {
  return 2;
}
