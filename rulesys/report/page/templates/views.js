// Filtering rules by class, and laying the page out for print.

// The text of A4 or Letter paper with the usual margins, in CSS pixels.
const PAPER_WIDTH = 680;

function filter(menu) {
  for (const row of menu.closest(".table").querySelectorAll("tr[data-class]")) {
    row.hidden = menu.value !== "" && !row.dataset.class.split(" ").includes(menu.value);
  }
}

for (const menu of document.querySelectorAll("select")) {
  menu.addEventListener("change", () => filter(menu));
  // After Back, a browser restores the menu's choice but does not report a change.
  addEventListener("pageshow", () => setTimeout(() => filter(menu)));
}

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint.push(...document.querySelectorAll("details:not([open])"));
  for (const details of openedForPrint) details.open = true;
  const tables = [...document.querySelectorAll("table")];
  for (const table of tables) table.style.width = "min-content";
  const widths = tables.map(table => table.offsetWidth);
  tables.forEach((table, at) => (table.style.cssText = `--fit: ${Math.min(1, PAPER_WIDTH / widths[at])}`));
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
  openedForPrint = [];
});
