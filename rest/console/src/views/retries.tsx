// Jobs that have failed and still have attempts.
import { JobButtons } from '../actions/jobs';
import type { Job } from '../api/types';
import { LongText, Panel, View, When } from '../ui/basics';
import { Filters, useFilters } from '../ui/filters';
import { DefinitionLink, InstanceLink } from '../ui/links';
import { type Column, PagedTable, usePage } from '../ui/table';

export const jobFields = {
  processDefinitionKey: 'Process key',
  activityId: 'Activity id',
  errorContains: 'Error contains',
};
export const linkedJobFields = { processDefinitionId: 'Version', exceptionMessage: 'Error' };

export const jobColumns: Column<Job>[] = [
  { title: 'Instance', cell: (job) => <InstanceLink id={job.processInstanceId} businessKey={job.businessKey} /> },
  {
    title: 'Activity',
    cell: (job) => (
      <>
        {job.elementName ?? job.elementId}
        <small>
          <DefinitionLink id={job.processDefinitionId} />
        </small>
      </>
    ),
  },
  { title: 'Error', kind: 'wide', cell: (job) => <LongText text={job.exceptionMessage} /> },
];

export function Retries() {
  const filters = useFilters(jobFields, linkedJobFields);
  const jobs = usePage<Job>('management/all-jobs', {
    ...filters,
    state: 'scheduled,ready,running',
    withException: true,
  });
  return (
    <View title="Retrying" lead="Jobs that have failed and will be tried again.">
      <Filters fields={jobFields} linked={linkedJobFields} />
      <Panel>
        <PagedTable
          from={jobs}
          empty="No job is being retried."
          columns={[
            ...jobColumns,
            { title: 'Attempts left', kind: 'number', cell: (job) => job.retries },
            { title: 'Next', cell: (job) => <When time={job.dueDate} /> },
            { title: 'Actions', kind: 'actions', cell: (job) => <JobButtons job={job} /> },
          ]}
        />
      </Panel>
    </View>
  );
}
