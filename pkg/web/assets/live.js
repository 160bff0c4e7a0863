// Fetches the page again every few seconds while it is seen, and swaps in what has changed.
const pulse = document.getElementById("pulse");
let shown = document.querySelector("main").innerHTML;

async function refresh() {
  const main = document.querySelector("main");
  if (!("live" in main.dataset) || document.hidden || !getSelection().isCollapsed) return;
  const answer = await fetch(location.href);
  if (!answer.ok) throw new Error(await answer.text());
  const next = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
  pulse.textContent = "live" in next.dataset ? "live" : "";
  pulse.className = pulse.title = "";
  if (next.innerHTML === shown) return;
  shown = next.innerHTML;
  const open = new Set([...main.querySelectorAll("details[open]")].map((d) => d.dataset.name));
  const scrolled = [...main.querySelectorAll(".scroll")].map((s) => s.scrollLeft);
  next.querySelectorAll("details").forEach((d) => (d.open = open.has(d.dataset.name)));
  main.replaceWith(next);
  next.querySelectorAll(".scroll").forEach((s, i) => (s.scrollLeft = scrolled[i] ?? 0));
}

async function again() {
  await refresh().catch((error) => {
    pulse.textContent = "not current";
    pulse.className = "stale";
    pulse.title = error.message;
  });
  setTimeout(again, 5000);
}
setTimeout(again, 5000);
