import { UploadButton } from '../actions/definition';
import type { DefinitionCounts } from '../api/types';
import { href, place } from '../lib/router';
import { Panel, View } from '../ui/basics';
import { Tabs } from '../ui/filters';
import { CountLink } from '../ui/links';
import { type Column, PagedTable, usePage } from '../ui/table';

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

export function Processes() {
  const latest = place.use().query.versions === 'all' ? undefined : true;
  const definitions = usePage<DefinitionCounts>('management/definition-statistics', { latest });
  return (
    <View title="Processes" lead="Each row counts only its own version." actions={<UploadButton />}>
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
          ]}
        />
      </Panel>
    </View>
  );
}
