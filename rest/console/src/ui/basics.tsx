// The parts that every view is made of.
import type { ComponentChildren } from 'preact';
import { useEffect, useId } from 'preact/hooks';
import { dateAndTime, relative } from '../lib/format';
import { type Resource, refresh } from '../lib/resource';

export type Tone = 'neutral' | 'good' | 'info' | 'warn' | 'bad';

export interface Parent {
  children?: ComponentChildren;
}

interface ViewProps extends Parent {
  title: string;
  status?: ComponentChildren;
  lead?: ComponentChildren;
  actions?: ComponentChildren;
}

export function View({ title, status, lead, actions, children }: ViewProps) {
  useEffect(() => {
    document.title = `${title} · Sluice`;
  }, [title]);
  return (
    <>
      <header class="view-head">
        <div>
          <div class="view-title">
            <h1>{title}</h1>
            {status}
          </div>
          {lead && <p class="muted">{lead}</p>}
        </div>
        <div class="buttons">{actions}</div>
      </header>
      {children}
    </>
  );
}

export function Panel({ title, actions, children }: Parent & { title?: string; actions?: ComponentChildren }) {
  const id = useId();
  return (
    <section class="panel" aria-labelledby={title && id}>
      {title && (
        <header>
          <h2 id={id}>{title}</h2>
          <div class="buttons">{actions}</div>
        </header>
      )}
      {children}
    </section>
  );
}

export const Pill = ({ tone, children }: Parent & { tone: Tone }) => <span class={`pill ${tone}`}>{children}</span>;

export const Empty = ({ children }: Parent) => <p class="empty">{children}</p>;

export const None = () => <span class="muted">–</span>;

export const Loading = () => (
  <p class="empty loading" role="status">
    Loading…
  </p>
);

export function Problem({ error, retry, prefix }: { error: Error; retry?: () => void; prefix?: string }) {
  return (
    <div class="notice bad" role="alert">
      <span>
        {prefix}
        {error.message.charAt(0).toUpperCase() + error.message.slice(1)}
      </span>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

/** Shows `children` once there is data, and otherwise why there is none. */
export function Loaded<T>({ from, children }: { from: Resource<T>; children: (data: T) => ComponentChildren }) {
  const { data, error } = from;
  return (
    <>
      {error && <Problem error={error} retry={refresh} prefix={data === undefined ? '' : 'Not up to date. '} />}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}

export function When({ time }: { time: string | null }) {
  if (!time) return <None />;
  return (
    <time dateTime={time} title={dateAndTime(time)}>
      {relative(time)}
    </time>
  );
}

const foldedLength = 200;

/** An error or a value. A long one opens on demand. */
export function LongText({ text }: { text: string | null }) {
  if (!text) return <None />;
  if (text.length <= foldedLength) return <span class="long-text">{text}</span>;
  return (
    <details class="long-text">
      <summary>{text.slice(0, foldedLength)}…</summary>
      <pre>{text}</pre>
    </details>
  );
}

/** Leaves out those that have no value. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  const given = Object.entries(of).filter(([, value]) => value);
  return (
    <dl class="facts">
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
