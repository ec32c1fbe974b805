// For a dialog whose work takes many calls.
import { useLayoutEffect, useState } from 'preact/hooks';
import { number } from '../lib/format';

/** Aborts when the component leaves the page, which is how closing a dialog stops its work. */
export function useClosed(): AbortSignal {
  const [closing] = useState(() => new AbortController());
  useLayoutEffect(() => () => closing.abort(), [closing]);
  return closing.signal;
}

export const Progress = ({ done, total }: { done: number; total: number }) => (
  <label class="field">
    <span>
      {number(done)} of {number(Math.max(total, done))}
    </span>
    <progress value={done} max={total} />
  </label>
);
