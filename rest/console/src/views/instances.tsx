import { useEffect } from 'preact/hooks';
import { get, type Parameters, withQuery } from '../api/client';
import type { Execution, Instance, Page } from '../api/types';
import { duration } from '../lib/format';
import { useResource } from '../lib/resource';
import { href, navigate, place } from '../lib/router';
import { Empty, Loaded, Loading, None, Panel, Pill, View, When } from '../ui/basics';
import { Filters, Tabs, useFilters } from '../ui/filters';
import { DefinitionLink, InstanceLink } from '../ui/links';
import { type Column, PagedTable, usePage } from '../ui/table';

export const allInstances = 'history/historic-process-instances';

export function InstanceState({ of: { endTime, deleteReason } }: { of: Instance }) {
  if (!endTime) return <Pill tone="info">Running</Pill>;
  return deleteReason ? <Pill tone="neutral">Cancelled</Pill> : <Pill tone="good">Completed</Pill>;
}

export const instanceColumns: Column<Instance>[] = [
  { title: 'Instance', cell: (row) => <InstanceLink id={row.id} businessKey={row.businessKey} /> },
  { title: 'Process', cell: (row) => <DefinitionLink id={row.processDefinitionId} name={row.processDefinitionName} /> },
  { title: 'State', cell: (row) => <InstanceState of={row} /> },
  { title: 'Started', cell: (row) => <When time={row.startTime} /> },
  {
    title: 'Took',
    kind: 'number',
    cell: (row) => (row.durationInMillis === null ? <None /> : duration(row.durationInMillis)),
  },
];

const states = [
  ['', 'All'],
  ['running', 'Running'],
  ['suspended', 'Suspended'],
  ['finished', 'Finished'],
] as const;

const stateFilters: Record<string, Parameters> = {
  running: { finished: false },
  suspended: { finished: false, suspended: true },
  finished: { finished: true },
};

const fields = {
  processDefinitionKey: 'Process key',
  businessKey: 'Business key',
  variable: 'Variable, as in amount>100',
};
const linked = { processDefinitionId: 'Version', activeActivityIds: 'At' };

export function Instances() {
  const state = stateFilters[place.use().query.state ?? ''];
  // Ids rise with time, and this order needs no sorting.
  const instances = usePage<Instance>(allInstances, {
    ...useFilters(fields, linked),
    ...state,
    sort: 'id',
    order: 'desc',
  });
  return (
    <View title="Instances" actions={<Tabs name="state" label="State" choices={states} />}>
      <Filters fields={fields} linked={linked} />
      <Panel>
        <PagedTable from={instances} columns={instanceColumns} empty="No instance matches." />
      </Panel>
    </View>
  );
}

/** An execution's id begins with that of its root instance, which spares a search of all history for one that has ended. */
async function instanceOfExecution(executionId: string, signal: AbortSignal): Promise<string | undefined> {
  const rootId = executionId.match(/^(\d+)-\d+$/)?.[1];
  if (!rootId) return undefined;
  const pages = await Promise.all(
    [
      withQuery('runtime/executions', { id: executionId }),
      withQuery('history/historic-activity-instances', { executionId, processInstanceId: rootId }),
      withQuery('history/historic-activity-instances', { executionId, rootScopeId: rootId }),
    ].map((url) => get<Page<Pick<Execution, 'processInstanceId'>>>(url, signal)),
  );
  return pages.flatMap(({ data }) => data)[0]?.processInstanceId;
}

/** Where to go for an id or a business key, or null if nothing has it. */
async function lookUp(text: string, signal: AbortSignal): Promise<string | null> {
  if (!text) return null;
  const find = (filter: Parameters) => get<Page<Instance>>(withQuery(allInstances, { ...filter, size: 2 }), signal);
  const [byId, byKey] = await Promise.all([find({ id: text }), find({ businessKey: text })]);
  const [first] = [...byId.data, ...byKey.data];
  if (!first) {
    const owner = await instanceOfExecution(text, signal);
    return owner ? href(['instances', owner]) : null;
  }
  return byId.total === 0 && byKey.total > 1
    ? href(['instances'], { businessKey: text })
    : href(['instances', first.id]);
}

export function Search() {
  const text = place.use().query.q ?? '';
  const found = useResource(text, (signal) => lookUp(text, signal));
  useEffect(() => {
    if (found.data) navigate(found.data, { replace: true });
  }, [found.data]);
  return (
    <View title="Search">
      <Panel>
        <Loaded from={found}>
          {(to) => (to ? <Loading /> : <Empty>No instance has the id, execution or business key “{text}”.</Empty>)}
        </Loaded>
      </Panel>
    </View>
  );
}
