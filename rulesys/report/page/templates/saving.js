// Saving figures as SVG and PNG, and tables as CSV.

const PNG_DOTS_AN_INCH = 300;

// Text is only ever added as text nodes, so a user's label cannot become markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function tools(actions) {
  const buttons = Object.entries(actions).map(([words, act]) =>
    element("button", { type: "button", onclick: event => act(event.target) }, words));
  return element("div", { className: "tools" }, ...buttons);
}

function download(blob, name, extension) {
  const file = `${name.replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-").slice(0, 80)}.${extension}`;
  const link = element("a", { href: URL.createObjectURL(blob), download: file });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function svgSource(svg) {
  return new XMLSerializer().serializeToString(svg);
}

async function pngOf(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svgSource(svg))}`;
  await image.decode();
  const box = svg.viewBox.baseVal, scale = PNG_DOTS_AN_INCH / 72;
  const canvas = element("canvas", { width: box.width * scale, height: box.height * scale });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise(done => canvas.toBlob(done));
}

function figureActions(svg, name) {
  return {
    "Save SVG": () => download(new Blob([svgSource(svg)], { type: "image/svg+xml" }), name, "svg"),
    "Save PNG": async () => download(await pngOf(svg), name, "png"),
  };
}

// A number loses its commas. Text that a spreadsheet would run as a formula gets a leading quote.
function fieldOf(cell, separator) {
  const text = cell.textContent;
  if (cell.matches("td:not(.words)") && /^-?[\d,.]+$/.test(text)) return text.replaceAll(",", "");
  const safe = /^'*[-=+@\t\r]/.test(text) ? `'${text}` : text;
  return /["\n\r]/.test(safe) || safe.includes(separator) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function delimited(table, separator) {
  const line = row => [...row.cells].map(cell => fieldOf(cell, separator)).join(separator);
  return [...table.rows].map(row => `${line(row)}\n`).join("");
}

function tableActions(table, name) {
  return {
    "Save CSV": () => {
      const text = delimited(table, ",");
      // The byte-order mark is what makes Excel show IPA, but it gets in other programs' way.
      const mark = /[^\x00-\x7f]/.test(text) ? "\ufeff" : "";
      download(new Blob([mark, text], { type: "text/csv" }), name, "csv");
    },
    Copy: async button => {
      try {
        await navigator.clipboard.writeText(delimited(table, "\t"));
        button.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(table);
        button.textContent = "Selected: copy it with the keyboard";
      }
      setTimeout(() => (button.textContent = "Copy"), 3000);
    },
  };
}

for (const figure of document.querySelectorAll("figure")) {
  figure.append(tools(figureActions(figure.querySelector("svg"), figure.dataset.name)));
}
for (const holder of document.querySelectorAll(".table")) {
  const actions = tableActions(holder.querySelector("table"), holder.dataset.name);
  holder.querySelector(".scroll").after(tools(actions));
}
