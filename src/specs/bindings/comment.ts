/** The comment that binds the test below it to a criterion, in the syntax of `file`. */
export function bindingComment(id: string, file = ""): string {
  // Only a Feature's subject is a slug in lower case; SpecScore's own tools want its prefix.
  const isFeature = /^(?!wave-\d+#)[a-z\d/-]+#ac:/.test(id);
  return `${file.endsWith(".py") ? "#" : "//"} specscore:verifies ${isFeature ? "feature/" : ""}${id}`;
}
