import type { Tone } from '../ui/basics';

export interface Badge {
  elementId: string;
  tone: Tone;
  count: number;
  /** What it counts, such as "waiting". */
  noun: string;
  href?: string;
}

/** What is shown on top of a diagram. */
export interface Marks {
  badges: Badge[];
  /** Text under an element, by its id. */
  notes?: [string, string][];
  /** The ids of the nodes and flows that an instance has passed. */
  visited?: string[];
}

const byUrgency: Tone[] = ['bad', 'warn', 'info'];

/** The element that most needs an operator. */
export function mostUrgent(badges: Badge[]): string | undefined {
  return byUrgency.flatMap((tone) => badges.find((badge) => badge.tone === tone && badge.count > 0) ?? [])[0]
    ?.elementId;
}
