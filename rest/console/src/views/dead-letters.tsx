import { useState } from 'preact/hooks';
import { BulkButtons } from '../actions/bulk';
import { JobButtons } from '../actions/jobs';
import type { DeadLetterGroup, Job } from '../api/types';
import { href } from '../lib/router';
import { can } from '../lib/session';
import { Empty, LongText, Panel, View, When } from '../ui/basics';
import { Filters, useFilters } from '../ui/filters';
import { CountLink } from '../ui/links';
import { type Column, PagedTable, usePage } from '../ui/table';
import { jobColumns, jobFields, linkedJobFields } from './retries';

type Filter = Record<string, string>;

/** More of an error might not fit in a URL. */
const longestLinkedError = 500;

export const groupKey = (group: DeadLetterGroup) =>
  JSON.stringify([group.processDefinitionKey, group.activityId, group.exceptionMessage]);

function filterOf({ processDefinitionKey, activityId, exceptionMessage }: DeadLetterGroup) {
  return { processDefinitionKey, activityId, exceptionMessage: exceptionMessage ?? '' };
}

function linkTo(group: DeadLetterGroup, within: Filter): string {
  const { exceptionMessage: error, ...place } = filterOf(group);
  const byError =
    error.length > longestLinkedError
      ? { errorContains: error.slice(0, longestLinkedError) }
      : { exceptionMessage: error };
  return href(['dead-letters'], { ...within, ...place, ...byError });
}

/** `within` is the filter that the groups were counted under. */
export const groupColumns = (within: Filter = {}): Column<DeadLetterGroup>[] => [
  { title: 'Count', cell: (group) => <CountLink count={group.count} tone="bad" to={linkTo(group, within)} /> },
  { title: 'Process', cell: (group) => group.processDefinitionKey },
  { title: 'Activity', cell: (group) => <code>{group.activityId}</code> },
  { title: 'Error', kind: 'wide', cell: (group) => <LongText text={group.exceptionMessage} /> },
  {
    title: 'Actions',
    kind: 'actions',
    cell: (group) => <BulkButtons selection={{ filter: { ...within, ...filterOf(group) } }} scope="all" />,
  },
];

function Letters({ filter }: { filter: Filter }) {
  const jobs = usePage<Job>('management/deadletter-jobs', filter);
  const [ticked, setTicked] = useState<string[]>([]);
  const shown = jobs.data?.data.map(({ id }) => id) ?? [];
  // What has left the page is no longer selected.
  const jobIds = shown.filter((id) => ticked.includes(id));
  const box = (label: string, ids: string[]) => (
    <input
      type="checkbox"
      aria-label={label}
      checked={ids.every((id) => jobIds.includes(id))}
      onChange={(event) =>
        setTicked(event.currentTarget.checked ? [...jobIds, ...ids] : jobIds.filter((id) => !ids.includes(id)))
      }
    />
  );
  const select: Column<Job> = {
    title: 'Select',
    kind: 'select',
    head: box('Select this page', shown),
    cell: (job) => box(`Select ${job.businessKey ?? job.id}`, [job.id]),
  };
  return (
    <Panel
      title="One by one"
      actions={jobIds.length > 0 && <BulkButtons selection={{ jobIds }} scope={`${jobIds.length} selected`} />}
    >
      <PagedTable
        from={jobs}
        empty="No dead letter matches."
        columns={[
          ...(can('admin') ? [select] : []),
          ...jobColumns,
          { title: 'Created', cell: (job) => <When time={job.createTime} /> },
          { title: 'Actions', kind: 'actions', cell: (job) => <JobButtons job={job} /> },
        ]}
      />
    </Panel>
  );
}

export function DeadLetters() {
  const filter = useFilters(jobFields, linkedJobFields);
  const isFiltered = Object.keys(filter).length > 0;
  const groups = usePage<DeadLetterGroup>('management/deadletter-groups', filter, 'groups', 10);
  const total = groups.data?.total;
  return (
    <View
      title="Dead letters"
      lead="Jobs that have used up their attempts. Their instances stand still until you act."
      actions={
        Boolean(total) && (
          <BulkButtons
            selection={isFiltered ? { filter } : { all: true }}
            scope={isFiltered ? 'all that match' : 'everything'}
          />
        )
      }
    >
      <Filters fields={jobFields} linked={linkedJobFields} />
      {total === 0 ? (
        <Panel>
          <Empty>{isFiltered ? 'No dead letter matches.' : 'There are no dead letters.'}</Empty>
        </Panel>
      ) : (
        <>
          <Panel title="By cause">
            <PagedTable from={groups} columns={groupColumns(filter)} keyOf={groupKey} empty="" />
          </Panel>
          <Letters filter={filter} />
        </>
      )}
    </View>
  );
}
