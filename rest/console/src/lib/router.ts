// The address bar holds the view, its filters and its pages.
import { store } from './store';

/** The server's root as the browser sees it, which has a prefix behind some proxies. It ends in a slash. */
export const root = new URL(document.baseURI).pathname;
const views = `${root}console/`;

/** An empty value removes its parameter. */
type Query = Record<string, string | number | null | undefined>;

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function read() {
  const { pathname, search } = location;
  const segments = pathname.startsWith(views) ? pathname.slice(views.length).split('/') : [];
  return { path: segments.filter(Boolean).map(decode), query: Object.fromEntries(new URLSearchParams(search)) };
}

export const place = store(read());

export function href(path: string[], query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  const segments = path.map((segment) => encodeURIComponent(segment).replaceAll('%3A', ':'));
  return (
    (path.length > 0 ? views + segments.join('/') : root) + (given.length > 0 ? `?${new URLSearchParams(given)}` : '')
  );
}

/** The present view with some parameters changed. */
export const hrefWith = (changes: Query) => href(place.get().path, { ...place.get().query, ...changes });

export function navigate(target: string, { replace = false } = {}) {
  const from = location.pathname;
  history[replace ? 'replaceState' : 'pushState'](null, '', target);
  if (location.pathname !== from) scrollTo(0, 0);
  place.set(read());
}

/** Makes links between views work without loading the page again. */
export function followLinks() {
  // The page's base is relative, so it would move with the address.
  document.querySelector('base')?.setAttribute('href', root);
  addEventListener('popstate', () => place.set(read()));
  document.addEventListener('click', (event) => {
    const link = (event.target as Element).closest('a');
    const isPlain = !event.ctrlKey && !event.metaKey && !event.shiftKey && !event.altKey;
    if (!link || !isPlain || link.target || link.download || link.origin !== location.origin) return;
    event.preventDefault();
    // Those of a diagram's breadcrumbs do their own work, and by the page's base would lead to the overview.
    if (!link.getAttribute('href')?.startsWith('#')) navigate(link.href);
  });
}
