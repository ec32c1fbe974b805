import { path, post } from '../api/client';
import type { Job } from '../api/types';
import { Action } from '../ui/dialog';
import { BulkButtons } from './bulk';

export const canRunNow = (job: Job) => job.state === 'scheduled' && !job.topic;

export function JobButtons({ job }: { job: Job }) {
  if (job.state === 'dead') return <BulkButtons selection={{ jobIds: [job.id] }} />;
  return canRunNow(job) ? <RunNowButton label={job.elementName ?? job.elementId} findId={async () => job.id} /> : null;
}

export function RunNowButton({ label, findId }: { label: string; findId: () => Promise<string> }) {
  return (
    <Action
      label="Run now"
      needs="admin"
      title={`Run “${label}” now`}
      done="The job is ready to run."
      run={async () => post(path`management/timer-jobs/${await findId()}`, { action: 'move' })}
    >
      <p>The job stops waiting for its due time.</p>
    </Action>
  );
}
