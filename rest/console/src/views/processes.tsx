import { UploadButton } from '../actions/definition';
import { get, withQuery } from '../api/client';
import type { DefinitionCounts, Page } from '../api/types';
import { counted, number } from '../lib/format';
import { useResource } from '../lib/resource';
import { href, place } from '../lib/router';
import { None, Panel, Problem, View } from '../ui/basics';
import { Tabs } from '../ui/filters';
import { CountLink } from '../ui/links';
import { type Column, PagedTable, usePage } from '../ui/table';

const statistics = 'management/definition-statistics';

export const countColumns: Column<DefinitionCounts>[] = [
  {
    title: 'Running',
    kind: 'number',
    cell: ({ running, processDefinitionId }) => (
      <CountLink count={running} tone="info" to={href(['instances'], { state: 'running', processDefinitionId })} />
    ),
  },
  {
    title: 'Dead letters',
    kind: 'number',
    cell: ({ deadLetters, processDefinitionId }) => (
      <CountLink count={deadLetters} tone="bad" to={href(['dead-letters'], { processDefinitionId })} />
    ),
  },
];

const versions = [
  ['', 'Latest versions'],
  ['all', 'All versions'],
] as const;

function OlderVersions({ of }: { of: DefinitionCounts[] }) {
  if (of.length === 0) return <None />;
  return of.map(({ processDefinitionId: id, version, running, deadLetters }) => (
    <div key={id}>
      <a href={href(['processes', id])}>
        {number(running)} running on version {version}
      </a>{' '}
      {deadLetters > 0 && (
        <a class="pill bad" href={href(['dead-letters'], { processDefinitionId: id })}>
          {counted(deadLetters, 'dead letter')}
        </a>
      )}
    </div>
  ));
}

/** The most that the API puts on a page. */
const mostVersions = 10_000;

/** The versions of these processes that still have instances. */
function useBusyVersions(rows: DefinitionCounts[]) {
  const keyIn = rows
    .filter(({ version }) => version > 1)
    .map(({ key }) => key)
    .join();
  const url = withQuery(statistics, { keyIn, sort: 'version', order: 'desc', size: mostVersions });
  return useResource(keyIn, async (signal) =>
    keyIn ? (await get<Page<DefinitionCounts>>(url, signal)).data.filter(({ running }) => running > 0) : [],
  );
}

export function Processes() {
  const latest = place.use().query.versions === 'all' ? undefined : true;
  const definitions = usePage<DefinitionCounts>(statistics, { latest });
  const busy = useBusyVersions((latest && definitions.data?.data) || []);
  const older: Column<DefinitionCounts> = {
    title: 'Older versions',
    cell: ({ key, version }) =>
      busy.data && <OlderVersions of={busy.data.filter((each) => each.key === key && each.version < version)} />,
  };
  return (
    <View title="Processes" actions={<UploadButton />}>
      {busy.error && <Problem error={busy.error} />}
      <Tabs name="versions" label="Versions" choices={versions} />
      <Panel>
        <PagedTable
          from={definitions}
          keyOf={(row) => row.processDefinitionId}
          empty="No process is deployed. Upload a model, or start the server with --deploy."
          columns={[
            {
              title: 'Process',
              cell: (row) => <a href={href(['processes', row.processDefinitionId])}>{row.name ?? row.key}</a>,
            },
            { title: 'Key', cell: (row) => <code>{row.key}</code> },
            { title: 'Version', kind: 'number', cell: (row) => row.version },
            ...countColumns,
            ...(latest ? [older] : []),
          ]}
        />
      </Panel>
    </View>
  );
}
