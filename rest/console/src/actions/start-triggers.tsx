import { useState } from 'preact/hooks';
import { path, post, remove } from '../api/client';
import type { StartRequest, StartTrigger, Variable } from '../api/types';
import { useGet } from '../lib/resource';
import { href, navigate, place } from '../lib/router';
import { Empty, Facts, Loaded, LongText } from '../ui/basics';
import { Action, Dialog, Open } from '../ui/dialog';
import { Checkbox, optionalText, TextField, textOf } from '../ui/fields';
import { VariableFields, VariableList, variablesOf } from '../ui/variables';

interface Simulated {
  label: string | null;
  processDefinitionKey: string | null;
  messageName: string | null;
  businessKey: string | null;
  variables: Variable[];
  exceptionMessage: string | null;
}

function SimulateDialog({ name }: { name: string }) {
  const [records, setRecords] = useState<Simulated[]>();
  async function run(form: FormData) {
    const body = { limit: Number(textOf(form, 'limit')) };
    setRecords((await post<{ records: Simulated[] }>(path`runtime/start-triggers/${name}/simulate`, body)).records);
    return undefined;
  }
  return (
    <Dialog title={`Simulate “${name}”`} confirm="Simulate" run={run}>
      <p>Shows the next events, without starting or consuming anything.</p>
      <TextField label="Most events" name="limit" value="3" pattern="[1-9][0-9]*" required />
      {records?.length === 0 && <Empty>The source has no events.</Empty>}
      {records?.map((record, at) => (
        <section key={at} class="record">
          <Facts
            of={{
              Event: record.label,
              Starts: record.processDefinitionKey,
              Delivers: record.messageName,
              'Business key': record.businessKey,
              Error: record.exceptionMessage,
            }}
          />
          <VariableList of={record.variables} />
        </section>
      ))}
    </Dialog>
  );
}

function FireDialog({ name }: { name: string }) {
  async function run(form: FormData) {
    const variables = variablesOf(form);
    const reply = await post<Partial<StartRequest>>(path`runtime/start-triggers/${name}/fire`, {
      businessKey: optionalText(form, 'businessKey'),
      variables: variables.length > 0 ? variables : undefined,
    });
    if (reply.status === 'setAside') throw new Error(`The event was set aside: ${reply.exceptionMessage}`);
    return reply.id ? `Fired “${name}”.` : `“${name}” is polling its source.`;
  }
  return (
    <Dialog title={`Fire “${name}”`} confirm="Fire" run={run}>
      <p>Makes one event now. A trigger that polls looks at its source instead.</p>
      <TextField label="Business key" name="businessKey" />
      <VariableFields />
    </Dialog>
  );
}

function RemoveButton({ name }: { name: string }) {
  async function run() {
    await remove(path`runtime/start-triggers/${name}`);
    if (place.get().path.length > 1) navigate(href(['start-triggers']), { replace: true });
  }
  return (
    <Action label="Remove" needs="admin" look="danger" title={`Remove “${name}”`} done={`Removed “${name}”.`} run={run}>
      <p>No running program has this trigger. Remove it from the list if it is gone for good.</p>
    </Action>
  );
}

export const TriggerButtons = ({ trigger }: { trigger: StartTrigger }) => (
  <>
    {trigger.kind && <Controls trigger={trigger} />}
    {trigger.state === 'offline' && <RemoveButton name={trigger.name} />}
  </>
);

function Controls({ trigger: { name, state } }: { trigger: StartTrigger }) {
  const act = (action: string, immediate?: boolean) =>
    post(path`runtime/start-triggers/${name}`, { action, immediate });
  const isHalted = ['paused', 'stopping', 'stopped'].includes(state);
  return (
    <>
      <Open label="Fire" needs="admin">
        <FireDialog name={name} />
      </Open>
      <Open label="Simulate" needs="admin">
        <SimulateDialog name={name} />
      </Open>
      {isHalted ? (
        <Action
          label="Resume"
          needs="admin"
          title={`Resume “${name}”`}
          done={`Resumed “${name}”.`}
          run={() => act('resume')}
        >
          <p>It takes events from its source again.</p>
        </Action>
      ) : (
        <Action
          label="Pause"
          needs="admin"
          title={`Pause “${name}”`}
          done={`Paused “${name}”.`}
          run={() => act('pause')}
        >
          <p>It takes no events until it is resumed. Its instances go on.</p>
        </Action>
      )}
      {state !== 'stopped' && (
        <Action
          label="Stop"
          needs="admin"
          look="danger"
          title={`Stop “${name}”`}
          done={`Stopped “${name}”.`}
          run={(form) => act('stop', form.has('immediate'))}
        >
          <p>It takes no more events, and the instances that it started finish.</p>
          <Checkbox name="immediate" label="Cancel those instances instead" />
        </Action>
      )}
    </>
  );
}

function RequestVariables({ target }: { target: string }) {
  const request = useGet<{ variables: Variable[] }>(target, {}, false);
  return <Loaded from={request}>{({ variables }) => <VariableList of={variables} />}</Loaded>;
}

export function SetAsideButtons({ request: { id, label, exceptionMessage } }: { request: StartRequest }) {
  const target = path`runtime/start-requests/${id}`;
  async function retry() {
    const { status, exceptionMessage } = await post<StartRequest>(target, { action: 'retry' });
    if (status === 'setAside') throw new Error(`It failed again: ${exceptionMessage}`);
  }
  return (
    <>
      <Action
        label="Retry"
        needs="admin"
        title={`Retry “${label ?? id}”`}
        done="The event has been retried."
        run={retry}
      >
        <LongText text={exceptionMessage} />
        <RequestVariables target={target} />
      </Action>
      <Action
        label="Discard"
        needs="admin"
        look="danger"
        title={`Discard “${label ?? id}”`}
        done="The event is discarded."
        run={() => remove(target)}
      >
        <p>It will start nothing, and this cannot be undone.</p>
      </Action>
    </>
  );
}
