// The pieces that pages are made of. Every string goes into the page as a text node.

export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const nameOf = ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name);

export function link(ref, text = nameOf(ref)) {
  const href = "#/object/" + [ref.kind, ref.namespace ?? "", ref.name].map(encodeURIComponent).join("/");
  return Object.assign(el("a", text), { href });
}

export function bytes(count) {
  let size = Number(count ?? 0), unit = 0;
  for (; size >= 1024 && unit < 6; unit++) size /= 1024;
  return unit ? `${size.toFixed(1)} ${" KMGTPE"[unit]}iB` : `${size} B`;
}

export const number = (count) => Number(count ?? 0).toLocaleString();

export function badge(state = {}) {
  if (state.ready) return el("span.badge.good", "Ready");
  return Object.assign(el(`span.badge.${["Failed", "Expired"].includes(state.phase) ? "bad" : "warn"}`, state.reason ?? "Unknown"), { title: state.message ?? "" });
}

// fullness is the share used of a bucket's fullest quota, or -1 if it has none.
export function fullness(usage = {}) {
  const share = (used, limit) => (limit === undefined ? -1 : Number(limit) ? Number(used ?? 0) / Number(limit) : 1);
  return Math.max(share(usage.sizeBytes, usage.maxSizeBytes), share(usage.objects, usage.maxObjects));
}

export function bar(share, alarming) {
  if (share < 0) return el("span.faint", "No quota");
  const fill = el("i");
  fill.style.width = `${Math.min(100, share * 100)}%`;
  return el("span.row", el(`span.bar.${alarming ? "bad" : "good"}`, fill), `${Math.floor(share * 100)}%`);
}

export const rights = (r = {}) => ["read", "write", "owner"].filter((right) => r[right]).join(", ");

export function table(headings, rows, empty = "Nothing here.") {
  if (!rows.length) return el("div.card.faint", empty);
  const cells = (tag, row) => el("tr", row.map((cell) => el(tag, cell)));
  return el("div.sheet", el("table", el("thead", cells("th", headings)), el("tbody", rows.map((row) => cells("td", row)))));
}
