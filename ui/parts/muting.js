// "Never show this again", and its reverse.

import { act, action } from "../acting.js";
import { call } from "../api.js";
import { button } from "../dom.js";
import { toast } from "./feedback.js";

/** @param {string} ref @param {boolean} undo */
async function mute(ref, undo) {
  await call("mute", { ref, undo });
  // A note or a document is muted whole.
  const subject = ref.startsWith("session:") ? ref : ref.replace(/#[^#]*$/, "");
  if (undo) return toast(`\`${subject}\` may be recalled again.`);
  const reverse = button("Undo", () => act(() => mute(ref, true)));
  toast(`\`${subject}\` is never recalled unasked again on this device.`, { action: reverse });
}

/** @param {string} ref @param {boolean} isMuted */
export function muteButton(ref, isMuted) {
  const label = isMuted ? "Allow it again" : "Never show this again";
  return action(label, () => mute(ref, isMuted), { name: "mute" });
}
