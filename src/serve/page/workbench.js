// The workbench's controls. The server makes every figure, word and piece of markup, and keeps no
// state: the case is the page's query string, and a control holds the edit that it makes to it.

const find = document.getElementById("find");
const WATCH_MILLISECONDS = 1500;

let pending = []; // edits that the server has not answered yet
let drawing = null; // aborts the request under way, which stops its work
let searching = null;
let version = null;

const address = (path, ...more) =>
  `${path}?${[location.search.slice(1), ...more].filter(Boolean).join("&")}`;
const pair = (name, value) => new URLSearchParams([[name, value]]).toString();

/** Laying out a long list takes longer than the answer does, so only its changed rows are replaced. */
function showRows(list, rows) {
  if (list.shown?.length !== rows.length) list.innerHTML = rows.join("");
  else {
    rows.forEach((row, i) => {
      if (row !== list.shown[i]) list.children[i].outerHTML = row;
    });
  }
  list.shown = rows;
}

/** Replaces parts of the page by id, and keeps the keyboard's place. */
function show(parts) {
  const focused = document.activeElement;
  const part = focused?.closest("[id]");
  for (const [id, html] of Object.entries(parts)) {
    const element = document.getElementById(id);
    if (Array.isArray(html)) showRows(element, html);
    else if (element.shown !== html) element.innerHTML = element.shown = html;
  }
  if (!focused || focused.isConnected) return;
  const key = focused.dataset.focus;
  const same = key && part.querySelector(`[data-focus="${CSS.escape(key)}"]`);
  (same || part.querySelector("[data-edit]") || find).focus({ preventScroll: true });
}

async function get(path, signal) {
  const response = await fetch(path, { signal });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function complain(error) {
  if (error.name === "AbortError") return;
  const alert = document.getElementById("alert");
  const message = document.createElement("p");
  message.textContent =
    error instanceof TypeError ? "The server does not answer. Is it still running?" : error.message;
  alert.replaceChildren(message);
  alert.shown = version = null;
}

/** Asks for the view, after any edits. Returns whether the server took them. */
async function draw(...edits) {
  pending.push(...edits);
  drawing?.abort();
  searching?.abort();
  const mine = new AbortController();
  drawing = mine;
  document.body.setAttribute("aria-busy", "true");
  try {
    const view = await get(address("view", ...pending, pair("find", find.value)), mine.signal);
    const next = view.case ? `?${view.case}` : "";
    if (pending.length > 0 && next !== location.search) {
      history.pushState(null, "", next || location.pathname);
    }
    ({ version, title: document.title } = view);
    show(view.parts);
    return !view.refused;
  } catch (error) {
    complain(error);
    return false;
  } finally {
    if (drawing === mine) {
      [drawing, pending] = [null, []];
      document.body.removeAttribute("aria-busy");
    }
  }
}

async function search() {
  searching?.abort();
  searching = new AbortController();
  await get(address("tests", pair("find", find.value)), searching.signal).then(show, complain);
}

function lookUp(text) {
  find.value = text;
  return search();
}

const firstControl = () => document.querySelector("#tests :is(button, select, input)");

find.addEventListener("input", search);

document.addEventListener("click", async ({ target }) => {
  const control = target.closest("button[data-edit]");
  const node = target.closest(".ab-node[data-key]");
  if (control) await draw(control.dataset.edit);
  if (node) {
    await lookUp(node.dataset.key);
    firstControl()?.focus();
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("select")) draw(target.value);
});

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.id !== "search") {
    const values = [...form.querySelectorAll("input")].map((input) => input.value);
    await draw(pair(form.dataset.verb, form.dataset.prefix + values.join(",")));
    return;
  }
  await search();
  if (firstControl() && !/[=~]/.test(find.value)) {
    firstControl().focus();
  } else if (find.value && (await draw(pair("enter", find.value)))) {
    await lookUp("");
  }
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = target.matches("input, select");
  if ((key === "/" && !typing) || (key === "Escape" && target.closest("aside"))) {
    event.preventDefault();
    find.focus();
    find.select();
  } else if (key === "ArrowDown" && target === find) {
    event.preventDefault();
    firstControl()?.focus();
  } else if (key.startsWith("Arrow") && !typing && target.closest(".test")) {
    event.preventDefault();
    const row = target.closest(".test");
    const step = {
      ArrowLeft: target.previousElementSibling,
      ArrowRight: target.nextElementSibling,
      ArrowUp: row.previousElementSibling?.querySelector(".states > *") ?? find,
      ArrowDown: row.nextElementSibling?.querySelector(".states > *"),
    };
    step[key]?.focus();
  }
});

window.addEventListener("popstate", () => {
  pending = [];
  draw();
});

// The model's file may change on disk.
setInterval(async () => {
  if (document.hidden || drawing) return;
  const now = await get("version").catch(complain);
  if (now && now.version !== version && !drawing) await draw();
}, WATCH_MILLISECONDS);

await draw();
