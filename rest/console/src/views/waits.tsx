// Waits, oldest first, which is how a callback that never came is noticed.
import { RemedyButtons } from '../actions/waits';
import type { Wait } from '../api/types';
import { duration } from '../lib/format';
import { place } from '../lib/router';
import { LongText, Panel, Pill, View } from '../ui/basics';
import { Filters, Tabs, useFilters } from '../ui/filters';
import { DefinitionLink, InstanceLink } from '../ui/links';
import { type Column, PagedTable, usePageBeforeTotal } from '../ui/table';

const awaited: Record<string, string> = {
  trigger: 'A trigger or callback',
  task: 'A user task',
  job: 'A job or timer',
  join: 'Other paths',
  event: 'An event',
};

export const isTroubled = ({ waitsFor, jobState, suspended }: Wait) =>
  waitsFor === 'nothing' || jobState !== null || suspended;

export function Awaited({ wait }: { wait: Wait }) {
  const { waitsFor, jobState, suspended } = wait;
  if (!isTroubled(wait)) return awaited[waitsFor] ?? waitsFor;
  return (
    <>
      {waitsFor === 'nothing' && <Pill tone="bad">Nothing: it is stuck</Pill>}
      {jobState === 'dead' && <Pill tone="bad">Dead letter</Pill>}
      {jobState === 'retrying' && <Pill tone="warn">Retrying</Pill>} {suspended && <Pill tone="warn">Suspended</Pill>}
    </>
  );
}

export const waitColumns: Column<Wait>[] = [
  {
    title: 'Waits for',
    cell: (wait) => (
      <>
        <Awaited wait={wait} />
        {wait.exceptionMessage && <LongText text={wait.exceptionMessage} />}
      </>
    ),
  },
  {
    title: 'Age',
    cell: ({ since }) => (
      <time dateTime={since} title={since}>
        {duration(Math.max(0, Date.now() - Date.parse(since)))}
      </time>
    ),
  },
];

const ages = [
  ['', 'Any age'],
  ['PT1M', 'Over a minute'],
  ['PT1H', 'An hour'],
  ['P1D', 'A day'],
  ['P7D', 'A week'],
] as const;

const kinds = [
  ['', 'All'],
  ['trigger', 'Callbacks'],
  ['task', 'User tasks'],
  ['job', 'Jobs and timers'],
  ['event', 'Events'],
  ['join', 'Joins'],
  ['nothing', 'Stuck'],
] as const;

const fields = { processDefinitionKey: 'Process key', activityId: 'Activity id', businessKey: 'Business key' };
const linked = { processDefinitionId: 'Version' };

export function Waits() {
  const { olderThan, waitsFor } = place.use().query;
  const waits = usePageBeforeTotal<Wait>('runtime/waits', { ...useFilters(fields, linked), olderThan, waitsFor });
  return (
    <View
      title="Waits"
      lead="Oldest first. A callback that never came shows up at the top."
      actions={<Tabs name="olderThan" label="Age" choices={ages} />}
    >
      <Tabs name="waitsFor" label="Waits for" choices={kinds} />
      <Filters fields={fields} linked={linked} />
      <Panel>
        <PagedTable
          from={waits}
          empty="No wait matches."
          columns={[
            {
              title: 'Instance',
              cell: (wait) => <InstanceLink id={wait.processInstanceId} businessKey={wait.businessKey} />,
            },
            { title: 'Process', cell: (wait) => <DefinitionLink id={wait.processDefinitionId} /> },
            { title: 'Activity', cell: (wait) => <code>{wait.activityId}</code> },
            ...waitColumns,
            { title: 'Actions', kind: 'actions', cell: (wait) => <RemedyButtons wait={wait} /> },
          ]}
        />
      </Panel>
    </View>
  );
}
