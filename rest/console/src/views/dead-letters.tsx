import { useState } from 'preact/hooks';
import { BulkButtons } from '../actions/bulk';
import { JobButtons } from '../actions/jobs';
import type { DeadLetterGroup, Job } from '../api/types';
import { number } from '../lib/format';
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

function filterOf({ processDefinitionKey, activityId, exceptionMessage }: DeadLetterGroup, byError: boolean): Filter {
  return { processDefinitionKey, activityId, ...(byError && { exceptionMessage: exceptionMessage ?? '' }) };
}

function linkTo({ exceptionMessage: error = '', ...rest }: Filter): string {
  const byError =
    error.length > longestLinkedError
      ? { errorContains: error.slice(0, longestLinkedError) }
      : { exceptionMessage: error };
  return href(['dead-letters'], { ...rest, ...byError });
}

/** `within` is the filter that the groups were counted under. */
export function groupColumns(byError: boolean, within: Filter = {}): Column<DeadLetterGroup>[] {
  const only = (group: DeadLetterGroup) => ({ ...within, ...filterOf(group, byError) });
  return [
    { title: 'Count', cell: (group) => <CountLink count={group.count} tone="bad" to={linkTo(only(group))} /> },
    { title: 'Process', cell: (group) => group.processDefinitionKey },
    { title: 'Activity', cell: (group) => <code>{group.activityId}</code> },
    {
      title: 'Error',
      kind: 'wide',
      cell: (group) => (
        <>
          {group.errors > 1 && <a href={linkTo(only(group))}>{number(group.errors)} different errors, such as</a>}
          <LongText text={group.exceptionMessage} />
        </>
      ),
    },
    {
      title: 'Actions',
      kind: 'actions',
      cell: (group) => <BulkButtons selection={{ filter: only(group) }} scope="all" />,
    },
  ];
}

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
  // Errors that hold an id make a group each, so they are told apart only within an activity.
  const byError = 'activityId' in filter;
  const groups = usePage<DeadLetterGroup>('management/deadletter-groups', { ...filter, byError }, 'groups', 10);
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
          <Panel title={byError ? 'By error' : 'By activity'}>
            <PagedTable from={groups} columns={groupColumns(byError, filter)} keyOf={groupKey} empty="" />
          </Panel>
          <Letters filter={filter} />
        </>
      )}
    </View>
  );
}
