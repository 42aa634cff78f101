// YASGUI's editor, cut off from the network and from the browser's storage: the workbench runs the queries.
import { Yasgui } from "../../vendor/yasgui/yasgui.esm.js";
import { replaceCompleters } from "./completion.js";
import { DECLARED } from "./vocabulary.js";

const { Yasqe } = Yasgui;
const CUT_OFF = {
  requestConfig: { endpoint: "sparql" },
  queryingDisabled: "The workbench runs the query",
  showQueryButton: false,
  persistenceId: null,
  createShareableLink: null,
  consumeShareLink: null,
};

/** It works at once, and completes when the promise `vocabulary` resolves. */
export function createEditor({ draft, vocabulary, examples, run, signal }) {
  signal.throwIfAborted();
  replaceCompleters(Yasqe, vocabulary, examples);
  const element = document.createElement("div");
  const yasqe = new Yasqe(element, {
    ...CUT_OFF,
    value: draft.text,
    mode: modeKnowing({}),
    screenReaderLabel: "SPARQL query",
    editorHeight: "auto",
    resizeable: false,
    tabSize: 2,
    extraKeys: { "Ctrl-Enter": run, "Cmd-Enter": run, Tab: false, "Shift-Tab": false, "Ctrl-S": false, Esc: false },
  });
  vocabulary.then(({ prefixes }) => signal.aborted || yasqe.setOption("mode", modeKnowing(prefixes)));
  let fault;
  yasqe.on("changes", () => {
    fault?.clear();
    draft.text = yasqe.getValue();
    draft.keepSoon();
  });
  yasqe.on("blur", draft.keep);
  // It can measure its text only once it is in the page.
  const sizes = new ResizeObserver(() => yasqe.refresh());
  sizes.observe(element);
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    yasqe.destroy();
  });

  /** Both count from 1. */
  function pointAt(line, column) {
    const position = yasqe.clipPos({ line: line - 1, ch: column - 1 });
    const { start, end } = yasqe.getTokenAt({ ...position, ch: position.ch + 1 });
    fault?.clear();
    fault = yasqe.markText({ ...position, ch: start }, { ...position, ch: end }, { className: "fault" });
  }

  return {
    element,
    pointAt,
    isUpdate: () => yasqe.getQueryMode() === "update",
    givesGraph: () => ["CONSTRUCT", "DESCRIBE"].includes(yasqe.getQueryType()),
    parameters: () => parametersOf(yasqe.getValue()),
  };
}

/** Otherwise the editor would mark the prefixes that the server declares as errors. */
function modeKnowing(prefixes) {
  const declared = () => Object.fromEntries(DECLARED.map((prefix) => [prefix, prefixes[prefix] ?? ""]));
  Yasqe.defineMode("kg-sparql", (options) => {
    const mode = Yasqe.getMode(options, "sparql11");
    return { ...mode, startState: () => ({ ...mode.startState(), prefixes: declared() }) };
  });
  return "kg-sparql";
}

function parametersOf(query) {
  const names = new Set();
  Yasqe.runMode(query, "kg-sparql", (token) => /^\$[\p{L}\p{N}_]+$/u.test(token) && names.add(token.slice(1)));
  return [...names];
}
