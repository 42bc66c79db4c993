export async function run(): Promise<number> {
  throw new Error("This command is not built yet.");
}
