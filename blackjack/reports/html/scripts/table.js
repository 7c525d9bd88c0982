// Draws one step of steps.py as a card table. Every total, result and payment comes with the step.
import { make } from "./dom.js";

const SUITS = { H: "♥", D: "♦", C: "♣", S: "♠" };

function drawCard(code, isNew) {
  const card = make("span", isNew ? "card new" : "card");
  card.dataset.card = code;
  const suit = SUITS[code[1]];
  if (suit) {
    const sign = `${suit}\ufe0e`; // as text, and not as an emoji
    card.append(make("b", "", code[0].replace("T", "10")), make("i", "", sign));
    card.dataset.suit = sign;
  } else {
    card.append(make("span", "unseen", "a card face down"));
  }
  return make("span", "slot", card);
}

function drawHand(hand, before, isMistake) {
  const cards = hand.cards.map((code, at) => drawCard(code, before && before.cards[at] !== code));
  const move = make("span", isMistake ? "move wrong" : "move", isMistake && "✗ ", hand.move);
  return make(
    "div",
    "hand",
    make(
      "div",
      "call",
      hand.move && move,
      hand.result && make("span", `result ${hand.result.toLowerCase()}`, hand.result),
    ),
    make("div", "cards", ...cards),
    make(
      "div",
      "figures",
      hand.value && make("span", "value", hand.value),
      hand.stake && make("span", "stake", make("span", "", "bet "), hand.stake),
    ),
  );
}

function drawSeat(step, index, name, handBefore) {
  const seat = step.seats[index];
  const hands = seat.hands.map((hand, at) => drawHand(hand, handBefore(index, at), step.mistake));
  const place = make(
    "div",
    "place",
    make("div", "hands", ...hands),
    make(
      "div",
      "plate",
      make("span", "who", make("span", `mark seat-${index}`), make("bdi", "", name)),
      make("span", "chips", seat.chips),
      seat.change && make("span", "change", seat.change),
    ),
    make("div", "aside", seat.note),
  );
  place.style.flexGrow = Math.max(hands.length, 2);
  return place;
}

/** Draw a step and its sentence into `root`. Cards that the step `before` lacks are dealt in. */
export function drawTable(root, names, step, before) {
  const handBefore = (seat, at) => before && (before.seats[seat]?.hands[at] ?? { cards: [] });
  const places = names.map((name, index) => drawSeat(step, index, name, handBefore));
  root
    .querySelector(".felt")
    .replaceChildren(
      make("div", "dealer", make("span", "title", "Dealer"), drawHand(step.dealer, before?.dealer)),
      make("div", "places", ...places),
    );
  const says = make("span", "", "who" in step && make("bdi", "", names[step.who]), ` ${step.says}`);
  const mistake = step.mistake && make("strong", "", `✗ ${step.mistake}`);
  root.querySelector(".says").replaceChildren(says, mistake ?? "");
}

/** What comes before a round's first step, so that all its cards are dealt in. */
export const EMPTY_TABLE = { dealer: { cards: [] }, seats: [] };
