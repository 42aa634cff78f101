// The live vocabulary as OWL, for Protégé: a file to save, or an address to open.
import { read } from "../../shell/api.js";
import { html, nothing, render } from "../../shell/html.js";
import { clocks, href } from "../../shell/place.js";
import { save } from "../../parts/files.js";
import { later, warnings } from "../../parts/states.js";
import { count } from "../../parts/text.js";

const FORMATS = {
  turtle: { label: "Turtle", extension: "ttl" },
  rdfxml: { label: "RDF/XML", extension: "owl" },
  jsonld: { label: "JSON-LD", extension: "jsonld" },
  ntriples: { label: "N-Triples", extension: "nt" },
};

export function exporting(parameters, signal) {
  const element = Object.assign(document.createElement("div"), { className: "columns" });
  const chosen = { format: "turtle", individuals: false };

  function choose({ currentTarget: { elements } }) {
    Object.assign(chosen, { format: elements.format.value, individuals: elements.individuals.checked });
    draw();
  }

  function submit(event) {
    event.preventDefault();
    draw(later(() => download({ ...chosen }, signal)));
  }

  function draw(outcome = nothing) {
    render(
      html`<form class="card" @change=${choose} @submit=${submit}>
          <h2>Export for Protégé</h2>
          <p class="muted">
            The vocabulary as OWL 2 DL. Edit it and <a href=${href("ontology", { tab: "import" })}>import</a> it again,
            and only your edits are applied.
          </p>
          <label class="field">
            Format
            <select name="format">
              ${Object.entries(FORMATS).map(([name, { label }]) => html`<option value=${name}>${label}</option>`)}
            </select>
          </label>
          <p><label><input type="checkbox" name="individuals" /> With individuals: entities and facts</label></p>
          <button class="primary">Download</button>
          <div aria-live="polite">${outcome}</div>
        </form>
        ${byAddress(chosen)}`,
      element,
    );
  }

  draw();
  return element;
}

async function download(chosen, signal) {
  const reply = await read("export_rdf", { ontology: true, ...chosen }, signal);
  const filename = `ontology.${FORMATS[chosen.format].extension}`;
  save(reply.text, filename);
  return html`<p class="notice good">${filename} holds ${count(reply.triples, "triple")}.</p>
    ${warnings(reply.warnings)}`;
}

function byAddress({ individuals }) {
  const address = new URL("ontology", document.baseURI);
  address.search = new URLSearchParams({ ...(individuals && { individuals }), ...clocks() });
  return html`<section class="card">
    <h2>Or open it live</h2>
    <label class="field">
      In Protégé, choose File, then Open from URL, and give this address
      <input readonly .value=${address.href} @focus=${(event) => event.target.select()} />
    </label>
    <p class="small muted">If this server asks you to sign in, your token is the password.</p>
  </section>`;
}
