// What surrounds every view: the navigation, the search box and the account.
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { Overview } from '../api/types';
import { compact } from '../lib/format';
import { useGet } from '../lib/resource';
import { href, navigate, place, root } from '../lib/router';
import { can, logOut } from '../lib/session';
import { type Parent, Pill, type Tone } from './basics';
import { Dialogs } from './dialog';
import { onSubmit, textOf } from './fields';
import { Icon, type IconName } from './icon';
import { stuckList } from './links';
import { Toast, toastFailure } from './toast';

type Count = 'retrying' | 'deadLetters' | 'stuck' | 'userTasks' | 'unmatchedMessages';

const sections: { name: IconName; label: string; to?: string; count?: Count; tone?: Tone }[] = [
  { name: 'overview', label: 'Overview', to: root },
  { name: 'processes', label: 'Processes' },
  { name: 'instances', label: 'Instances' },
  { name: 'waits', label: 'Waits' },
  { name: 'retries', label: 'Retrying', count: 'retrying', tone: 'warn' },
  { name: 'dead-letters', label: 'Dead letters', count: 'deadLetters', tone: 'bad' },
  { name: 'stuck', label: 'Stuck', to: stuckList, count: 'stuck', tone: 'bad' },
  { name: 'start-triggers', label: 'Start triggers' },
  { name: 'tasks', label: 'User tasks', count: 'userTasks' },
  { name: 'messages', label: 'Messages', count: 'unmatchedMessages' },
  { name: 'audit', label: 'Audit trail' },
];

function Navigation() {
  const { path, query } = place.use();
  const { data } = useGet<Overview>('management/overview', { period: 'PT1H' });
  const hasStuck = Boolean(data?.stuck);
  const current = hasStuck && path[0] === 'waits' && query.waitsFor === 'nothing' ? 'stuck' : (path[0] ?? 'overview');
  const shown = sections.filter(({ name }) => name !== 'stuck' || hasStuck);
  return (
    <nav aria-label="Views">
      {shown.map(({ name, label, to = href([name]), count, tone = 'neutral' }) => (
        <a key={name} href={to} aria-current={name === current ? 'page' : undefined}>
          <Icon name={name} />
          {label}
          {count && data && data[count] > 0 && <Pill tone={tone}>{compact(data[count])}</Pill>}
        </a>
      ))}
    </nav>
  );
}

function SearchBox() {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent) {
      if (event.key !== '/' || (event.target as Element).closest('input, textarea, select, dialog')) return;
      event.preventDefault();
      input.current?.select();
      input.current?.focus();
    }
    document.addEventListener('keydown', focusOnSlash);
    return () => document.removeEventListener('keydown', focusOnSlash);
  }, []);
  const label = 'Find an instance by id or business key';
  return (
    <search>
      <form onSubmit={onSubmit((form) => navigate(href(['search'], { q: textOf(form, 'q').trim() })))}>
        <Icon name="search" />
        <input ref={input} type="search" name="q" aria-label={label} placeholder={label} autocomplete="off" required />
        <kbd>/</kbd>
      </form>
    </search>
  );
}

export function Shell({ user, children }: Parent & { user: string }) {
  const main = useRef<HTMLElement>(null);
  const view = place.use().path.join('/');
  const shown = useRef(view);
  // As after a page load, the keyboard and screen readers go on from the top of the new view.
  useLayoutEffect(() => {
    if (shown.current !== view) main.current?.focus({ preventScroll: true });
    shown.current = view;
  }, [view]);
  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <aside>
        <a class="brand" href={root}>
          <Icon name="logo" />
          Sluice
        </a>
        {can('read') && <Navigation />}
        <a class="licences" href={`${root}console/assets/licences.txt`} target="_blank" rel="noreferrer">
          Licences
        </a>
      </aside>
      <header class="top">
        {can('read') && <SearchBox />}
        <span class="user muted">{user}</span>
        <button type="button" onClick={() => logOut().catch(toastFailure)}>
          Log out
        </button>
      </header>
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
      <Dialogs />
      <Toast />
    </div>
  );
}
