// The downloads under every chart. Each draws a copy in the shape of a slide, with the words that
// ui/show.py has put in the chart's `layout.meta`.

const SVG = "http://www.w3.org/2000/svg";
const SLIDE = { width: 960, height: 540, margin: 24 }; // in points, as in PowerPoint
const PNG_PIXELS_A_POINT = 2;
const FONT = "Arial, Helvetica, sans-serif"; // the page's own font would not travel with the file
const TITLE = { size: 24, weight: 700, colour: "#1c1f23", mostLines: 3 };
const SUBTITLE = { size: 16, weight: 400, colour: "#454b53", mostLines: 3 };
const SOURCE = { size: 12, weight: 400, colour: "#555b63", mostLines: 3 };
const LINE_SPACING = 1.3;
const LIGHT_TEMPLATE = {
  layout: {
    font: { family: FONT, size: 14, color: SUBTITLE.colour },
    xaxis: { showgrid: false, ticks: "outside", tickcolor: "#c9cdd2" },
    yaxis: { gridcolor: "#e6e8eb", ticklabelstandoff: 6, title: { standoff: 12 } },
  },
};

// Breaks text between words, or inside a word that is wider than the slide.
function wrapped(text, { size, weight, mostLines }) {
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = `${weight} ${size}px ${FONT}`;
  const fits = (line) => ruler.measureText(`${line}…`).width <= SLIDE.width - 2 * SLIDE.margin;
  const lines = [""];
  for (const word of text.replace(/[\s\p{Cc}]+/gu, " ").split(/(?<= )/)) {
    for (const piece of fits(word) ? [word] : word) {
      if (!fits(lines.at(-1) + piece)) lines.push("");
      lines[lines.length - 1] += piece;
    }
  }
  if (lines.length > mostLines) lines[mostLines - 1] += "…";
  return lines.slice(0, mostLines).filter(Boolean);
}

function svgElement(name, attributes, ...children) {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children); // which never reads a string as markup
  return element;
}

function paragraph(text, style) {
  const step = LINE_SPACING * style.size;
  const lines = wrapped(text, style).map((line, i) =>
    svgElement("text", { y: style.size + i * step }, line),
  );
  const font = { "font-family": FONT, "font-size": style.size, "font-weight": style.weight };
  const element = svgElement("g", { ...font, fill: style.colour }, ...lines);
  return { element, height: lines.length * step };
}

// The chart as it is zoomed now, without its buttons or the page's theme.
async function plotCopy(plot, width, height) {
  // Plotly would write a broken SVG for a control character, or for "R&D;", which looks like an entity.
  const safe = (_, value) =>
    typeof value === "string"
      ? value.replace(/\p{Cc}/gu, " ").replace(/&amp;(?=#?\w+;)/g, "$&\u2060")
      : value;
  const { data, layout } = JSON.parse(JSON.stringify({ data: plot.data, layout: plot.layout }), safe);
  const margin = { ...layout.margin, r: 1.2 * layout.margin.r + 10, b: layout.margin.b + 4 }; // this font is wider
  Object.assign(layout, { template: LIGHT_TEMPLATE, margin, updatemenus: [], meta: undefined });
  // A tall chart is drawn large and then shrunk, so that its labels do not collide.
  const scale = Math.min(1, (1.2 * height) / layout.height);
  const size = { width: width / scale, height: height / scale };
  const text = await Plotly.toImage({ data, layout }, { format: "svg", imageDataOnly: true, ...size });
  const { children } = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  return { element: svgElement("g", { transform: `scale(${scale})` }, ...children), height };
}

async function slide(plot) {
  const { title, name, topic, unit, source } = plot.layout.meta;
  const sentences = [title && name, topic, unit && `Unit of the data: ${unit}`].filter(Boolean);
  const subtitle = sentences.map((words) => words.replace(/(?<![.?!])$/, ".")).join(" ");
  const above = [paragraph(title || name, TITLE), paragraph(subtitle, SUBTITLE)];
  const below = paragraph(`Source: ${source}`, SOURCE);

  const { width, height, margin } = SLIDE;
  const gap = 4;
  const taken = [...above, below].reduce((sum, part) => sum + part.height + gap, 0);
  const chart = await plotCopy(plot, width - 2 * margin, height - 2 * margin - taken);
  const picture = svgElement("svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  picture.append(svgElement("rect", { width, height, fill: "white" }));
  let top = margin;
  for (const part of [...above, chart, below]) {
    picture.append(svgElement("g", { transform: `translate(${margin} ${top})` }, part.element));
    top += part.height + gap;
  }
  return new XMLSerializer().serializeToString(picture);
}

async function asPng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}`;
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = PNG_PIXELS_A_POINT * SLIDE.width;
  canvas.height = PNG_PIXELS_A_POINT * SLIDE.height;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

// Such as "gdp_per_capita_ghana_forecast". A topic's details, after ", with", are left out.
function fileStem({ title, name, topic }) {
  const words = (text) => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]{1,20}/gu) ?? [];
  const subject = words(title || name);
  subject.splice(6, subject.length - 9); // a long name keeps its end, where the country is
  return [...subject, ...words(topic.split(", with")[0]).slice(0, 6)].join("_") || "chart";
}

async function downloadPicture(plot, format) {
  const svg = await slide(plot);
  const file = format === "PNG" ? await asPng(svg) : new Blob([svg], { type: "image/svg+xml" });
  const link = document.createElement("a");
  link.download = `${fileStem(plot.layout.meta)}.${format.toLowerCase()}`;
  link.href = URL.createObjectURL(file);
  link.click();
  setTimeout(URL.revokeObjectURL, 60000, link.href);
}

function chartFooter(chart) {
  const footer = document.createElement("div");
  footer.className = "chart-footer";
  footer.append(document.createElement("small"), "Download");
  for (const format of ["PNG", "SVG"]) {
    const button = document.createElement("button");
    button.textContent = format;
    button.ariaLabel = `Download the chart as ${format}`;
    button.onclick = () => downloadPicture(chart.querySelector(".js-plotly-plot"), format);
    footer.append(button);
  }
  return chart.appendChild(footer);
}

// Only the first chart of a page names the source, which they all share.
function addChartFooters() {
  for (const [i, plot] of document.querySelectorAll(".stPlotlyChart .js-plotly-plot").entries()) {
    const chart = plot.closest(".stPlotlyChart");
    const credit = (chart.querySelector(".chart-footer") ?? chartFooter(chart)).firstChild;
    const words = i === 0 && plot.layout ? `Source: ${plot.layout.meta.source}` : "";
    if (credit.title === words) continue;
    credit.title = words;
    credit.textContent = words.replace("World Development Indicators", "WDI");
  }
}

if (!window.tsengineCharts) {
  window.tsengineCharts = new MutationObserver(addChartFooters);
  window.tsengineCharts.observe(document.body, { childList: true, subtree: true });
  addChartFooters();
}
