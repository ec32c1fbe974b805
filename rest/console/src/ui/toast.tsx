// A short note that something is done.
import { store } from '../lib/store';

const note = store<{ text: string; isFailure: boolean } | null>(null);
const leastMillis = 5000;
const millisPerLetter = 80;
let timer = 0;

export function toast(text: string, isFailure = false) {
  note.set({ text, isFailure });
  clearTimeout(timer);
  timer = setTimeout(() => note.set(null), leastMillis + millisPerLetter * text.length);
}

export const toastFailure = (error: Error) => toast(error.message, true);

export function Toast() {
  const now = note.use();
  return <div role="status">{now && <p class={now.isFailure ? 'toast failure' : 'toast'}>{now.text}</p>}</div>;
}
