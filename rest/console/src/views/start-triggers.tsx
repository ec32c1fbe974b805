import { SetAsideButtons, TriggerButtons } from '../actions/start-triggers';
import { path } from '../api/client';
import type { StartRequest, StartTrigger } from '../api/types';
import { number, words } from '../lib/format';
import { useGet } from '../lib/resource';
import { href, place } from '../lib/router';
import { Facts, Loaded, LongText, Panel, Pill, type Tone, View, When } from '../ui/basics';
import { Tabs } from '../ui/filters';
import { InstanceLink } from '../ui/links';
import { type Column, PagedTable, usePage } from '../ui/table';

const stateTones: Record<string, Tone> = {
  running: 'good',
  waiting: 'good',
  failing: 'bad',
  error: 'bad',
  offline: 'warn',
  full: 'warn',
  paused: 'warn',
};
const statusTones: Record<string, Tone> = {
  setAside: 'bad',
  running: 'info',
  buffered: 'info',
  expired: 'warn',
  completed: 'good',
  delivered: 'good',
};

/** What is wrong with it now, if anything. */
const faultOf = ({ state, fileError, lastError }: StartTrigger) =>
  fileError ?? (stateTones[state] === 'bad' ? lastError : null);

export const isUnhealthy = (trigger: StartTrigger) =>
  stateTones[trigger.state] !== 'good' || trigger.setAside > 0 || Boolean(trigger.fileError);

export const TriggerName = ({ name }: { name: string }) => <a href={href(['start-triggers', name])}>{name}</a>;

export const TriggerState = ({ of: { state, fileError } }: { of: StartTrigger }) => (
  <>
    <Pill tone={stateTones[state] ?? 'neutral'}>{words(state)}</Pill> {fileError && <Pill tone="bad">Broken file</Pill>}
  </>
);

const eventColumns: Column<StartRequest>[] = [
  { title: 'Event', cell: (row) => row.label ?? row.id },
  { title: 'Time', cell: (row) => <When time={row.time} /> },
  { title: 'Status', cell: (row) => <Pill tone={statusTones[row.status] ?? 'neutral'}>{words(row.status)}</Pill> },
  {
    title: 'Outcome',
    kind: 'wide',
    cell: (row) =>
      row.processInstanceId ? <InstanceLink id={row.processInstanceId} /> : <LongText text={row.exceptionMessage} />,
  },
  { title: 'Actions', kind: 'actions', cell: (row) => row.status === 'setAside' && <SetAsideButtons request={row} /> },
];

const newestFirst = { sort: 'time', order: 'desc' };

const triggerColumns: Column<StartTrigger>[] = [
  {
    title: 'Trigger',
    cell: ({ name, kind, target }) => (
      <>
        <TriggerName name={name} />
        <small>{[kind, target].filter(Boolean).join(' → ')}</small>
      </>
    ),
  },
  {
    title: 'State',
    cell: (trigger) => (
      <>
        <TriggerState of={trigger} />
        {faultOf(trigger) && <LongText text={faultOf(trigger)} />}
      </>
    ),
  },
  { title: 'Last event', cell: (trigger) => <When time={trigger.lastEventTime} /> },
  { title: 'Next', cell: (trigger) => <When time={trigger.nextTime} /> },
  { title: 'Running', kind: 'number', cell: (trigger) => number(trigger.runningInstances) },
  { title: 'Actions', kind: 'actions', cell: (trigger) => <TriggerButtons trigger={trigger} /> },
];

export function StartTriggers() {
  const triggers = usePage<StartTrigger>('runtime/start-triggers', {});
  const setAside = usePage<StartRequest>('runtime/start-requests', { setAside: true, ...newestFirst }, 'aside');
  const trigger: Column<StartRequest> = { title: 'Trigger', cell: (row) => <TriggerName name={row.trigger} /> };
  return (
    <View title="Start triggers" lead="Schedules, folders, mailboxes, queues and webhooks that start processes.">
      <Panel>
        <PagedTable
          from={triggers}
          columns={triggerColumns}
          keyOf={({ name }) => name}
          empty="There are no start triggers. Start the server with --triggers DIR to load some."
        />
      </Panel>
      <Panel title="Events set aside">
        <PagedTable from={setAside} columns={[trigger, ...eventColumns]} empty="No event is set aside." />
      </Panel>
    </View>
  );
}

const eventKinds = [
  ['', 'All'],
  ['setAside', 'Set aside'],
] as const;

function Details({ trigger }: { trigger: StartTrigger }) {
  const { name, nextTime, lastError, lastErrorTime } = trigger;
  const setAside = place.use().query.events === 'setAside' || undefined;
  const events = usePage<StartRequest>('runtime/start-requests', { trigger: name, setAside, ...newestFirst });
  const fault = faultOf(trigger);
  return (
    <View title={name} status={<TriggerState of={trigger} />} actions={<TriggerButtons trigger={trigger} />}>
      <Facts
        of={{
          Kind: trigger.kind,
          Starts: trigger.target,
          Address: trigger.address,
          'Defined by': trigger.origin,
          Next: nextTime && <When time={nextTime} />,
          Running: number(trigger.runningInstances),
          'Last error': lastErrorTime && (
            <>
              <When time={lastErrorTime} /> {lastError !== fault && <LongText text={lastError} />}
            </>
          ),
        }}
      />
      {fault && <p class="notice bad">{fault}</p>}
      <Panel title="Events" actions={<Tabs name="events" label="Events" choices={eventKinds} />}>
        <PagedTable from={events} columns={eventColumns} empty="There are no such events." />
      </Panel>
    </View>
  );
}

export function StartTriggerView({ name }: { name: string }) {
  const trigger = useGet<StartTrigger>(path`runtime/start-triggers/${name}`);
  return <Loaded from={trigger}>{(loaded) => <Details trigger={loaded} />}</Loaded>;
}
