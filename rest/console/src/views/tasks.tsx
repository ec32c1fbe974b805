import { get, type Parameters, path, post, put, withQuery } from '../api/client';
import type { Instance, Page, Task } from '../api/types';
import { useResource } from '../lib/resource';
import { place } from '../lib/router';
import { userName } from '../lib/session';
import { None, Panel, Pill, View, When } from '../ui/basics';
import { Action } from '../ui/dialog';
import { TextField, textOf } from '../ui/fields';
import { Filters, Tabs, useFilters } from '../ui/filters';
import { DefinitionLink, InstanceLink } from '../ui/links';
import { PagedTable, usePage } from '../ui/table';
import { VariableFields, variablesOf } from '../ui/variables';

const nameOf = (task: Task) => task.name ?? task.taskDefinitionKey;

function TaskButtons({ task }: { task: Task }) {
  if (task.suspended) return <Pill tone="warn">Suspended</Pill>;
  const target = path`runtime/tasks/${task.id}`;
  const name = `“${nameOf(task)}”`;
  const [finish, finished] = task.delegationState === 'pending' ? ['Resolve', 'Resolved'] : ['Complete', 'Completed'];
  function assign(form: FormData) {
    const assignee = textOf(form, 'assignee').trim() || null;
    // A claim is refused if someone else was first.
    return task.assignee && assignee ? put(target, { assignee }) : post(target, { action: 'claim', assignee });
  }
  return (
    <>
      <Action
        label="Assign"
        needs="call"
        title={`Assign ${name}`}
        done={`The assignee of ${name} has changed.`}
        run={assign}
      >
        <TextField label="Assignee, or nobody to release it" name="assignee" value={task.assignee ?? userName()} />
      </Action>
      <Action
        label={finish}
        needs="call"
        title={`${finish} ${name}`}
        done={`${finished} ${name}.`}
        run={(form) => post(target, { action: finish.toLowerCase(), variables: variablesOf(form) })}
      >
        {task.description && <p>{task.description}</p>}
        <VariableFields />
      </Action>
    </>
  );
}

const whose = [
  ['', 'All'],
  ['mine', 'Mine'],
  ['free', 'Unassigned'],
] as const;

const fields = {
  processDefinitionKey: 'Process key',
  businessKey: 'Business key',
  assignee: 'Assignee',
  candidateGroup: 'Candidate group',
};

/** By the id of the instance. The API's tasks do not carry them. */
function useBusinessKeys(tasks: Task[] = []) {
  const ids = [...new Set(tasks.map((task) => task.processInstanceId))].join();
  const url = withQuery('runtime/process-instances', { processInstanceIds: ids, size: tasks.length });
  const load = async (signal: AbortSignal) => (ids ? (await get<Page<Instance>>(url, signal)).data : []);
  return new Map(useResource(ids, load, false).data?.map(({ id, businessKey }) => [id, businessKey]));
}

export function Tasks() {
  const owners: Record<string, Parameters> = { mine: { assignee: userName() }, free: { unassigned: true } };
  const tasks = usePage<Task>('runtime/tasks', { ...useFilters(fields), ...owners[place.use().query.whose ?? ''] });
  const keys = useBusinessKeys(tasks.data?.data);
  return (
    <View title="User tasks" actions={<Tabs name="whose" label="Assignee" choices={whose} />}>
      <Filters fields={fields} />
      <Panel>
        <PagedTable
          from={tasks}
          empty="No open task matches."
          columns={[
            { title: 'Task', cell: nameOf },
            {
              title: 'Instance',
              cell: (task) => (
                <InstanceLink id={task.processInstanceId} businessKey={keys.get(task.processInstanceId)} />
              ),
            },
            { title: 'Process', cell: (task) => <DefinitionLink id={task.processDefinitionId} /> },
            { title: 'Assignee', cell: (task) => task.assignee ?? <None /> },
            { title: 'Created', cell: (task) => <When time={task.createTime} /> },
            { title: 'Due', cell: (task) => <When time={task.dueDate} /> },
            { title: 'Actions', kind: 'actions', cell: (task) => <TaskButtons task={task} /> },
          ]}
        />
      </Panel>
    </View>
  );
}
