"use strict";
// Links the two panes, and sorts the table. An instruction's data-at lists its own source line, and then the lines
// of the calls that it was inlined into.
const source = document.getElementById("source");
const code = document.getElementById("code");
const table = document.getElementById("subs");

function reveal(pane, row) {
    if (row) pane.scrollTop = row.offsetTop - pane.clientHeight / 4;
}

// Gives the class to a source line and to all of its instructions.
function mark(row, name) {
    for (const each of document.querySelectorAll(`.${name}`)) each.classList.remove(name);
    if (!row) return;
    const key = row.dataset.at.split(" ")[0];
    for (const each of document.querySelectorAll(`[data-at~="${key}"]`)) each.classList.add(name);
}

for (const [pane, other] of [[source, code], [code, source]]) {
    pane.addEventListener("mouseover", event => mark(event.target.closest("[data-at]"), "near"));
    pane.addEventListener("mouseleave", () => mark(null, "near"));
    pane.addEventListener("click", event => {
        mark(event.target.closest("[data-at]"), "chosen");
        reveal(other, other.querySelector(".chosen"));
    });
}

document.querySelector(".overview").addEventListener("click", event => {
    const name = event.target.closest("[data-sub]")?.dataset.sub;
    const heading = [...code.querySelectorAll("h3")].find(each => each.dataset.sub === name);
    if (!heading) return;
    mark(heading.parentElement.querySelector("[data-at]"), "chosen");
    code.scrollTop = heading.parentElement.offsetTop;
    reveal(source, source.querySelector(".chosen"));
});

// Each <tbody> moves as a whole, so specializations stay under their generic.
function sortBy(header) {
    const column = header.cellIndex;
    const before = header.getAttribute("aria-sort");
    const rising = before ? before === "descending" : column === 0;
    const text = row => row.cells[column].textContent;
    const compare = (a, b) => (rising ? 1 : -1) * (column === 0 ? text(a).localeCompare(text(b)) : text(a) - text(b));
    for (const each of header.parentElement.cells) each.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", rising ? "ascending" : "descending");
    for (const group of [...table.tBodies].sort((a, b) => compare(a.rows[0], b.rows[0]))) {
        group.append(...[...group.rows].slice(1).sort(compare));
        table.append(group);
    }
}

const headers = [...table.tHead.rows[0].cells];
for (const header of headers) header.addEventListener("click", () => sortBy(header));

// A profile opens at its hottest line.
const hottest = source.querySelector('[style="--heat:1.00"]');
sortBy(headers[hottest ? 2 : 1]);
hottest?.click();
reveal(source, hottest?.parentElement);
