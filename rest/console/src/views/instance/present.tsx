// What a running instance is held up by.
import { JobButtons } from '../../actions/jobs';
import { WaitButtons } from '../../actions/waits';
import { path } from '../../api/client';
import type { Instance, Job, Page, Wait } from '../../api/types';
import { labelOf, type Model } from '../../diagram/model';
import { counted, dateAndTime, words } from '../../lib/format';
import { useGet } from '../../lib/resource';
import { Loaded, LongText, None, Panel, Pill, Problem, When } from '../../ui/basics';
import { DefinitionLink, InstanceLink } from '../../ui/links';
import { PagedTable, Pager, usePage } from '../../ui/table';
import { allInstances, instanceColumns } from '../instances';
import { Awaited, isTroubled, waitColumns } from '../waits';

const jobList = 'management/all-jobs';

interface Attempt {
  time: string;
  error: string;
}

function Failure({ job, isCalled }: { job: Job; isCalled: boolean }) {
  const attempts = useGet<{ attempts: Attempt[] }>(path`management/jobs/${job.id}/attempts`);
  const isDead = job.state === 'dead';
  return (
    <section class={isDead ? 'panel failure bad' : 'panel failure warn'}>
      <header>
        <h2>
          “{job.elementName ?? job.elementId}” {isDead ? 'is a dead letter' : 'is being retried'}
        </h2>
        {isCalled && (
          <span>
            in the called instance <InstanceLink id={job.processInstanceId} /> of{' '}
            <DefinitionLink id={job.processDefinitionId} />
          </span>
        )}
        {job.state === 'scheduled' && (
          <span class="muted">
            {counted(job.retries, 'attempt')} left, the next <When time={job.dueDate} />
          </span>
        )}
        <div class="buttons">
          <JobButtons job={job} />
        </div>
      </header>
      <Loaded from={attempts}>
        {({ attempts }) => (
          <ol class="attempts" aria-label="Failed attempts">
            {attempts.length === 0 && <LongText text={job.exceptionMessage} />}
            {attempts
              .map(({ time, error }, at) => (
                <li key={at}>
                  <span>Attempt {at + 1}</span>
                  <time dateTime={time}>{dateAndTime(time)}</time>
                  <LongText text={error} />
                </li>
              ))
              .reverse()}
          </ol>
        )}
      </Loaded>
    </section>
  );
}

export function Failures({ id }: { id: string }) {
  const failed = usePage<Job>(jobList, { processInstanceIdWithChildren: id, withException: true }, 'failures', 3);
  return (
    <>
      {failed.error && <Problem error={failed.error} />}
      {failed.data?.data.map((job) => (
        <Failure key={job.id} job={job} isCalled={job.processInstanceId !== id} />
      ))}
      {failed.data && <Pager of={failed} total={failed.data.total} />}
    </>
  );
}

export function Waits({ id, model }: { id: string; model?: Model }) {
  const waits = usePage<Wait>('runtime/waits', { processInstanceId: id }, 'waits', 10);
  if (waits.data?.total === 0) return null;
  return (
    <Panel title="Waits">
      <PagedTable
        from={waits}
        empty=""
        columns={[
          { title: 'Activity', cell: (wait) => labelOf(model, wait.activityId) },
          ...waitColumns,
          { title: 'Execution', cell: (wait) => <code>{wait.id}</code> },
          {
            title: 'Actions',
            kind: 'actions',
            cell: (wait) => <WaitButtons wait={wait} label={labelOf(model, wait.activityId)} />,
          },
        ]}
      />
    </Panel>
  );
}

export function Jobs({ id }: { id: string }) {
  const jobs = usePage<Job>(jobList, { processInstanceId: id }, 'jobs', 10);
  // Those that have failed are shown above, with their attempts.
  if (!jobs.data || (jobs.data.total <= jobs.size && jobs.data.data.every((job) => job.exceptionMessage))) return null;
  return (
    <Panel title="Jobs and timers">
      <PagedTable
        from={jobs}
        empty=""
        columns={[
          { title: 'Activity', cell: (job) => job.elementName ?? job.elementId },
          {
            title: 'State',
            cell: (job) => (job.unserved ? <Pill tone="bad">No executor has its handler</Pill> : words(job.state)),
          },
          { title: 'Handler or topic', cell: (job) => job.topic ?? job.handler ?? <None /> },
          { title: 'Due', cell: (job) => <When time={job.dueDate} /> },
          { title: 'Actions', kind: 'actions', cell: (job) => <JobButtons job={job} /> },
        ]}
      />
    </Panel>
  );
}

/** The wait of a called instance that most needs an operator. */
function Holdup({ id }: { id: string }) {
  const waits = useGet<Page<Wait>>('runtime/waits', { processInstanceId: id, size: 100 }).data?.data ?? [];
  const wait = waits.find(isTroubled) ?? waits[0];
  if (!wait) return <None />;
  return (
    <>
      <Awaited wait={wait} />
      <small>at {wait.activityId}</small>
    </>
  );
}

export function Called({ id }: { id: string }) {
  const called = usePage<Instance>(allInstances, { superProcessInstanceId: id }, 'called', 10);
  if (!called.data?.total) return null;
  return (
    <Panel title="Called instances">
      <PagedTable
        from={called}
        empty=""
        columns={[
          ...instanceColumns,
          { title: 'Waits for', cell: (row) => (row.endTime ? <None /> : <Holdup id={row.id} />) },
        ]}
      />
    </Panel>
  );
}
