// Expressions that run inside the page. They are text because this program is compiled without the DOM's types.

const HELPERS = `
  const describe = (element) =>
    "<" + element.localName + (element.id ? "#" + element.id : "") + '> "' +
    (element.textContent.trim() || element.ariaLabel || element.name || "").replace(/\\s+/g, " ").slice(0, 40) + '"';
  const isShown = (element) => {
    const { width, height } = element.getBoundingClientRect();
    return width > 1 && height > 1 && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  };`;

/** WCAG 2 contrast of each visible text against what lies behind it: 4.5:1, or 3:1 for large text. */
export const CONTRAST = `(() => {${HELPERS}
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  // Painting the layers lets the browser itself read any colour syntax and blend transparency.
  const luminance = (layers) => {
    for (const [colour, opacity] of layers) {
      Object.assign(canvas, { fillStyle: colour, globalAlpha: opacity });
      canvas.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const page = getComputedStyle(document.documentElement).colorScheme === "dark" ? "#121212" : "#fff";
  const result = { faint: [], measured: 0, unmeasured: 0 };
  for (const element of document.querySelectorAll("body, body *")) {
    const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    if (!hasText || !isShown(element) || element.closest(":disabled, [aria-disabled=true], svg")) continue;
    const styles = [];
    for (let at = element; at; at = at.parentElement) styles.unshift(getComputedStyle(at));
    const solid = styles.findLastIndex(({ backgroundColor }) => backgroundColor.startsWith("rgb("));
    if (styles.slice(Math.max(0, solid)).some(({ backgroundImage }) => backgroundImage !== "none")) {
      result.unmeasured++;
      continue;
    }
    let opacity = 1;
    const behind = [[page, 1], ...styles.map((style) => [style.backgroundColor, (opacity *= style.opacity)])];
    const { color, fontSize, fontWeight } = styles.at(-1);
    const [dark, light] = [luminance(behind), luminance([...behind, [color, opacity]])].sort((a, b) => a - b);
    const ratio = (light + 0.05) / (dark + 0.05);
    const needed = parseFloat(fontSize) >= (fontWeight >= 700 ? 18.66 : 24) ? 3 : 4.5;
    result.measured++;
    if (ratio < needed) result.faint.push({ element: describe(element), ratio: Math.floor(ratio * 100) / 100, needed });
  }
  return result;
})()`;

export const METRICS = `(() => {
  const [navigation] = performance.getEntriesByType("navigation");
  const resources = performance.getEntriesByType("resource").filter(({ name }) => !name.endsWith("/favicon.ico"));
  return {
    load_ms: Math.round(navigation.loadEventEnd || navigation.duration),
    bytes: [navigation, ...resources].reduce((total, entry) => total + entry.decodedBodySize, 0),
    requests: resources.length + 1,
    dom_nodes: document.querySelectorAll("*").length,
  };
})()`;

/** Notes the controls that should take focus, and gives the number of Tab presses that a full round may need. */
export const WATCH_FOCUS = `(() => {${HELPERS}
  const controls = "a[href], button, input, select, textarea, summary, [onclick], [role=button], [role=link], [role=checkbox], [role=switch]";
  // Arrow keys move within these groups, so Tab rightly skips their members.
  const exempt = ":disabled, [inert], [type=radio], [role=tablist], [role=menu], [role=menubar], [role=toolbar], [role=listbox], [role=grid]";
  const scope = document.querySelector(":modal") ?? document.body;
  const waiting = new Set([...scope.querySelectorAll(controls)].filter((each) => isShown(each) && !each.closest(exempt)));
  const reach = (element) => { for (let at = element; at; at = at.parentElement) waiting.delete(at); };
  reach(document.activeElement);
  addEventListener("focusin", ({ target }) => reach(target), true);
  window[Symbol.for("verdict.unreached")] = () => [...waiting].map(describe);
  // A date field or a player has several stops of its own.
  const several = document.querySelectorAll("input[type*=date], input[type=time], audio, video, iframe").length;
  return document.querySelectorAll(controls + ", [tabindex], [contenteditable]").length + several * 8;
})()`;

export const UNREACHED = `window[Symbol.for("verdict.unreached")]()`;
