// Who is signed in, on a server that asks.
import { nothing } from "./html.js";

export async function startSession() {}

export function needsSignIn() {
  return false;
}

export async function authorization() {
  return {};
}

export function noteRefusal(refusal) {}

/** For the bar. */
export function account() {
  return nothing;
}
