#!/usr/bin/env node
// A correct dealer, with child_process and promises.
//
// Its choices: bad arguments are told on stdout, with status 64; a path that cannot be run is
// ignored; a bad bet is 1 and a bad move is a stand; a dead player keeps its stake; its final line
// is backwards; the report is in sentences, with the gain beside the total.
const { spawn } = require("child_process");
const readline = require("readline");

const args = process.argv.slice(2);
let state = args[0] === "-s" ? Number(args.splice(0, 2)[1]) : Date.now();
const [rounds, decks, chips] = args.slice(0, 3).map((word) => parseInt(word, 10));
const paths = args.slice(3);
if (!(rounds >= 1 && decks >= 2 && decks <= 8 && chips >= 1 && paths.length && paths.length <= 8)) {
  console.log("usage: dealer [-s seed] rounds decks chips player...");
  process.exit(64);
}

function random() {
  state = (state * 1664525 + 1013904223) % 2 ** 32;
  return state / 2 ** 32;
}

let shoe = [];
function shuffle() {
  shoe = [];
  for (let deck = 0; deck < decks; deck++)
    for (const rank of "23456789TJQKA")
      for (const suit of "CDHS") shoe.splice(Math.floor(random() * (shoe.length + 1)), 0, rank + suit);
}

function draw() {
  if (!shoe.length) shuffle();
  return shoe.pop();
}

function total(cards) {
  let sum = cards.reduce((sum, card) => sum + (card[0] === "A" ? 1 : Number(card[0]) || 10), 0);
  return sum <= 11 && cards.some((card) => card[0] === "A") ? sum + 10 : sum;
}

const natural = (cards) => cards.length === 2 && total(cards) === 21;

function join(path) {
  const child = spawn(path, [paths.length, rounds, decks, chips], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const player = { child, chips, active: child.pid !== undefined };
  player.ended = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
  child.stdin.on("error", () => {});
  player.send = (line) => child.stdin.write(line + "\n");
  player.read = async () => {
    const { value, done } = await lines.next();
    if (done) player.active = false;
    return value;
  };
  return player;
}

function settle({ cards, bet }, house) {
  if (total(cards) > 21) return ["BUST", -bet];
  if (natural(cards) && natural(house)) return ["TIE", 0];
  if (natural(cards)) return ["WIN", Math.floor(bet * 1.5)];
  if (natural(house)) return ["LOSS", -bet];
  if (total(house) > 21 || total(cards) > total(house)) return ["WIN", bet];
  return total(cards) === total(house) ? ["TIE", 0] : ["LOSS", -bet];
}

async function main() {
  const players = paths.map(join);
  const active = () => players.filter((player) => player.active && player.chips > 0);
  shuffle();
  for (let round = 0; round < rounds && active().length; round++) {
    for (const player of active()) {
      const bet = Number(await player.read());
      player.bet = Number.isInteger(bet) && bet >= 1 && bet <= player.chips ? bet : 1;
    }
    const house = [draw(), draw()];
    for (const player of active()) {
      player.cards = [draw(), draw()];
      player.send(`${player.cards}|${house[0]}`);
      while (total(player.cards) <= 21 && (await player.read()) === "HIT") {
        player.cards.push(draw());
        player.send(player.cards.at(-1));
      }
    }
    while (total(house) < 17) house.push(draw());
    if (shoe.length < 52) {
      shuffle();
      for (const player of active()) player.child.kill("SIGUSR1");
    }
    for (const player of active()) {
      const [result, change] = settle(player, house);
      player.chips += change;
      player.send(`${result}\n${[...house].reverse()}`);
    }
  }
  for (const player of players) player.child.stdin.end();
  await Promise.all(players.map((player) => player.ended));
  players.forEach((player, seat) => {
    const gain = player.chips - chips;
    const ending = player.chips ? `leaves with $${player.chips}` : "went bankrupt";
    console.log(`Player #${seat + 1} ${ending} (${gain < 0 ? "" : "+"}${gain}).`);
  });
  console.log("Thanks for playing!");
}

main();
