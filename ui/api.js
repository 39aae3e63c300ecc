// Calls the server's operations.

const TOKEN = "rutter-token";

export class Failure extends Error {
  /** @param {{code: string, message: string, hint?: string | null}} error */
  constructor({ code, message, hint }) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/** Moves the token out of the address, so that no bookmark or copied link holds it. Whether it was there. */
export function takeToken() {
  const token = location.hash.match(/^#token=(\w+)$/)?.[1];
  if (!token) return false;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, "", "#/");
  return true;
}

/**
 * @template {keyof import("./types.js").Replies} Name
 * @param {Name} operation
 * @returns {Promise<import("./types.js").Replies[Name]>}
 */
export async function call(operation, request = {}) {
  const headers = { authorization: `Bearer ${localStorage.getItem(TOKEN)}` };
  const body = JSON.stringify(request);
  const response = await fetch(`/api/${operation}`, { method: "POST", headers, body }).catch(() => {
    const hint = "run `rutter ui` again, and open the address that it prints";
    throw new Failure({ code: "offline", message: "the server has stopped", hint });
  });
  const reply = await response.json();
  if (!response.ok) throw new Failure(reply.error);
  return reply;
}
