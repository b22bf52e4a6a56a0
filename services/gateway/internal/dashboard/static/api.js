// Calls to the QueryService, in Connect's JSON protocol.

function post(method, type, body) {
  const headers = { "Content-Type": type };
  if (sessionStorage.token) headers.Authorization = `Bearer ${sessionStorage.token}`;
  return fetch(`pitcrew.v1.QueryService/${method}`, { method: "POST", headers, body });
}

const failure = ({ code, message }) => Object.assign(new Error(message), { code });

export async function call(method, request = {}) {
  const response = await post(method, "application/json", JSON.stringify(request));
  const reply = await response.json();
  if (!response.ok) throw failure(reply);
  return reply;
}

export const mostItems = 10000;

// Returns the items of a field over all pages, up to mostItems.
export async function every(method, field, request = {}) {
  let items = [];
  for (let pageToken = ""; pageToken !== undefined && items.length < mostItems;) {
    const page = await call(method, { ...request, pageSize: 1000, pageToken });
    items = items.concat(page[field] ?? []);
    pageToken = page.nextPageToken;
  }
  return items;
}

// A stream is frames: one byte of flags, four of length, then JSON. Flag 2 marks the last.
export async function* watch(request) {
  const json = new TextEncoder().encode(JSON.stringify(request));
  const frame = new Uint8Array(5 + json.length);
  new DataView(frame.buffer).setUint32(1, json.length);
  frame.set(json, 5);
  const reader = (await post("Watch", "application/connect+json", frame)).body.getReader();
  const decoder = new TextDecoder();
  for (let rest = new Uint8Array(); ;) {
    const { value, done } = await reader.read();
    if (done) return;
    const joined = new Uint8Array(rest.length + value.length);
    joined.set(rest);
    joined.set(value, rest.length);
    for (rest = joined; rest.length >= 5;) {
      const end = 5 + new DataView(rest.buffer, rest.byteOffset).getUint32(1);
      if (rest.length < end) break;
      const message = JSON.parse(decoder.decode(rest.subarray(5, end)));
      if (rest[0] & 2) throw failure(message.error ?? {});
      yield message;
      rest = rest.subarray(end);
    }
  }
}
