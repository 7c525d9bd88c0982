// The phases of the race of the standings. A row keeps its element, so it slides to its new rank.
import { grouped, make } from "./dom.js";

const FRAMES_TO_A_STOP = 10;

function makeRow(label) {
  const bar = make("span", "bar", make("i"));
  const named = make("span", "name", make("bdi", "", label), make("small"));
  return make("li", "", make("span", "rank"), named, bar, make("b", "wins"));
}

export function standingsRacePhases(scene, frames) {
  const list = scene.querySelector("ol");
  let shown = new Map();

  function drawFrame({ title, rows, rest }) {
    const most = Math.max(1, ...rows.map(({ wins }) => wins));
    const before = shown;
    shown = new Map(rows.map(({ name, label }) => [name, before.get(name) ?? makeRow(label)]));
    list.style.setProperty("--rows", rows.length);
    list.replaceChildren(...shown.values()); // in order, for a screen reader
    list.getBoundingClientRect(); // lays the rows out where they were, so that they move from there
    rows.forEach(({ name, rank, wins, note, met }, place) => {
      const row = shown.get(name);
      row.style.setProperty("--place", place);
      row.style.setProperty("--share", wins / most);
      row.className = wins && rank === 1 ? "first" : "";
      row.querySelector(".rank").textContent = !note && (wins || rank > 1) ? grouped(rank) : "";
      row.querySelector(".wins").textContent = grouped(wins);
      row.querySelector("i").textContent = note;
      row.querySelector("small").textContent = met;
    });
    scene.querySelector("h2").textContent = title;
    scene.querySelector(".rest").textContent = rest;
  }

  return frames.map((frame, nth) => ({
    seconds: frame.seconds,
    isStop: nth % FRAMES_TO_A_STOP === 0,
    draw: (share) => share || drawFrame(frame),
  }));
}
