// The only way to the server: its public routes, as the signed-in user.
import { clocks } from "./place.js";
import { Refusal, SILENCE } from "./refusal.js";
import { authorization, noteRefusal } from "./token.js";

export { Refusal };

/** A read at the times that the time control shows. */
export function read(operation, args = {}, signal) {
  return call(operation, { ...clocks(), ...args }, signal);
}

export async function call(operation, args = {}, signal) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify(args);
  const response = await request(`api/v1/${operation}`, { method: "POST", headers, body, signal });
  return response.json();
}

/** `fetch` with the user's token. Anything but success is thrown as a Refusal. */
export async function request(path, options = {}) {
  let response;
  try {
    // With credentials, a 401 would bring up the browser's own password prompt.
    const headers = { ...(await authorization()), ...options.headers };
    response = await fetch(path, { ...options, headers, credentials: "omit" });
  } catch (error) {
    if (error.name !== "TypeError") throw error;
    throw new Refusal(SILENCE);
  }
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  const refusal = new Refusal(body.error ?? { code: "E_INTERNAL", message: `The server answered ${response.status}.` });
  noteRefusal(refusal);
  throw refusal;
}
