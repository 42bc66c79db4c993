export function slug(title) {
  const words = title.toLowerCase().split(/[^a-z0-9]+/);
  return words.join("-");
}
