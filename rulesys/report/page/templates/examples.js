// The examples that a cell or a rule opens.

const gallery = JSON.parse(document.getElementById("gallery").textContent);
const dialog = document.querySelector("dialog");
let speakers, sounding;

function silence(except) {
  sounding?.stop();
  for (const player of document.querySelectorAll("audio")) if (player !== except) player.pause();
}

// An audio element cannot stop at an exact time, so the segment alone is played from its samples.
async function playSegment(excerpt) {
  speakers ??= new AudioContext();
  const bytes = Uint8Array.from(atob(excerpt.clip.split(",")[1]), letter => letter.charCodeAt(0));
  const buffer = await speakers.decodeAudioData(bytes.buffer);
  const [start, end] = excerpt.segment.map(time => Math.max(0, time - excerpt.heard[0]));
  silence();
  sounding = new AudioBufferSourceNode(speakers, { buffer });
  sounding.connect(speakers.destination);
  sounding.start(0, start, end - start);
}

function card([row, verdict, values]) {
  const { place, excerpt } = gallery.examples[row];
  const caption = element("figcaption", {}, element("b", {}, verdict), element("span", {}, place), element("span", {}, values));
  const remark = words => caption.append(element("em", {}, words));
  if (!excerpt) {
    if (gallery.audible) remark("The page had no room for this one's spectrogram.");
    return element("figure", {}, caption);
  }
  const svg = spectrogram(excerpt, gallery.range), actions = figureActions(svg, place);
  const picture = element("div", { role: "img", ariaLabel: `Spectrogram of ${place}` }, svg);
  if (!excerpt.clip) return element("figure", {}, picture, caption, tools(actions));
  const [from, to] = excerpt.heard;
  if (from > excerpt.extent[0] || to < excerpt.extent[1]) remark(`The clip is cut to ${from} to ${to} s.`);
  const player = element("audio", { controls: true, preload: "metadata", src: excerpt.clip, ariaLabel: `Play ${place}` });
  player.onplay = () => silence(player);
  return element("figure", {}, picture, caption, player, tools({ "Play the segment": () => playSegment(excerpt), ...actions }));
}

function cards(group) {
  if (!group.members.length) return [element("p", { className: "quiet" }, "The page holds no example of this.")];
  const moment = gallery.unit === "frame" ? "the frame" : "the example's time";
  const key = `Blue marks the labelled segment, and the red dashes ${moment}. Labels stand above. ` +
    `Darker is stronger, down to ${gallery.range} dB below the picture's peak, with a ${gallery.window} ms window and high frequencies lifted.`;
  const drawn = group.members.some(([row]) => gallery.examples[row].excerpt);
  return [element("div", { className: "cards" }, ...group.members.map(card)), drawn ? element("p", { className: "key" }, key) : ""];
}

function openGroup(opener) {
  const group = gallery.groups[opener.dataset.group];
  const meanings = new Map([...opener.querySelectorAll("abbr")].map(name => [name.textContent, name.title]));
  const terms = [...meanings].map(([name, meaning]) => element("span", {}, element("dfn", {}, name), `: ${meaning}`));
  document.getElementById("group-title").textContent = group.title;
  document.getElementById("group").replaceChildren(element("p", {}, group.note), element("p", { className: "key" }, ...terms), ...cards(group));
  dialog.showModal();
  dialog.scrollTop = 0;
}

document.addEventListener("click", event => {
  const opener = event.target.closest("td")?.querySelector("[data-group]");
  // Dragging across a cell to copy it ends in a click too.
  const copying = opener && !getSelection().isCollapsed && getSelection().containsNode(opener, true);
  if (opener && !copying) openGroup(opener);
});
document.addEventListener("keydown", event => {
  if (event.target.matches("[data-group]") && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    openGroup(event.target);
  }
});
dialog.addEventListener("close", () => silence());
for (const holder of document.querySelectorAll("[data-cards]")) {
  holder.append(...cards(gallery.groups[holder.dataset.cards]));
}
