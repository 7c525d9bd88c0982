// The hands on a feedback page. Each has a table of its own, and buttons that step through it.
import { all, clamp, runButtons, unpacked } from "./dom.js";
import { drawTable } from "./table.js";

for (const example of all(".example")) {
  const steps = await unpacked(example);
  let at = Number(example.dataset.at);
  const go = (by) => {
    const before = steps[at];
    at = clamp(at + by, 0, steps.length - 1);
    drawTable(example, ["Your player"], steps[at], by > 0 && before);
    example.querySelector("output").textContent = `Step ${at + 1} of ${steps.length}`;
  };
  runButtons(example, { back: () => go(-1), forward: () => go(1) });
  example.lastElementChild.hidden = false;
  go(0);
}
