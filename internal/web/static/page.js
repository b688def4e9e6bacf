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

// A click that was meant for one request must not land on another that has just taken its place.
const settleMs = 800;
let requests = "";
let settling;
function noticeRequests() {
  const now = [...document.querySelectorAll("[data-request]")].map((request) => request.id).join();
  if (now === requests) return;
  requests = now;
  root.classList.add("settling");
  clearTimeout(settling);
  settling = setTimeout(() => root.classList.remove("settling"), settleMs);
}

// A browser allows few connections to one address, so only a tab that is in view holds one.
let source;
function connect() {
  source?.close();
  if (document.hidden) return;
  source = new EventSource(location.href);
  source.onerror = () => (byId("offline").hidden = false);
  source.onmessage = (event) => {
    const fresh = document.createElement("template");
    fresh.innerHTML = JSON.parse(event.data);
    morph(byId("live"), fresh.content.firstElementChild);
    document.title = byId("live").dataset.title;
    byId("offline").hidden = true;
    noticeRequests();
  };
}

let fading;
function tell(message, failed) {
  byId("receipt").textContent = message;
  byId("receipt").className = failed ? "Failed" : "";
  clearTimeout(fading);
  if (!failed) fading = setTimeout(() => (byId("receipt").textContent = ""), 8000);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (root.matches(".settling, .sending")) return;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  root.classList.add("sending");
  try {
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const reply = await fetch(form.action, { method: "POST", body });
    tell(await reply.text(), !reply.ok);
  } catch (error) {
    tell(`No reply came, so check whether this took effect: ${error.message}`, true);
  } finally {
    root.classList.remove("sending");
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

// j and k go on from a field that was left, or they could never get past a request's.
let left;
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") (left = document.activeElement).blur();
  if (event.target.matches("input, textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
  const items = [...document.querySelectorAll("[data-item]")];
  const at = items.indexOf(document.activeElement === document.body ? left : document.activeElement);
  const next = { "/": byId("search"), j: items[at + 1], k: items[Math.max(at - 1, 0)] }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
});

document.addEventListener("visibilitychange", connect);
document.addEventListener("DOMContentLoaded", () => {
  const active = document.querySelector(".node.WaitingHuman, .node.Running, .node.Failed");
  if (active) {
    const graph = active.closest(".graph");
    graph.scrollLeft = active.getBoundingClientRect().right - graph.getBoundingClientRect().right + 240;
  }
  openLinkedStep(location.hash);
  noticeRequests();
  connect();
});
