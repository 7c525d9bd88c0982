// The phases of a match's race, as match_race.py has timed them. Nothing looks at a later round.
import { drawChart, figureText, startOf } from "./chart.js";
import { all, clamp, grouped } from "./dom.js";
import { drawTable, EMPTY_TABLE } from "./table.js";

const TABLES_A_SECOND = 2; // while it runs. More would only flicker
const ROOM_AHEAD = 1.15; // the chart grows with the race, so its axis does not tell the end
const SHORTEST_AXIS = 10;

export function matchRacePhases(scene, { match, legs, hold }) {
  const chart = scene.querySelector(".graph");
  const { measure } = scene.dataset;
  const scheduled = Number(scene.dataset.rounds);
  const upTo = (number) => match.rounds.filter((round) => round.number <= number);
  let onTable = null;

  function drawScore(phase, number, rounds) {
    const round = rounds.at(-1) ?? startOf(match);
    const decidedIn = rounds.find(({ out }) => out.some(Boolean))?.number; // the chart stops there
    const span = clamp(
      (decidedIn ?? number) * ROOM_AHEAD,
      Math.min(SHORTEST_AXIS, scheduled),
      scheduled,
    );
    const drawn = decidedIn ? upTo(decidedIn) : rounds;
    drawChart(chart, match, drawn, span)(drawn.at(-1) ?? round);
    scene.dataset.phase = phase;
    scene.querySelector(".count b").textContent = grouped(Math.floor(number));
    all(".score", scene).forEach((score, seat) => {
      score.querySelector(".running").textContent =
        round.out?.[seat] || figureText(measure, round[measure][seat]);
      score.classList.toggle("leads", round.leader === seat);
    });
  }
  function show(key, step, before) {
    if (key !== onTable) drawTable(scene, match.names, step, before);
    onTable = key;
  }
  function runUpTo({ round, seconds, steps }, from) {
    const to = steps.length ? round - 1 : round;
    function draw(share) {
      const number = from + (to - from) * (0.5 - Math.cos(Math.PI * share) / 2);
      const rounds = upTo(number);
      drawScore("running", number, rounds);
      const key = `${round}/${Math.floor(share * seconds * TABLES_A_SECOND)}`;
      if (rounds.length) show(key, rounds.at(-1).steps.at(-1));
    }
    return seconds ? [{ seconds, draw }] : [];
  }
  function holdOn({ round, steps }) {
    const played = upTo(round).at(-1);
    const { who, says, mistake } = played.steps[steps[0] ?? 0];
    const caption = mistake && !played.steps.at(-1).is_fault && { who, says, mistake }; // it takes both steps to read
    return steps.map((index, nth) => ({
      seconds: hold,
      isStop: true,
      draw(share) {
        if (share) return;
        const title = played.steps[index].is_fault ? "A fault" : "A decisive hand";
        scene.querySelector(".board h3").textContent = title;
        drawScore("decisive", round, upTo(index === played.steps.length - 1 ? round : round - 1));
        show(
          played.steps[index],
          { ...played.steps[index], ...caption },
          played.steps[steps[nth - 1]] ?? EMPTY_TABLE,
        );
      },
    }));
  }

  return [
    { draw: () => drawScore("ready", 0, []) },
    ...legs.flatMap((leg, nth) => [...runUpTo(leg, legs[nth - 1]?.round ?? 0), ...holdOn(leg)]),
    { draw: () => drawScore("over", legs.at(-1).round, match.rounds) },
  ];
}
