/** Names the folder that holds the `node` shim and the bootstrap file. */
export const SHIM_VARIABLE = "VERDICT_NODE_SHIM";

export function requireOption(file: string): string {
  return `--require=${JSON.stringify(file)}`;
}

export function addOption(options: string | undefined, option: string): string {
  return options?.includes(option) ? options : `${option} ${options ?? ""}`.trim();
}

export function removeFolder(searchPath: string | undefined, folder: string): string {
  const folders = searchPath?.split(":") ?? [];
  return folders.filter((each) => each !== folder).join(":");
}
