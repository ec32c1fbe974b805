import { useState } from 'preact/hooks';
import { call, get, path, post, put, withQuery } from '../api/client';
import type { Definition, Page } from '../api/types';
import type { Model } from '../diagram/model';
import { href, navigate } from '../lib/router';
import { Action, Dialog, Open } from '../ui/dialog';
import { Checkbox, optionalText, TextField } from '../ui/fields';
import { DefinitionLink } from '../ui/links';
import { VariableFields, variablesOf } from '../ui/variables';

export function StartButton({ definition, model }: { definition: Definition; model?: Model }) {
  async function run(form: FormData) {
    const { id } = await post<{ id: string }>('runtime/process-instances', {
      processDefinitionId: definition.id,
      businessKey: optionalText(form, 'businessKey'),
      variables: variablesOf(form),
    });
    navigate(href(['instances', id]));
  }
  const title = `Start “${definition.name ?? definition.key}”`;
  return (
    <Action label="Start" needs="call" look="primary" title={title} done="The instance has started." run={run}>
      <TextField label="Business key" name="businessKey" />
      <VariableFields suggested={model?.startFields} />
    </Action>
  );
}

export function SuspendButton({ definition: { id, suspended, version } }: { definition: Definition }) {
  const label = suspended ? 'Resume' : 'Suspend';
  const run = (form: FormData) =>
    put(path`repository/process-definitions/${id}`, {
      action: suspended ? 'activate' : 'suspend',
      includeProcessInstances: form.has('instances'),
    });
  const done = `Version ${version} is ${suspended ? 'active' : 'suspended'}.`;
  return (
    <Action label={label} needs="admin" title={`${label} version ${version}`} done={done} run={run}>
      <p>Nothing starts from a suspended version.</p>
      <Checkbox name="instances" label={`${label} its running instances too`} checked={suspended} />
    </Action>
  );
}

interface Deployed {
  id: string;
  warnings: { file: string | null; line: number | null; message: string }[];
}

function UploadDialog() {
  const [result, setResult] = useState<Deployed & { definitions: Definition[] }>();
  async function run(form: FormData) {
    const deployed = await call<Deployed>('repository/deployments', { method: 'POST', body: form });
    const { data } = await get<Page<Definition>>(
      withQuery('repository/process-definitions', { deploymentId: deployed.id, size: 100 }),
    );
    setResult({ ...deployed, definitions: data });
    return undefined;
  }
  return (
    <Dialog
      title="Upload a model"
      confirm={result ? undefined : 'Deploy'}
      run={run}
      onChange={() => setResult(undefined)}
    >
      <label class="field">
        <span>A .bpmn, .bpmn20.xml, .bar or .zip file. Each upload is a new version.</span>
        <input type="file" name="file" accept=".bpmn,.xml,.bar,.zip" required />
      </label>
      {result && (
        <div class={result.warnings.length > 0 ? 'notice warn' : 'notice good'} role="status">
          <div>
            Deployed{result.warnings.length > 0 && ', with warnings'}.
            <ul>
              {result.definitions.map(({ id, name }) => (
                <li key={id}>
                  <DefinitionLink id={id} name={name} />
                </li>
              ))}
              {result.warnings.map(({ file, line, message }) => (
                <li key={`${file}${line}${message}`}>{[file, line, ` ${message}`].filter(Boolean).join(':')}</li>
              ))}
            </ul>
          </div>
        </div>
      )}
    </Dialog>
  );
}

export const UploadButton = () => (
  <Open label="Upload a model" needs="admin">
    <UploadDialog />
  </Open>
);
