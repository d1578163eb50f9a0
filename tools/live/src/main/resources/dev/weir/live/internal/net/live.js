// Whatever comes from the server reaches the page through textContent alone.
const MAX_SHOWN = 1000;
const HINTS = { date: "2026-03-04", timestamp: "2026-03-04T12:30:00Z", int: "7", decimal: "12.5" };
const $ = (id) => document.getElementById(id);

let queries = [];
let socket;
let ids = 0;
// The subscription: its id, query and params, whether it is ready, and where it could resume.
let watched;
// By key: the cells of a row, and its element while it is shown.
const rows = new Map();
const columns = new Set();
let drawing = false;

function element(tag, text = "") {
  return Object.assign(document.createElement(tag), { textContent: text });
}

async function login() {
  const token = $("token").value.trim();
  const response = await fetch("queries", { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  const body = await response.json();
  $("login").hidden = response.status !== 401;
  $("error").textContent = response.ok || !token ? "" : body.error;
  if (response.ok) {
    queries = body.queries;
    $("query").replaceChildren(...queries.map((query) => element("option", query.name)));
    $("form").hidden = queries.length === 0;
    showParams();
    connect(token);
  }
}

function showParams() {
  const params = Object.entries(queries[$("query").selectedIndex]?.params ?? {});
  $("params").replaceChildren(
    ...params.map(([name, type]) => {
      const list = type.endsWith("[]");
      const input = element(list ? "textarea" : "input");
      Object.assign(input, { name, placeholder: list ? "one on each line" : (HINTS[type] ?? "") });
      const label = element("label", `${name} (${type})`);
      label.append(input);
      return label;
    }),
  );
}

function connect(token) {
  const url = new URL("live", location.href.replace(/^http/, "ws"));
  socket = new WebSocket(url, token ? ["weir", `bearer.${token}`] : ["weir"]);
  socket.onopen = () => watched && subscribe(watched.resume);
  socket.onmessage = (event) => receive(JSON.parse(event.data, exact));
  socket.onclose = () => {
    if (watched) watched.ready = false;
    redraw();
    setTimeout(connect, 500 + 1000 * Math.random(), token);
  };
}

// Keeps a number's spelling where a double would change it, as with 1.10 or 9007199254740993.
function exact(key, value, context) {
  const changed = typeof value === "number" && context && String(value) !== context.source;
  return changed ? context.source : value;
}

function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function subscribe(resume) {
  send({ type: "subscribe", id: watched.id, query: watched.query, params: watched.params, resume });
}

function watch() {
  const query = queries[$("query").selectedIndex].name;
  if (watched?.query !== query) {
    if (watched) send({ type: "unsubscribe", id: watched.id });
    watched = { id: String(++ids), query };
    clear();
  }
  const value = (input) => (input.type === "textarea" ? input.value.split("\n").filter(Boolean) : input.value);
  const inputs = [...$("params").querySelectorAll("input, textarea")];
  watched.params = Object.fromEntries(inputs.map((input) => [input.name, value(input)]));
  $("error").textContent = "";
  subscribe();
}

function receive(message) {
  if (!watched || (message.id ?? watched.id) !== watched.id) return;
  if (message.type === "reset" || message.type === "diff" || message.code === "failed") {
    Object.assign(watched, { ready: false, resume: undefined });
    if (message.type !== "diff") clear();
  }
  if (message.type === "rows") message.rows.forEach((each) => put(each, false));
  if (message.type === "add" || message.type === "change") put(message, true);
  if (message.type === "remove") {
    rows.get(JSON.stringify(message.key)).element?.remove();
    rows.delete(JSON.stringify(message.key));
  }
  if (message.type === "error") $("error").textContent = message.message;
  if (message.type === "ready") Object.assign(watched, { ready: true, resume: { stream: message.stream } });
  if (watched.resume && "seq" in message && (watched.ready || "id" in message)) watched.resume.seq = message.seq;
  redraw();
}

function clear() {
  rows.clear();
  columns.clear();
  $("rows").replaceChildren();
}

// A joined row, or any other object, is spread over columns of its own.
function put({ key, row }, flash) {
  const cells = new Map();
  for (const [name, value] of Object.entries(row)) {
    const nested = value?.constructor === Object ? Object.entries(value) : [];
    nested.forEach(([part, inner]) => cells.set(`${name}.${part}`, inner));
    if (nested.length === 0 && value !== null) cells.set(name, value);
  }
  const id = JSON.stringify(key);
  rows.set(id, { cells, flash, stale: true, element: rows.get(id)?.element });
}

function redraw() {
  if (!drawing) setTimeout(draw, 30);
  drawing = true;
}

function draw() {
  drawing = false;
  const shown = [];
  for (const row of rows.values()) {
    if (shown.push(row) === MAX_SHOWN) break;
  }
  const known = columns.size;
  shown.forEach((row) => row.cells.forEach((value, name) => columns.add(name)));
  $("columns").replaceChildren(...[...columns].map((name) => element("th", name)));
  for (const row of shown.filter((each) => each.stale || columns.size > known)) {
    const line = Object.assign(element("tr"), { className: row.flash ? "changed" : "" });
    for (const name of columns) {
      const value = row.cells.get(name) ?? "";
      line.append(element("td", typeof value === "object" ? JSON.stringify(value) : String(value)));
    }
    if (row.element) row.element.replaceWith(line);
    else $("rows").append(line);
    Object.assign(row, { element: line, stale: false, flash: false });
  }
  const state = socket.readyState !== WebSocket.OPEN ? "Connecting again" : watched?.ready ? "Live" : "Waiting";
  const rest = rows.size > shown.length ? `, of which ${shown.length} are shown` : "";
  $("status").textContent = `${state}: ${rows.size} ${rows.size === 1 ? "row" : "rows"}${rest}`;
}

function attempt(action) {
  return async (event) => {
    event?.preventDefault();
    try {
      await action();
    } catch (failure) {
      $("error").textContent = failure.message;
    }
  };
}

$("login").onsubmit = attempt(login);
$("form").onsubmit = attempt(watch);
$("query").onchange = showParams;
attempt(login)();
