// Keeps the page live, and sends its forms. The server draws everything, and escapes it.
"use strict";

const root = document.documentElement;
const byId = (id) => document.getElementById(id);
if (localStorage.theme) root.dataset.theme = localStorage.theme;

// morph makes a node look like another, keeping focus, selection, scroll, typed text and open steps.
function morph(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  if (node.isEqualNode(wanted)) return;
  for (const name of node.getAttributeNames()) {
    if (name !== "open" && !wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  const children = [...wanted.childNodes];
  const ids = new Set(children.map((child) => child.id));
  const keyed = new Map();
  for (const old of [...node.children]) {
    if (old.id && ids.has(old.id)) keyed.set(old.id, old);
    else if (old.id) old.remove();
  }
  let at = node.firstChild;
  const dropUnkeyed = () => {
    while (at && !at.id) {
      const next = at.nextSibling;
      at.remove();
      at = next;
    }
  };
  for (const child of children) {
    const old = child.id ? keyed.get(child.id) : at && !at.id && at.nodeName === child.nodeName && at;
    if (old && child.id) dropUnkeyed();
    if (old && old === at) at = at.nextSibling;
    else node.insertBefore(old || child, at);
    if (old) morph(old, child);
  }
  dropUnkeyed();
}

// keepRequests leaves every request where the person last saw it, so that no other can come under its buttons.
// One that is no longer open says what became of it, and new ones go last.
function keepRequests(fresh) {
  const list = fresh.getElementById("requests");
  if (!list || !byId("requests")) return;
  const kept = [...byId("requests").children].map((shown) => {
    const open = fresh.getElementById(shown.id);
    if (open) return open;
    const closed = shown.cloneNode(true);
    const fate = fresh.getElementById(`past-${shown.dataset.request}`)?.dataset.fate;
    const remark = closed.querySelector(".remark");
    remark.textContent = `This request is no longer open${fate ? `: ${fate}` : ""}.`;
    // The update for one's own decision may come before its receipt or after it.
    const own = root.matches(".sending") || shown.id === receiptFor;
    if (!shown.matches(".closed") && !own) tell(`Step ${shown.dataset.request.split("/")[0]}: ${remark.textContent}`);
    closed.classList.add("closed");
    for (const button of closed.querySelectorAll("button")) button.disabled = true;
    closed.querySelector("textarea").readOnly = true;
    closed.querySelector("textarea").removeAttribute("data-item");
    return closed;
  });
  const added = [...list.children].filter((request) => !kept.includes(request));
  list.replaceChildren(...kept, ...added);
}

// Buttons that have just appeared or moved do nothing for a moment.
const settleMs = 800;
let settling;
function settle() {
  root.classList.add("settling");
  clearTimeout(settling);
  settling = setTimeout(() => root.classList.remove("settling"), settleMs);
}

const places = () => [...document.querySelectorAll(".request form")].map((form) => form.getBoundingClientRect().top).join();

function show(html) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  // A task that can no longer be read stays on the page, with whatever was typed, under the reason.
  if (byId("main").dataset.uid && fresh.content.getElementById("trouble")) {
    fresh.content.getElementById("main").replaceWith(byId("main").cloneNode(true));
  }
  keepRequests(fresh.content);
  const before = places();
  morph(byId("live"), fresh.content.firstElementChild);
  if (places() !== before) settle();
  document.title = byId("live").dataset.title;
  for (const key of earlyKeys.splice(0)) press(key);
}

// A browser allows few connections to one address, so only a tab that is in view holds one.
// The server speaks every second, or within the 4 s that it gives the cluster.
const silenceMs = 10000;
let source, silence;
function connect() {
  source?.close();
  clearTimeout(silence);
  if (document.hidden || "still" in document.body.dataset) return;
  const address = new URL(location);
  if (byId("main").dataset.uid) address.searchParams.set("uid", byId("main").dataset.uid);
  const lost = () => (byId("offline").hidden = false);
  silence = setTimeout(lost, silenceMs);
  source = new EventSource(address);
  source.onerror = lost;
  source.onmessage = (event) => {
    clearTimeout(silence);
    silence = setTimeout(lost, silenceMs);
    byId("offline").hidden = true;
    const html = JSON.parse(event.data);
    if (html) show(html);
  };
}

// receiptFor is the id of the request whose receipt is in view, if any.
let fading, receiptFor;
function tell(message, failed, request) {
  receiptFor = request;
  byId("receipt").textContent = message;
  byId("receipt").className = failed ? "Failed" : "";
  clearTimeout(fading);
  if (!failed) fading = setTimeout(() => (byId("receipt").textContent = receiptFor = ""), 8000);
}

async function send(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const slow = setTimeout(() => tell("Sent. Waiting for the cluster…"), 1000);
  const request = form.closest(".request")?.id;
  root.classList.add("sending");
  try {
    const reply = await fetch(form.action, { method: "POST", body });
    tell(await reply.text(), !reply.ok, request);
    const field = form.querySelector("textarea");
    if (reply.ok && field && !request && field.value === body.get(field.name)) field.value = "";
    if (reply.headers.has("Location")) location = reply.headers.get("Location");
  } catch (error) {
    tell(`No reply came, so check whether this took effect: ${error.message}`, true);
  } finally {
    clearTimeout(slow);
    root.classList.remove("sending");
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.id === "find") {
    press("j");
    press("Enter");
  } else if (byId("live").dataset.frozen) {
    tell(byId("live").dataset.frozen, true);
  } else if (!form.matches(".sending form, .settling .request form") && (!form.dataset.confirm || confirm(form.dataset.confirm))) {
    send(form, event.submitter);
  }
});

function openLinkedStep(hash) {
  const step = byId(hash.slice(1));
  if (step?.matches("details")) step.open = true;
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("#theme")) {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = localStorage.theme = dark ? "light" : "dark";
  }
  if (target.id === "receipt") tell("");
  const link = target.closest('a[href^="#"]');
  if (link) openLinkedStep(link.getAttribute("href"));
});

document.addEventListener("input", ({ target }) => {
  if (target.id !== "search") return;
  history.replaceState(null, "", "?" + new URLSearchParams(new FormData(target.form)));
  connect();
});

// Keys that come before the results of a search wait for them.
const earlyKeys = [];
const searching = () => byId("search") && byId("search").value !== byId("tasks").dataset.search;
// j and k go on from a field that was left, or they could never get past a request's.
let left;
function press(key) {
  if (searching()) return earlyKeys.push(key);
  const items = [...document.querySelectorAll("[data-item]")];
  const at = items.indexOf(document.activeElement === document.body ? left : document.activeElement);
  if (key === "Enter") items[at]?.click();
  else items[key === "j" ? at + 1 : Math.max(at - 1, 0)]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape") (left = document.activeElement).blur();
  else if (key === "Enter" && target.id === "question" && !event.shiftKey) target.form.requestSubmit();
  else if (target.matches("input, textarea, select")) return;
  else if (key === "/") byId("search")?.focus();
  else if (key === "a") byId("question")?.focus();
  else if (key === "j" || key === "k" || (key === "Enter" && earlyKeys.length)) press(key);
  else return;
  event.preventDefault();
});

document.addEventListener("visibilitychange", connect);
document.addEventListener("DOMContentLoaded", () => {
  const active = document.querySelector(".node.WaitingHuman, .node.Running, .node.Failed");
  if (active) {
    const graph = active.closest(".graph");
    graph.scrollLeft = active.getBoundingClientRect().right - graph.getBoundingClientRect().right + 240;
  }
  openLinkedStep(location.hash);
  settle();
  connect();
});
