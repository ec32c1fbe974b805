// What came from outside and found nothing to take it.
import { path, post, remove } from '../api/client';
import type { Message } from '../api/types';
import { LongText, Panel, Pill, View, When } from '../ui/basics';
import { Action } from '../ui/dialog';
import { optionalText, TextField, textOf } from '../ui/fields';
import { Filters, useFilters } from '../ui/filters';
import { InstanceLink } from '../ui/links';
import { type Column, PagedTable, usePage } from '../ui/table';
import { VariableList } from '../ui/variables';

function MessageButtons({ message }: { message: Message }) {
  const { id, messageName, variables, correlationVariables } = message;
  const discard = () => remove(path`runtime/messages/${id}`);
  async function deliver(form: FormData) {
    // With no time to live it is delivered or refused, so the original is discarded only once it has arrived.
    await post('runtime/messages', {
      messageName: textOf(form, 'name'),
      businessKey: optionalText(form, 'businessKey'),
      processInstanceId: optionalText(form, 'instance'),
      processDefinitionKey: message.processDefinitionKey ?? undefined,
      correlationVariables,
      variables,
    });
    await discard();
  }
  // A list does not carry the content of binary variables.
  const canCopy = variables.every(({ type }) => type !== 'binary');
  return (
    <>
      {canCopy && (
        <Action
          label="Deliver"
          needs="admin"
          title={`Deliver “${messageName}”`}
          done="The message is delivered."
          run={deliver}
        >
          <p>Correct its address. It stays here unless something takes it now.</p>
          <TextField label="Message name" name="name" value={messageName} required />
          <TextField label="Business key" name="businessKey" value={message.businessKey} />
          <TextField label="Instance id" name="instance" value={message.processInstanceId} />
        </Action>
      )}
      <Action
        label="Discard"
        needs="admin"
        look="danger"
        title={`Discard “${messageName}”`}
        done="The message is discarded."
        run={discard}
      >
        <p>It will never be delivered, and this cannot be undone.</p>
      </Action>
    </>
  );
}

const messageColumns: Column<Message>[] = [
  {
    title: 'Message',
    cell: ({ messageName, exceptionMessage }) => (
      <>
        {messageName}
        {exceptionMessage && <LongText text={exceptionMessage} />}
      </>
    ),
  },
  {
    title: 'For',
    cell: (message) => (
      <>
        {[message.processDefinitionKey, message.businessKey, message.processInstanceId].filter(Boolean).join(', ')}
        {message.correlationVariables.length > 0 && <VariableList of={message.correlationVariables} />}
      </>
    ),
  },
  { title: 'Variables', kind: 'wide', cell: (message) => <VariableList of={message.variables} /> },
  { title: 'Received', cell: (message) => <When time={message.receiveTime} /> },
  {
    title: 'Expires',
    cell: (message) => (message.expired ? <Pill tone="warn">Expired</Pill> : <When time={message.expireTime} />),
  },
  { title: 'Actions', kind: 'actions', cell: (message) => <MessageButtons message={message} /> },
];

interface StrayTrigger {
  id: string;
  processInstanceId: string;
  activityId: string;
  receivedTime: string;
  reason: string;
  variables: Record<string, unknown>;
}

const strayColumns: Column<StrayTrigger>[] = [
  { title: 'Instance', cell: (row) => <InstanceLink id={row.processInstanceId} /> },
  { title: 'Activity', cell: (row) => <code>{row.activityId}</code> },
  { title: 'Reason', cell: (row) => row.reason },
  { title: 'Variables', kind: 'wide', cell: (row) => <VariableList of={row.variables} /> },
  { title: 'Received', cell: (row) => <When time={row.receivedTime} /> },
];

const fields = { name: 'Message name', businessKey: 'Business key' };

export function Messages() {
  const messages = usePage<Message>('runtime/messages', useFilters(fields));
  const strays = usePage<StrayTrigger>('management/stray-triggers', { order: 'desc' }, 'strays', 10);
  return (
    <View title="Unmatched messages" lead="Messages that wait for an instance to take them, or have expired.">
      <Filters fields={fields} />
      <Panel>
        <PagedTable from={messages} columns={messageColumns} empty="No message is unmatched." />
      </Panel>
      <Panel title="Triggers whose wait never came">
        <PagedTable from={strays} columns={strayColumns} empty="There are none." />
      </Panel>
    </View>
  );
}
