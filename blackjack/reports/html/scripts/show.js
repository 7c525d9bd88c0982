// The show: one scene at a time. The others wait in templates, where no search can find a result.
import { all, clamp, runButtons, runKey, unpacked } from "./dom.js";
import { matchRacePhases } from "./match_race.js";
import { standingsRacePhases } from "./standings_race.js";
import { makeTimeline } from "./timeline.js";
import { makeViewer } from "./viewer.js";

const PHASES = { race: matchRacePhases, standings: standingsRacePhases };

const stage = document.querySelector(".stage");
const dialog = document.querySelector("dialog");
const scenes = all("template.scene");
const contents = await Promise.all(scenes.map((scene) => scene.dataset.packed && unpacked(scene)));
let sceneIndex = 0;
let timeline = null;
let viewer = null;

function openScene(index, atItsEnd) {
  timeline?.stop();
  sceneIndex = clamp(index, 0, scenes.length - 1);
  stage.replaceChildren(scenes[sceneIndex].content.cloneNode(true));
  const scene = stage.firstElementChild;
  const phases = PHASES[scene.className]?.(scene, contents[sceneIndex]) ?? [{ draw() {} }];
  timeline = makeTimeline(phases, atItsEnd);
  document.querySelector(".progress").textContent = `${sceneIndex + 1} / ${scenes.length}`;
  history.replaceState(null, "", `#${sceneIndex + 1}`);
  scrollTo(0, 0);
}

/** Open the viewer on the match of a button. Only a match whose result was shown has one. */
function watch(button = all("[data-match]", stage).findLast((each) => each.offsetParent)) {
  if (!button) return;
  const source = document.getElementById(`match-${button.dataset.match}`);
  dialog.lastElementChild.replaceChildren(source.content.cloneNode(true));
  const { match } = contents[scenes.indexOf(source.previousElementSibling)];
  viewer = makeViewer(dialog.querySelector(".viewer"), match);
  dialog.showModal();
}

const linkedScene = () => (Number.parseInt(location.hash.slice(1), 10) || 1) - 1;
const commands = {
  forward() {
    if (!timeline.forward() && sceneIndex < scenes.length - 1) openScene(sceneIndex + 1);
  },
  back: () => timeline.back() || openScene(sceneIndex - 1, true),
  pause: () => timeline.pause(),
  fill: () =>
    document.fullscreenElement
      ? document.exitFullscreen()
      : document.documentElement.requestFullscreen(),
};
const bound = (names, command) => Object.fromEntries(names.map((name) => [name, command]));
const showKeys = {
  ...bound([" ", "Enter", "ArrowRight", "ArrowDown", "PageDown"], commands.forward),
  ...bound(["Shift+ ", "Backspace", "ArrowLeft", "ArrowUp", "PageUp"], commands.back),
  ...bound(["p", "b", "."], commands.pause), // a clicker's third button sends one of the last two
  ...bound(["f", "F5"], commands.fill), // and its fourth sends F5, which would reload
  Home: () => openScene(0),
  End: () => timeline.finish(),
  v: () => watch(),
};

addEventListener("keydown", (event) => {
  if (dialog.open) viewer.onKey(event);
  else if (!event.repeat) runKey(event, showKeys); // a key that is held would run to the podium
});
stage.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-match]");
  if (!button) return commands.forward();
  if (detail) button.blur();
  watch(button);
});
dialog.addEventListener("close", () => viewer.stop());
addEventListener("hashchange", () => openScene(linkedScene()));
runButtons(document.querySelector(".remote"), commands);
openScene(linkedScene());
