// One instance: where it stands, why, and what it has done.
import { InstanceButtons } from '../../actions/instance';
import { path } from '../../api/client';
import type { Execution, Instance, Job, Page } from '../../api/types';
import { Diagram } from '../../diagram/diagram';
import type { Badge } from '../../diagram/marks';
import { isCall, type Model, useModel } from '../../diagram/model';
import { isLarge } from '../../diagram/part';
import { dateAndTime, duration, number } from '../../lib/format';
import { useGet } from '../../lib/resource';
import { Facts, Loaded, Pill, View } from '../../ui/basics';
import { DefinitionLink, InstanceLink } from '../../ui/links';
import { InstanceState } from '../instances';
import { Called, Failures, Jobs, Waits } from './present';
import { Timeline } from './timeline';
import { Variables } from './variables';

/** The diagram and the dialogs know of this many tokens, jobs and open visits. The tables have pages. */
const mostMarks = { usually: 2000, inLargeModel: 10_000 };

interface Visit {
  activityId: string;
  calledProcessInstanceId: string | null;
}

/** Also those that wait for a called instance, but not the execution of a whole loop of calls. */
function waitingAmong(executions: Execution[], model?: Model): Execution[] {
  const parents = new Set(executions.map(({ parentId, activityId }) => `${parentId} ${activityId}`));
  return executions.filter(({ id, activityId, waitsFor }) =>
    waitsFor === 'children' ? isCall(model, activityId) && !parents.has(`${id} ${activityId}`) : waitsFor !== 'standby',
  );
}

/** The instance's own jobs, and those of the instances that it called, as if they were at the call activity. */
function jobsOnDiagram(id: string, jobs: Job[], visits: Visit[]): Job[] {
  const calls = new Map(visits.map((visit) => [visit.calledProcessInstanceId, visit.activityId]));
  return jobs.flatMap((job) => {
    const elementId = job.processInstanceId === id ? job.elementId : calls.get(job.processInstanceId);
    return elementId ? { ...job, elementId } : [];
  });
}

const activitiesOf = (records: { activityId: string | null }[]) => [
  ...new Set(records.flatMap((each) => each.activityId ?? [])),
];

/** A token whose job has failed counts once, as a failure. */
function badgesOf(waiting: Execution[], jobs: Job[]): Badge[] {
  const failed = jobs.filter((job) => job.exceptionMessage || job.state === 'dead');
  const [waitingAt, failedAt] = [
    Map.groupBy(waiting, (each) => each.activityId),
    Map.groupBy(failed, (job) => job.elementId),
  ];
  return activitiesOf([...waiting, ...failed.map(({ elementId }) => ({ activityId: elementId }))]).flatMap(
    (elementId) => {
      const here = failedAt.get(elementId) ?? [];
      const dead = here.filter((job) => job.state === 'dead').length;
      const tokens = waitingAt.get(elementId)?.length ?? 0;
      return [
        { elementId, tone: 'info', noun: 'waiting', count: tokens - here.length },
        { elementId, tone: 'warn', noun: 'retrying', count: here.length - dead },
        { elementId, tone: 'bad', noun: 'dead letters', count: dead },
      ] satisfies Badge[];
    },
  );
}

function Summary({ of: instance }: { of: Instance }) {
  const { superProcessInstanceId: caller, startTime, endTime, durationInMillis } = instance;
  return (
    <Facts
      of={{
        Process: <DefinitionLink id={instance.processDefinitionId} name={instance.processDefinitionName} />,
        Id: <code>{instance.id}</code>,
        Name: instance.name,
        'Called by': caller && <InstanceLink id={caller} />,
        Started: dateAndTime(startTime),
        'Started by': instance.startUserId,
        Ended: endTime && dateAndTime(endTime),
        Took: durationInMillis !== null && duration(durationInMillis),
        Reason: instance.deleteReason,
      }}
    />
  );
}

function Details({ instance }: { instance: Instance }) {
  const { id } = instance;
  const isRunning = !instance.endTime;
  const model = useModel(instance.processDefinitionId);
  const size = model.data && isLarge(model.data) ? mostMarks.inLargeModel : mostMarks.usually;
  const own = { processInstanceId: id, size };
  const { data: executions = [], total = 0 } = useGet<Page<Execution>>('runtime/executions', own).data ?? {};
  const jobs = useGet<Page<Job>>('management/all-jobs', { processInstanceIdWithChildren: id, size }).data?.data ?? [];
  const visits =
    useGet<Page<Visit>>('history/historic-activity-instances', { ...own, finished: false }).data?.data ?? [];
  const visited = useGet<string[]>(path`history/historic-process-instances/${id}/path`).data;
  const waiting = waitingAmong(executions, model.data);
  const isSuspended = executions.some(({ suspended }) => suspended);
  return (
    <View
      title={instance.businessKey || `Instance ${id}`}
      status={isSuspended ? <Pill tone="warn">Suspended</Pill> : <InstanceState of={instance} />}
      actions={
        isRunning &&
        executions.length > 0 && (
          <InstanceButtons
            instance={instance}
            isSuspended={isSuspended}
            model={model.data}
            waitingAt={activitiesOf(waiting)}
            occupied={activitiesOf(executions)}
          />
        )
      }
    >
      <Summary of={instance} />
      {isRunning && <Failures id={id} />}
      {total > executions.length && (
        <p class="notice warn">
          The diagram and the dialogs show the first {number(executions.length)} of its {number(total)} executions.
          Waits lists all that wait.
        </p>
      )}
      <Diagram model={model} marks={{ badges: badgesOf(waiting, jobsOnDiagram(id, jobs, visits)), visited }}>
        <span class="visited">Path taken</span>
      </Diagram>
      {isRunning && <Waits id={id} model={model.data} />}
      {isRunning && <Jobs id={id} />}
      <Called id={id} />
      <div class="columns even">
        <Variables id={id} isEditable={isRunning && !isSuspended} />
        <Timeline id={id} model={model.data} />
      </div>
    </View>
  );
}

export function InstanceView({ id }: { id: string }) {
  const instance = useGet<Instance>(path`history/historic-process-instances/${id}`);
  return <Loaded from={instance}>{(loaded) => <Details instance={loaded} />}</Loaded>;
}
