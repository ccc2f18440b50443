// Shows a chart's values under the pointer, or under the arrow keys, and lets the keyboard scroll wide tables.
// Everything else works without a script.
"use strict";

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children); // Strings become text, never markup.
  return node;
}

function tipRow([key, label, value]) {
  return element("p", "", element("i", "key " + key), element("span", "", label), element("b", "", value));
}

for (const plot of document.querySelectorAll("[data-tips]")) {
  const tips = JSON.parse(plot.dataset.tips);
  if (!tips) continue;
  const cursor = element("div", "cursor");
  const box = element("div", "tip");
  box.setAttribute("role", "status");
  let shown = tips.length - 1;

  const show = (index) => {
    shown = Math.max(0, Math.min(tips.length - 1, index));
    const tip = tips[shown];
    box.replaceChildren(
      element("b", "", tip.title),
      ...tip.rows.map(tipRow),
    );
    if (!box.isConnected) plot.append(cursor, box);
    const x = tip.x * plot.clientWidth;
    const left = tip.x > 0.5 ? x - box.offsetWidth - 12 : x + 12;
    cursor.style.left = x + "px";
    box.style.left = Math.max(-36, Math.min(plot.clientWidth - box.offsetWidth, left)) + "px";
  };
  const hide = () => {
    cursor.remove();
    box.remove();
  };
  const point = (event) => {
    const x = (event.clientX - plot.getBoundingClientRect().left) / plot.clientWidth;
    show(tips.reduce((best, tip, i) => (Math.abs(tip.x - x) < Math.abs(tips[best].x - x) ? i : best), 0));
  };

  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
  plot.addEventListener("focus", () => show(shown));
  plot.addEventListener("blur", hide);
  plot.addEventListener("keydown", (event) => {
    const next = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 0, End: tips.length - 1 }[event.key];
    if (event.key === "Escape") hide();
    if (next === undefined) return;
    event.preventDefault();
    show(next);
  });
}

// Not every browser lets Tab stop at something that only scrolls.
const scrollers = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth || target.scrollHeight > target.clientHeight) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});
document.querySelectorAll(".scroll, pre, .file, .note ul").forEach((node) => scrollers.observe(node));
