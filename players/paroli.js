#!/usr/bin/env node
// Doubles its bet after a win, up to three times in a row. It hits below 16.
"use strict";

// Without a listener, Node takes SIGUSR1 as an order to open its debugger's port.
process.on("SIGUSR1", () => {});

const lines = require("readline").createInterface({ input: process.stdin })[Symbol.asyncIterator]();

async function hear() {
  const { value, done } = await lines.next();
  if (done) process.exit(0);
  return value;
}

function total(cards) {
  const points = cards.map((card) => Math.min("A23456789TJQK".indexOf(card[0]) + 1, 10));
  const hard = points.reduce((sum, n) => sum + n);
  return points.includes(1) && hard <= 11 ? hard + 10 : hard;
}

async function main() {
  let chips = Number(process.argv[5]);
  let streak = 0;
  while (chips > 0) {
    const bet = Math.min(2 << streak, chips);
    console.log(`${bet}`); // as text: a number may be printed in colour
    const cards = (await hear()).split("|")[0].split(",");
    const prize = total(cards) === 21 ? Math.floor(bet * 1.5) : bet;
    while (total(cards) < 16) {
      console.log("HIT");
      cards.push(await hear());
    }
    if (total(cards) <= 21) console.log("STAND");
    const result = await hear();
    await hear(); // the dealer's hand
    if (result === "WIN") {
      chips += prize;
      streak = (streak + 1) % 4;
    } else if (result !== "TIE") {
      chips -= bet;
      streak = 0;
    }
  }
  process.exit(0); // an open stdin would keep it alive
}

main();
