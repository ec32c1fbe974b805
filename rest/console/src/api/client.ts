// Calls to the public REST API.
import { root } from '../lib/router';
import { parseJson } from './json';

/** Those that are empty or absent are left out. */
export type Parameters = Record<string, string | number | boolean | null | undefined>;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Gets a "lost" event when the server no longer knows the session. */
export const sessionEvents = new EventTarget();

/** A path in which each value stays one segment. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  // A browser resolves these whatever their encoding, so the request would reach another record.
  const unfit = values.find((value) => /^\.{0,2}$/.test(value));
  if (unfit !== undefined) throw new Error(`“${unfit}” cannot be part of a URL. Use the sluice command for this.`);
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function withQuery(target: string, parameters: Parameters = {}): string {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? '') !== '');
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `${target}?${query}` : target;
}

/** Throws ApiError unless the answer is a success. */
export async function request(target: string, init: RequestInit = {}): Promise<Response> {
  const headers = { 'Sluice-Session': 'cookie', ...init.headers };
  const reply = await fetch(`${root}process-api/${target}`, { ...init, headers, cache: 'no-store' }).catch(() => {
    throw new ApiError(0, 'The server cannot be reached.');
  });
  if (reply.ok) return reply;
  if (reply.status === 401) sessionEvents.dispatchEvent(new Event('lost'));
  const body = await reply.json().catch(() => null);
  throw new ApiError(reply.status, body?.exception ?? `The server answered with status ${reply.status}.`);
}

/** A reply with no body gives undefined. */
export async function call<T>(target: string, init: RequestInit): Promise<T> {
  const text = await (await request(target, init)).text();
  return (text ? parseJson(text) : undefined) as T;
}

export const get = <T>(target: string, signal?: AbortSignal) => call<T>(target, { signal });

function withBody(method: string) {
  return <T = void>(target: string, body: unknown = {}) =>
    call<T>(target, { method, body: JSON.stringify(body), headers: { 'Content-Type': 'application/json' } });
}

export const post = withBody('POST');
export const put = withBody('PUT');
export const remove = (target: string) => call<void>(target, { method: 'DELETE' });
