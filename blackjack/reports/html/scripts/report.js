// Everything can be read without this script. It adds sorting, searching and looking up a match.
import { all, grouped } from "./dom.js";

const players = all(".player");
const names = players.map((player) => player.querySelector("summary bdi").textContent);

function makeSortable(table) {
  const body = table.tBodies[0];
  const byRank = [...body.rows];
  const headers = all("thead th", table);
  const alphabet = new Intl.Collator(undefined, { numeric: true });
  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    header.addEventListener("click", () => {
      const before = header.getAttribute("aria-sort");
      const ascending = before ? before === "descending" : !("best" in header.dataset);
      const compare = ({ cells: one }, { cells: other }) => {
        const [a, b] = [one[column], other[column]];
        const sign = ascending ? 1 : -1;
        if (a.tagName === "TH") {
          return sign * alphabet.compare(a.firstChild.textContent, b.firstChild.textContent);
        }
        const [x, y] = [a.dataset.value, b.dataset.value];
        return x && y ? sign * (x - y || alphabet.compare(x, y)) : !x - !y; // blanks come last
      };
      for (const each of headers) each.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      body.append(...[...byRank].sort(compare));
    });
  });
}

function makeSearchable(box) {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const items = all("[data-player]", box.closest("section"));
  box.addEventListener("input", () => {
    const wanted = plain(box.value.trim());
    for (const item of items) {
      item.hidden = !plain(item.dataset.name ?? names[item.dataset.player]).includes(wanted);
    }
  });
}

function makeLookup(form) {
  const data = document.getElementById("match-data").textContent;
  const { endings, matches, remaining } = JSON.parse(data);
  const [first, second] = all("select", form);
  const marker = document.querySelector(".marker");
  function find(upper, lower) {
    let opponent = upper;
    for (const match of matches[upper].split(";").filter(Boolean)) {
      const [skip, ...rest] = match.split(",");
      opponent += Number(skip) + 1;
      if (opponent === lower) return rest;
    }
    return [(upper >= remaining) + (lower >= remaining)]; // not played: how many are disqualified
  }
  function describe(row, column) {
    if (row === column) return "";
    const [upper, lower] = [Math.min(row, column), Math.max(row, column)];
    const [ending, id, ...scores] = find(upper, lower);
    const words = { a: names[upper], b: names[lower] };
    [words.x, words.y] = scores.map((score) => score.replace(/^\d+/, (n) => grouped(BigInt(n))));
    const sentence = endings[ending].replace(/\{(\w)\}/g, (_, key) => words[key]);
    return id ? `${sentence} Match ${id}.` : sentence;
  }
  function show(row, column) {
    if (!(row in names && column in names)) return;
    [first.selectedIndex, second.selectedIndex] = [row, column];
    form.querySelector("output").textContent = describe(row, column);
    marker?.setAttribute("d", `M0 ${row}H${names.length}M${column + 0.5} -.5v${names.length}`);
  }
  for (const select of [first, second]) select.append(...names.map((name) => new Option(name)));
  form.addEventListener("change", () => show(first.selectedIndex, second.selectedIndex));
  document.querySelector(".cross tbody")?.addEventListener("click", ({ target }) => {
    const cell = target.closest("td");
    if (cell) show(cell.parentNode.sectionRowIndex, cell.cellIndex - 1);
  });
  document.querySelector(".map svg")?.addEventListener("click", (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const at = (offset) => Math.floor((offset / box.width) * names.length);
    show(at(event.clientY - box.top), at(event.clientX - box.left));
  });
  show(0, 1);
}

function reveal(hash) {
  const player = players.find(({ id }) => `#${id}` === hash);
  if (player) Object.assign(player, { open: true, hidden: false });
}

all(".standings").forEach(makeSortable);
all("input[type=search]").forEach(makeSearchable);
all(".lookup").forEach(makeLookup);
for (const tools of all(".tools")) tools.hidden = false;
for (const button of all("[data-open]")) {
  button.addEventListener("click", () => {
    for (const player of players) player.open = button.dataset.open === "yes";
  });
}
addEventListener("click", ({ target }) => reveal(target.closest("a")?.hash));
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
