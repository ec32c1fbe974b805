// JSON in which every number keeps its digits. One that a double would print differently stays as its source text,
// which JSON.stringify writes out as it came.

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

export const keepsDigits = 'rawJSON' in JSON;

export function parseJson(text: string): unknown {
  return JSON.parse(text, (_key, value, context?: { source: string }) =>
    typeof value === 'number' && context && String(value) !== context.source ? JSON.rawJSON(context.source) : value,
  );
}
