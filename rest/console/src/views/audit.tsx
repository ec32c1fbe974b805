import { dateAndTime } from '../lib/format';
import { LongText, None, Panel, View } from '../ui/basics';
import { Filters, useFilters } from '../ui/filters';
import { InstanceLink } from '../ui/links';
import { PagedTable, usePage } from '../ui/table';

interface Entry {
  id: string;
  time: string;
  user: string | null;
  action: string;
  target: string | null;
  processInstanceId: string | null;
  detail: string | null;
}

const fields = { user: 'Account', action: 'Action', processInstanceId: 'Instance id' };

export function Audit() {
  const entries = usePage<Entry>('management/audit', { ...useFilters(fields), sort: 'time', order: 'desc' });
  return (
    <View title="Audit trail" lead="Who repaired what, newest first.">
      <Filters fields={fields} />
      <Panel>
        <PagedTable
          from={entries}
          empty="No entry matches."
          columns={[
            { title: 'Time', cell: ({ time }) => <time dateTime={time}>{dateAndTime(time)}</time> },
            { title: 'Account', cell: (entry) => entry.user ?? <None /> },
            { title: 'Action', cell: (entry) => entry.action },
            { title: 'Target', cell: (entry) => entry.target ?? <None /> },
            { title: 'Instance', cell: (entry) => <InstanceLink id={entry.processInstanceId} /> },
            { title: 'Detail', kind: 'wide', cell: (entry) => <LongText text={entry.detail} /> },
          ]}
        />
      </Panel>
    </View>
  );
}
