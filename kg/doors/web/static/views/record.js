// The page of any record, by its ref, its IRI or its name.
import { read } from "../shell/api.js";
import { styleSheet } from "../shell/html.js";
import { commit } from "./record/history.js";
import { entity } from "./record/entity.js";
import { fact } from "./record/fact.js";
import { missing } from "./record/missing.js";
import { note } from "./record/note.js";
import { original, other } from "./record/others.js";

const PAGES = { commit, entity, fact, note, original };

export default async function record({ path, signal }) {
  await styleSheet("styles/record.css");
  let found;
  try {
    found = await read("get", { ref: path }, signal);
  } catch (error) {
    return missing(path, error, signal);
  }
  return (PAGES[found.type] ?? other)(found, signal);
}
