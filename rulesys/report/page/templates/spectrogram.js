// An excerpt's spectrogram as SVG, with its axes, labels and scale of grey. Lengths are in points.

const PLOT = { left: 30, top: 18, width: 250, height: 120 };
const LETTER_WIDTH = 7;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Round values between two ends, at most about five.
function ticks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].map(n => n * power).find(size => (high - low) / size <= 5);
  const first = Math.ceil(low / step), count = Math.floor(high / step) - first + 1;
  return Array.from({ length: count }, (_, at) => Number(((first + at) * step).toPrecision(10)));
}

// The example's own label always stands; a neighbour's only where it covers no other.
function labelsThatFit(excerpt, x) {
  const middle = (excerpt.segment[0] + excerpt.segment[1]) / 2, kept = [];
  const labels = excerpt.labels.map(([start, end, text]) =>
    ({ text, at: x((start + end) / 2), half: LETTER_WIDTH * text.length / 2 + 1, away: Math.abs((start + end) / 2 - middle) }));
  for (const label of labels.filter(each => each.text).sort((a, b) => a.away - b.away)) {
    if (kept.every(other => Math.abs(other.at - label.at) > other.half + label.half)) kept.push(label);
  }
  return kept;
}

function spectrogram(excerpt, range) {
  const { left, top, width, height } = PLOT, right = left + width, bottom = top + height;
  const [first, last] = excerpt.extent, kilohertz = excerpt.top / 1000;
  const x = time => left + width * (Math.min(last, Math.max(first, time)) - first) / (last - first);
  const y = frequency => bottom - height * frequency / kilohertz;
  const words = (text, across, down, anchor = "middle", more = {}) =>
    shape("text", { x: across, y: down, "text-anchor": anchor, ...more }, text);
  const line = (x1, y1, x2, y2, style) => shape("line", { x1, y1, x2, y2, stroke: "black", "stroke-width": 0.6, ...style });
  const upright = (time, style) => line(x(time), top, x(time), bottom, style);
  const [start, end] = excerpt.segment, blue = "#1f77d0";
  const borders = new Set(excerpt.labels.flatMap(label => label.slice(0, 2)));
  const greys = Array.from({ length: 12 }, (_, at) =>
    shape("rect", { x: right + 6, y: top + at * height / 12, width: 7, height: height / 12, fill: `hsl(0,0%,${100 * at / 11}%)` }));
  const size = [right + 36, bottom + 27];
  return shape("svg", { viewBox: `0 0 ${size.join(" ")}`, width: `${size[0]}pt`, height: `${size[1]}pt`, "font-family": "sans-serif", "font-size": 9 },
    shape("image", { x: left, y: top, width, height, preserveAspectRatio: "none", href: excerpt.picture }),
    shape("rect", { x: left, y: top, width, height, fill: "none", stroke: "black", "stroke-width": 0.6 }),
    shape("rect", { x: x(start), y: top - 4, width: x(end) - x(start), height: 4, fill: blue }),
    ...[...borders].map(time => line(x(time), top - 5, x(time), top)),
    upright(start, { stroke: blue, "stroke-width": 1 }),
    upright(end, { stroke: blue, "stroke-width": 1 }),
    upright(excerpt.time, { stroke: "#e0301e", "stroke-width": 1, "stroke-dasharray": "4 3" }),
    ...labelsThatFit(excerpt, x).map(label => words(label.text, label.at, top - 8, "middle", { "font-size": 10 })),
    ...ticks(first, last).flatMap(time => [line(x(time), bottom, x(time), bottom + 3), words(`${time}`, x(time), bottom + 13)]),
    ...ticks(0, kilohertz).flatMap(tick => [line(left - 3, y(tick), left, y(tick)), words(`${tick}`, left - 5, y(tick) + 3, "end")]),
    words("time in the recording (s)", left + width / 2, bottom + 24),
    words("frequency (kHz)", 0, 0, "middle", { transform: `translate(9 ${top + height / 2}) rotate(-90)` }),
    ...greys,
    shape("rect", { x: right + 6, y: top, width: 7, height, fill: "none", stroke: "black", "stroke-width": 0.4 }),
    words("0", right + 16, top + 7, "start"),
    words("dB", right + 16, top + height / 2 + 3, "start"),
    words(`−${range}`, right + 16, bottom, "start"));
}
