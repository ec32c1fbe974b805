// Data from the server that keeps itself current.
import { useEffect, useState } from 'preact/hooks';
import { get, type Parameters, withQuery } from '../api/client';

/** After a failed refresh it has both: the last data, and the error. */
export interface Resource<T> {
  data?: T;
  error?: Error;
}

const pollMillis = 5000;
/** Jobs that an action has set off have often run by then. */
const followUpMillis = 1000;
const refreshes = new EventTarget();

/** Loads everything on the page again, now and shortly. */
export function refresh() {
  const announce = () => refreshes.dispatchEvent(new Event('refresh'));
  announce();
  setTimeout(announce, followUpMillis);
}

document.addEventListener('visibilitychange', () => {
  if (!document.hidden) refreshes.dispatchEvent(new Event('refresh'));
});

type Load<T> = (signal: AbortSignal) => Promise<T>;

/** Calls `load` when `key` changes. It repeats while the tab is visible if `isLive`, and otherwise until it succeeds. */
export function useResource<T>(key: string, load: Load<T>, isLive = true): Resource<T> {
  const [state, setState] = useState<Resource<T> & { key?: string }>({});
  useEffect(() => {
    let attempt = new AbortController();
    let timer = 0;
    let isSettled = false;
    function stop() {
      attempt.abort();
      clearTimeout(timer);
    }
    async function run() {
      if (isSettled) return;
      stop();
      attempt = new AbortController();
      const { signal } = attempt;
      const began = performance.now();
      const outcome: Resource<T> = await load(signal).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (signal.aborted) return;
      isSettled = !isLive && !outcome.error;
      setState((old) => ({ key, data: old.key === key ? old.data : undefined, ...outcome }));
      // A slow query is asked less often, so that an open tab takes little of the server's time.
      timer = setTimeout(() => document.hidden || run(), Math.max(pollMillis, 5 * (performance.now() - began)));
    }
    run();
    refreshes.addEventListener('refresh', run);
    return () => {
      stop();
      refreshes.removeEventListener('refresh', run);
    };
  }, [key, isLive]);
  return state.key === key ? state : {};
}

export function useGet<T>(target: string, parameters?: Parameters, isLive = true): Resource<T> {
  const url = withQuery(target, parameters);
  return useResource(url, (signal) => get<T>(url, signal), isLive);
}
