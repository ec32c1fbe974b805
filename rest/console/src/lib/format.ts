export const number = (value: number) => value.toLocaleString('en');

/** Such as "1 instance" or "1,200 instances". */
export const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

const compactFormat = new Intl.NumberFormat('en', { notation: 'compact' });
export const compact = (value: number) => compactFormat.format(value);

const units = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

/** In its two largest units. */
export function duration(millis: number): string {
  if (millis < 1000) return `${Math.round(millis)} ms`;
  if (millis < 10_000) return `${Number((millis / 1000).toFixed(1))} s`;
  const parts = units.map(([unit, size], at) => ({
    unit,
    amount: Math.floor((millis % (units[at - 1]?.[1] ?? Number.POSITIVE_INFINITY)) / size),
  }));
  const first = parts.findIndex(({ amount }) => amount > 0);
  const shown = parts.slice(first, first + 2).filter(({ amount }) => amount > 0);
  return shown.map(({ amount, unit }) => `${amount} ${unit}`).join(' ');
}

/** Such as "40 s ago", "5 min ago" or "in 1 h 48 min". */
export function relative(time: string): string {
  const millis = Date.now() - Date.parse(time);
  const span = Math.abs(millis);
  if (span < 1000) return 'now';
  const precision = span < 60_000 ? 1000 : 60_000;
  const amount = duration(span - (span % precision));
  return millis > 0 ? `${amount} ago` : `in ${amount}`;
}

export const dateAndTime = (time: string) =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });

/** "serviceTask" becomes "Service task". */
export function words(name: string): string {
  const spaced = name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

/** The parts of a definition's id, which is KEY:VERSION:NUMBER. */
export function keyAndVersion(definitionId: string) {
  const [, key = definitionId, version = ''] = definitionId.match(/^(.*):(\d+):\d+$/) ?? [];
  return { key, version };
}
