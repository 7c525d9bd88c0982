// Plays the phases of a scene, by the clock or by the presenter's key.
import { makeClock, wantsStillness } from "./dom.js";

/**
 * Each phase has `draw`, which gets the share of its `seconds` that has gone by. One without
 * seconds waits for a key. A key in the middle of a run skips to the next phase that `isStop`.
 * With reduced motion nothing runs, and only those phases are shown.
 */
export function makeTimeline(phases, startsAtEnd) {
  let at = 0;
  let spent = 0;
  let isPaused = false;
  const last = phases.length - 1;
  const clock = makeClock((seconds) => {
    spent += seconds;
    if (spent >= phases[at].seconds) enter(at + 1);
    else phases[at].draw(spent / phases[at].seconds);
  });
  function enter(index) {
    [at, spent, isPaused] = [index, 0, false];
    phases[at].draw(0);
    clock[phases[at].seconds && !wantsStillness() ? "start" : "stop"]();
  }
  function pause() {
    if (!clock.isRunning() && !isPaused) return;
    isPaused = !isPaused;
    clock[isPaused ? "stop" : "start"]();
  }
  enter(startsAtEnd ? last : 0);
  return {
    pause,
    stop: clock.stop,
    finish: () => enter(last),
    /** Go on, and return false if the scene is over. */
    forward() {
      if (at === last) return false;
      const skips = clock.isRunning() || wantsStillness();
      const isWanted = (phase, index) => index > at && (!skips || phase.isStop || !phase.seconds);
      if (isPaused) pause();
      else enter(phases.findIndex(isWanted));
      return true;
    },
    /** Go to the start, and return false if the scene was there already. */
    back() {
      if (at === 0) return false;
      enter(0);
      return true;
    },
  };
}
