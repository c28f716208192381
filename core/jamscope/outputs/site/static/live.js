// Keeps the monitor's page up to date. The server escapes all text in the parts that it sends.
"use strict";

const PARTS_MS = 1000;
const WATERFALL_MS = 300;
const DEPTH_DB = 30; // from white to black
const UNDER_FLOOR_DB = 2; // white lies so far under the noise, so that its texture shows
const TICKS = 5;

const canvas = document.getElementById("waterfall");
let rows = []; // the newest first
let lastRow = 0;
let shownEvents = null;

async function fetched(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

async function updateParts() {
  const now = document.getElementById("now");
  now.innerHTML = await (await fetched("now")).text();
  const events = now.querySelector("[data-events]").dataset.events;
  if (events !== shownEvents) {
    const history = await fetched("history" + location.search);
    document.getElementById("history").innerHTML = await history.text();
    shownEvents = events;
  }
}

async function updateWaterfall() {
  const news = await (await fetched(`waterfall?after=${lastRow}`)).json();
  lastRow = news.last;
  if (!news.rows.length) return;
  const added = news.rows.reverse().map((levels) => ({ levels, floor: median(levels) }));
  rows = [...added, ...rows].slice(0, canvas.height);
  drawRows();
  drawTicks(...news.band_mhz);
}

function median(levels) {
  return [...levels].sort((first, second) => first - second)[levels.length >> 1];
}

function drawRows() {
  // The quietest quarter of the rows sets the scale: a jammer does not, and nor does a gap.
  const floors = rows.map((row) => row.floor).sort((first, second) => first - second);
  const white = floors[floors.length >> 2] - UNDER_FLOOR_DB;
  const context = canvas.getContext("2d");
  const image = context.createImageData(canvas.width, canvas.height);
  let at = 0;
  for (const row of rows) {
    for (const level of row.levels) {
      const light = 1 - Math.min(Math.max((level - white) / DEPTH_DB, 0), 1);
      image.data[at++] = 255 * light * light;
      image.data[at++] = 10 + 245 * light ** 1.4;
      image.data[at++] = 50 + 205 * light;
      image.data[at++] = 255;
    }
  }
  context.putImageData(image, 0, 0);
}

function drawTicks(low, high) {
  const decimals = Math.max(2 - Math.floor(Math.log10(high - low)), 0);
  const ticks = Array.from({ length: TICKS }, (_, index) => {
    const tick = document.createElement("span");
    tick.textContent = `${(low + ((high - low) * index) / (TICKS - 1)).toFixed(decimals)} MHz`;
    return tick;
  });
  document.getElementById("ticks").replaceChildren(...ticks);
}

// The next request waits for the last, so that a slow link never piles them up.
async function repeat(update, pauseMs) {
  try {
    if (!document.hidden) await update();
    document.getElementById("lost").hidden = true;
  } catch {
    document.getElementById("lost").hidden = false;
  }
  setTimeout(repeat, pauseMs, update, pauseMs);
}

repeat(updateParts, PARTS_MS);
repeat(updateWaterfall, WATERFALL_MS);
