const video = document.querySelector("video");
const lanes = document.getElementById("lanes");
const rows = [...document.querySelectorAll("tr[data-t]")];
const [start, end] = ["aria-valuemin", "aria-valuemax"].map((name) => Number(lanes.getAttribute(name)));
const timeOf = (row) => Number(row.dataset.t);
const now = () => start + video.currentTime;
const SLACK_S = 0.01;

function eventsAt(t) {
  const here = rows.filter((row) => Math.abs(timeOf(row) - t) < SLACK_S);
  return [`${t.toFixed(1)} seconds`, ...here.map((row) => `${row.cells[1].textContent}: ${row.cells[2].textContent}`)].join(". ");
}

// A screen reader hears of a seek, but not of playing, which it would talk over.
function seek(wanted) {
  const t = Math.min(Math.max(wanted, start), end);
  video.currentTime = t - start;
  lanes.setAttribute("aria-valuenow", t.toFixed(2));
  lanes.setAttribute("aria-valuetext", eventsAt(t));
}

function step(direction) {
  const row = direction > 0 ? rows.find((row) => timeOf(row) > now() + SLACK_S) : rows.findLast((row) => timeOf(row) < now() - SLACK_S);
  if (row) seek(timeOf(row));
  return row ? eventsAt(timeOf(row)) : "No more events.";
}

const keys = {
  ArrowLeft: () => seek(now() - 1), ArrowDown: () => seek(now() - 1),
  ArrowRight: () => seek(now() + 1), ArrowUp: () => seek(now() + 1),
  Home: () => seek(start), End: () => seek(end),
  PageUp: () => step(-1), PageDown: () => step(1),
  " ": () => (video.paused ? video.play() : video.pause()),
};
lanes.onkeydown = (event) => {
  if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
};
lanes.onclick = (event) => {
  const box = lanes.getBoundingClientRect();
  seek(start + ((event.clientX - box.left) / box.width) * (end - start));
};
for (const [id, direction] of [["previous", -1], ["next", 1]]) {
  document.getElementById(id).onclick = () => (document.getElementById("told").textContent = step(direction));
}
for (const row of rows) {
  row.querySelector("button").onclick = () => {
    seek(timeOf(row));
    video.scrollIntoView({ block: "nearest" });
    video.play();
  };
}
video.ontimeupdate = () => {
  document.getElementById("head").style.left = `${100 * Math.min((now() - start) / (end - start), 1)}%`;
  document.querySelector("tr[aria-current]")?.removeAttribute("aria-current");
  rows.findLast((row) => timeOf(row) <= now() + SLACK_S)?.setAttribute("aria-current", "true");
};
