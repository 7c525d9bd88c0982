// Draws one figure of the players over the rounds. Its labels are HTML, so they keep their size.
import { all, clamp, grouped, make } from "./dom.js";

const SIDE = 1000; // of the viewBox
const NOISY_START = 0.1; // the share of an edge's line that may lie outside the axis

export function figureText(measure, value) {
  if (value === null) return "–";
  if (measure === "chips") return grouped(value);
  return `${value > 0 ? "+" : ""}${value.toFixed(3).replace("-", "−")}%`;
}

/** Return the figures before the first round, in the form of a round. */
export function startOf({ names, chips }) {
  const each = (value) => names.map(() => value);
  return { number: 0, chips: each(chips), edges: each(null), ahead: each(0) };
}

function roundTicks(values, finest) {
  const low = Math.min(...values);
  const high = Math.max(...values, low + finest);
  const power = 10 ** Math.floor(Math.log10(Math.max((high - low) / 3, finest)));
  const step = [1, 2, 5, 10, 20].map((n) => n * power).find((n) => (high - low) / n <= 3);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, n) => (first + n) * step);
}

/**
 * Draw `rounds` on an axis that ends at round `span`. No later round shapes the picture.
 * Return a function that puts the players' marks on one round.
 */
export function drawChart(chart, match, rounds, span) {
  const { measure } = chart.dataset;
  const isEdge = measure === "edges";
  const points = [startOf(match), ...rounds];
  const from = isEdge ? NOISY_START * points.at(-1).number : 0;
  const values = points.filter(({ number }) => number >= from).flatMap((point) => point[measure]);
  const known = values.filter((value) => value !== null);
  const ticks = roundTicks(known.length ? known : [0], measure === "chips" ? 1 : 0.001);
  const x = (number) => number / span;
  const y = (value) => clamp((ticks.at(-1) - value) / (ticks.at(-1) - ticks[0]), -9, 9);

  const label = (tick) => make("span", "", grouped(tick || 0), isEdge && "%");
  chart.querySelector(".y").replaceChildren(...ticks.map(label));
  chart
    .querySelector(".grid")
    .setAttribute("d", ticks.map((t) => `M0 ${SIDE * y(t)}H${SIDE}`).join(""));
  all(".line", chart).forEach((line, seat) => {
    const shown = points.filter((point) => point[measure][seat] !== null);
    const at = (point) => `${SIDE * x(point.number)},${SIDE * y(point[measure][seat])}`;
    line.setAttribute("points", shown.map(at).join(" "));
  });
  return (round) => {
    chart.style.setProperty("--x", `${100 * x(round.number)}%`);
    all(".area .mark", chart).forEach((mark, seat) => {
      const value = round[measure][seat];
      mark.hidden = value === null;
      mark.classList.toggle("off-axis", y(value) < 0 || y(value) > 1);
      mark.style.top = `${100 * clamp(y(value), 0, 1)}%`;
    });
  };
}
