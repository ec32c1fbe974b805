import { keyAndVersion, number } from '../lib/format';
import { href } from '../lib/router';
import { None, type Tone } from './basics';

export function InstanceLink({ id, businessKey }: { id: string | null; businessKey?: string | null }) {
  return id ? <a href={href(['instances', id])}>{businessKey || id}</a> : <None />;
}

export function DefinitionLink({ id, name }: { id: string; name?: string | null }) {
  const { key, version } = keyAndVersion(id);
  return (
    <a class="quiet" href={href(['processes', id])}>
      {name || key} <span class="muted">v{version}</span>
    </a>
  );
}

/** A count that leads to what it counts. */
export function CountLink({ count, to, tone }: { count: number; to: string; tone: Tone }) {
  if (count === 0) return <None />;
  return (
    <a class={`pill ${tone}`} href={to}>
      {number(count)}
    </a>
  );
}

export const stuckList = href(['waits'], { waitsFor: 'nothing' });
