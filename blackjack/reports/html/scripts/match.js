// The page of one match. Its address names the round that is shown, as #round=12.
import { unpacked } from "./dom.js";
import { makeViewer } from "./viewer.js";

const page = document.querySelector("[data-packed]");
const linkedRound = () => Number(location.hash.match(/^#round=(\d+)$/)?.[1] ?? page.dataset.round);
const opened = makeViewer(page.querySelector(".viewer"), await unpacked(page), (round) => {
  if (round !== linkedRound()) history.replaceState(null, "", `#round=${round}`);
});
opened.openRound(linkedRound());
addEventListener("hashchange", () => opened.openRound(linkedRound()));
addEventListener("keydown", opened.onKey);
