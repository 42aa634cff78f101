// A failure that is not the workbench's own fault, in words for the user.
export class Refusal extends Error {
  constructor({ code, message, details = {} }) {
    super(message);
    Object.assign(this, { code, details });
  }
}

export const SILENCE = { code: "E_UNAVAILABLE", message: "The server does not answer. Is kg still running?" };
