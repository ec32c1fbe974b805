import { path, post } from '../api/client';
import type { Job } from '../api/types';
import { Action } from '../ui/dialog';
import { BulkButtons } from './bulk';

export function JobButtons({ job }: { job: Job }) {
  if (job.state === 'dead') return <BulkButtons selection={{ jobIds: [job.id] }} />;
  if (job.state !== 'scheduled' || job.topic) return null;
  return (
    <Action
      label="Run now"
      needs="admin"
      title={`Run “${job.elementName ?? job.elementId}” now`}
      done="The job is ready to run."
      run={() => post(path`management/timer-jobs/${job.id}`, { action: 'move' })}
    >
      <p>The job stops waiting for its due time.</p>
    </Action>
  );
}
