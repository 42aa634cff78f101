// Whole results as files. The server writes them, so its CSV is safe to open in a spreadsheet.
import { read, request } from "../../shell/api.js";
import { html } from "../../shell/html.js";
import { clocks } from "../../shell/place.js";
import { whileBusy } from "../../parts/actions.js";
import { save } from "../../parts/files.js";

const CSV = { label: "CSV", format: "spreadsheet", extension: "csv" };
const FOR_TABLES = [CSV, { label: "JSON", format: "json", extension: "json" }];
const FOR_GRAPHS = [
  { label: "Turtle", format: "turtle", extension: "ttl" },
  { label: "JSON-LD", format: "jsonld", extension: "jsonld" },
  CSV,
];

export function queryDownloads(query, isGraph) {
  return (isGraph ? FOR_GRAPHS : FOR_TABLES).map(({ label, format, extension }) =>
    download(label, `results.${extension}`, async () => (await read("export_results", { query, format })).text),
  );
}

export function savedDownloads({ name, csv_url: path }, values) {
  const given = Object.entries(values).filter(([, value]) => value !== "");
  const search = new URLSearchParams([...given.map(([key, value]) => [`$${key}`, value]), ...Object.entries(clocks())]);
  return download(CSV.label, `${name}.csv`, async () => (await request(`.${path}?${search}`)).blob());
}

function download(label, filename, fetchContent) {
  return html`<button @click=${whileBusy(async () => save(await fetchContent(), filename))}>${label}</button>`;
}
