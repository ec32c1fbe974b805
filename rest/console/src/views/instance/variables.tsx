import { path, post, put, remove } from '../../api/client';
import type { Execution, HistoricVariable, Page } from '../../api/types';
import { download } from '../../lib/download';
import { useGet } from '../../lib/resource';
import { Panel } from '../../ui/basics';
import { Action } from '../../ui/dialog';
import { PagedTable, usePage } from '../../ui/table';
import { toastFailure } from '../../ui/toast';
import { blankDraft, draftOf, VariableRow, VariableValue, variablesOf } from '../../ui/variables';

function Changes({ row: { variable, executionId }, instanceId }: { row: HistoricVariable; instanceId: string }) {
  const { name } = variable;
  const owner = executionId ?? instanceId;
  const save = (form: FormData) => put(path`runtime/executions/${owner}/variables`, variablesOf(form));
  const drop = async () => remove(path`runtime/executions/${owner}/variables/${name}?scope=local`);
  return (
    <>
      {variable.type !== 'binary' && (
        <Action label="Edit" needs="call" title="Edit a variable" confirm="Save" done={`Saved “${name}”.`} run={save}>
          <VariableRow draft={draftOf(variable)} isNameFixed />
        </Action>
      )}
      <Action
        label="Delete"
        needs="call"
        look="danger"
        title={`Delete “${name}”`}
        done={`Deleted “${name}”.`}
        run={drop}
      >
        <p>An expression that reads it may fail afterwards.</p>
      </Action>
    </>
  );
}

function Value({ row: { id, variable } }: { row: HistoricVariable }) {
  if (variable.type !== 'binary') return <VariableValue variable={variable} />;
  const save = () => download(path`history/historic-variable-instances/${id}/data`, variable.name).catch(toastFailure);
  return (
    <button type="button" onClick={save}>
      Download
    </button>
  );
}

export function Variables({ id, isEditable }: { id: string; isEditable: boolean }) {
  const filter = { processInstanceId: id, sort: 'variableName' };
  const variables = usePage<HistoricVariable>('history/historic-variable-instances', filter, 'variables');
  const owners = [...new Set([id, ...(variables.data?.data.flatMap((row) => row.executionId ?? []) ?? [])])];
  const living = useGet<Page<Execution>>('runtime/executions', { ids: owners.join(), size: owners.length }).data?.data;
  const isLive = ({ executionId, taskId }: HistoricVariable) =>
    !taskId && ((executionId ?? id) === id || living?.some((each) => each.id === executionId));
  const add = (form: FormData) => post(path`runtime/process-instances/${id}/variables`, variablesOf(form));
  const scopeOf = ({ executionId }: HistoricVariable) =>
    executionId && executionId !== id ? `, local to ${executionId}` : '';
  return (
    <Panel
      title="Variables"
      actions={
        isEditable && (
          <Action label="Add" needs="call" title="Add a variable" done="The variable is added." run={add}>
            <VariableRow draft={blankDraft} />
          </Action>
        )
      }
    >
      <PagedTable
        from={variables}
        empty="It has no variables."
        columns={[
          {
            title: 'Name',
            cell: (row) => (
              <>
                {row.variable.name}
                <small>{(row.variable.type ?? 'null') + scopeOf(row)}</small>
              </>
            ),
          },
          { title: 'Value', kind: 'wide', cell: (row) => <Value row={row} /> },
          {
            title: 'Actions',
            kind: 'actions',
            cell: (row) => isEditable && isLive(row) && <Changes row={row} instanceId={id} />,
          },
        ]}
      />
    </Panel>
  );
}
