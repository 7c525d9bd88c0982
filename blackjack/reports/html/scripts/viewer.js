// The viewer of one match: it moves through the steps, and keeps the table and charts on one.
import { drawChart, figureText } from "./chart.js";
import { all, clamp, grouped, make, makeClock, runButtons, runKey } from "./dom.js";
import { drawTable, EMPTY_TABLE } from "./table.js";

const STEPS_A_SECOND = 0.9;
const FASTEST_DEALING = 4; // above this speed, cards just appear

/** Make the markup of viewer.html show a match. `onRest` gets each round at which it stops. */
export function makeViewer(root, match, onRest = () => {}) {
  const find = (selector) => root.querySelector(selector);
  const [slider, speed, whose, box] = [".scrubber", ".speed", ".whose", ".round"].map(find);
  const moments = match.rounds.flatMap((round) => round.steps.map((step) => ({ round, step })));
  const lastRound = match.rounds.at(-1).number;
  const charts = all(".graph", root).map((chart) =>
    drawChart(chart, match, match.rounds, lastRound),
  );
  let at = 0;
  let due = 0; // the part of a step that has gone by
  let swing = -1;

  function go(to, note = "") {
    const before = moments[at];
    const isNext = to === at + 1 && speed.value <= FASTEST_DEALING;
    at = clamp(to, 0, moments.length - 1);
    const { round, step } = moments[at];
    const stepBefore = before.round === round ? before.step : EMPTY_TABLE;
    drawTable(root, match.names, step, isNext && stepBefore);
    for (const putMarks of charts) putMarks(round);
    for (const figure of all("[data-figure]", root)) {
      const measure = figure.closest(".graph").dataset.measure;
      figure.textContent = figureText(measure, round[measure][figure.dataset.figure]);
    }
    box.value = slider.ariaValueNow = round.number;
    find(".status").textContent = note;
  }
  const clock = makeClock((seconds) => {
    due += seconds * STEPS_A_SECOND * speed.value;
    if (due >= 1) go(at + Math.floor(due));
    due %= 1;
    if (at === moments.length - 1) rest();
  });
  function setPlaying(isPlaying) {
    clock[isPlaying ? "start" : "stop"]();
    find("[data-do=play]").textContent = isPlaying ? "Pause" : "Play";
    find(".says").ariaLive = isPlaying ? "off" : "polite";
  }
  function rest() {
    setPlaying(false);
    onRest(moments[at].round.number);
  }
  function jump(to, note) {
    go(to, note);
    rest();
  }
  const firstOf = (round) => moments.findIndex((moment) => moment.round === round);
  const lastOf = (round) => firstOf(round) + round.steps.length - 1;
  const distance = (round, number) => Math.abs(round.number - number);
  const nearest = (number) =>
    match.rounds.reduce((a, b) => (distance(b, number) < distance(a, number) ? b : a));

  function openRound(number) {
    const round = nearest(number);
    const missing = `This page has no round ${grouped(number)}. This is the nearest.`;
    jump(firstOf(round), round.number === number ? "" : missing);
  }
  function byRound(by) {
    const index = match.rounds.indexOf(moments[at].round) + by;
    jump(firstOf(match.rounds[clamp(index, 0, match.rounds.length - 1)]));
  }
  function toMistake(by) {
    const isWanted = ({ step }, index) =>
      by * (index - at) > 0 && step.mistake && ["", `${step.who}`].includes(whose.value);
    const found = moments[by > 0 ? "findIndex" : "findLastIndex"](isWanted);
    if (found >= 0) jump(found);
    else jump(at, `There is no ${by > 0 ? "later" : "earlier"} mistake.`);
  }
  function changeSpeed(by) {
    speed.selectedIndex = clamp(speed.selectedIndex + by, 0, speed.length - 1);
  }
  const actions = {
    play() {
      if (clock.isRunning()) return rest();
      if (at === moments.length - 1) go(0);
      due = 0.7;
      setPlaying(true);
    },
    back: () => jump(at - 1),
    forward: () => jump(at + 1),
    earlier: () => byRound(-1),
    later: () => byRound(1),
    mistake: () => toMistake(1),
    swing() {
      if (!match.swings.length) return;
      swing = (swing + 1) % match.swings.length;
      jump(lastOf(nearest(match.swings[swing].round)), match.swings[swing].says);
    },
    fault() {
      const found = moments.findIndex(({ step }) => step.is_fault);
      if (found < 0) return;
      jump(found);
      find(".lines")?.scrollIntoView({ block: "nearest" });
    },
  };
  const keys = {
    " ": actions.play,
    ArrowLeft: actions.back,
    ArrowRight: actions.forward,
    "Shift+ArrowLeft": actions.earlier,
    "Shift+ArrowRight": actions.later,
    PageUp: actions.back, // a clicker's two buttons
    PageDown: actions.forward,
    Home: () => jump(0),
    End: () => jump(moments.length),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    "-": () => changeSpeed(-1),
    m: actions.mistake,
    "Shift+m": () => toMistake(-1),
    s: actions.swing,
    f: actions.fault,
  };

  function scrub({ clientX }) {
    const { left, width } = find(".area").getBoundingClientRect();
    setPlaying(false);
    go(lastOf(nearest(((clientX - left) / width) * lastRound)));
  }
  slider.addEventListener("pointerdown", (event) => {
    slider.setPointerCapture(event.pointerId);
    if (event.pointerType === "mouse") scrub(event); // a finger may only want to scroll
  });
  slider.addEventListener("pointermove", (event) => event.buttons && scrub(event));
  slider.addEventListener("pointerup", (event) => {
    scrub(event);
    rest();
  });
  box.addEventListener("focus", rest);
  box.addEventListener("change", () => openRound(Math.round(box.value) || 1));
  box.addEventListener("keyup", ({ key }) => key === "Enter" && box.blur());
  for (const select of [speed, whose]) {
    select.addEventListener("change", () => select.matches(":hover") && select.blur());
  }
  runButtons(root, actions);

  find("[data-do=swing]").disabled = !match.swings.length;
  find("[data-do=fault]").hidden = !moments.at(-1).step.is_fault;
  find(".swings").replaceChildren(
    ...match.swings.map(({ round }) => {
      const tick = make("span", "", "▴");
      tick.style.left = `${(100 * round) / lastRound}%`;
      return tick;
    }),
  );
  go(0);
  return { openRound, stop: rest, onKey: (event) => runKey(event, keys) };
}
