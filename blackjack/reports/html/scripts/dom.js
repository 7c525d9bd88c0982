// What every page needs: finding and making elements, reading its data, and its keys and clock.

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export const grouped = (number) => number.toLocaleString("en").replace("-", "−");

export const wantsStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Make an element. A string among its children becomes text, and an empty child is left out. */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

/** Read the data that the `packed` filter of page.py put into an element. */
export function unpacked(element) {
  const bytes = Uint8Array.from(atob(element.dataset.packed), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** Run the action that `actions` has for a key, unless the browser or a control needs the key. */
export function runKey(event, actions) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, select")) return;
  if (target.matches("button, a") && [" ", "Enter"].includes(key)) return;
  const name = key.length === 1 ? key.toLowerCase() : key;
  const action = (event.shiftKey && actions[`Shift+${name}`]) || actions[name];
  if (!action) return;
  event.preventDefault();
  action();
}

/** Run the action that a button names in `data-do`. */
export function runButtons(root, actions) {
  root.addEventListener("click", ({ target, detail }) => {
    const button = target.closest("[data-do]");
    if (!button) return;
    if (detail) button.blur(); // or the space bar would press it again
    actions[button.dataset.do]();
  });
}

/** Call `tick` with the seconds of each frame, from `start` until `stop`. */
export function makeClock(tick) {
  let request = 0;
  function wait(before) {
    request = requestAnimationFrame((now) => {
      wait(now);
      tick(before ? Math.min(now - before, 250) / 1000 : 0); // a hidden tab gets no frames
    });
  }
  return {
    isRunning: () => request !== 0,
    start: () => request || wait(0),
    stop() {
      cancelAnimationFrame(request);
      request = 0;
    },
  };
}
