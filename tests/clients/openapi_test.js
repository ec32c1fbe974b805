// The served OpenAPI documents are valid, and true of the server.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const SwaggerParser = require('@apidevtools/swagger-parser');
const Ajv = require('ajv');
const { formWith, model, withServer } = require('./server');

const ajv = new Ajv({ validateFormats: false });

/** Makes a record's schema refuse members that it does not name. */
function close(schema) {
  if (schema?.properties) schema.additionalProperties = false;
  for (const part of Object.values(schema ?? {})) if (typeof part === 'object') close(part);
}

function check(what, schema, value) {
  assert.ok(ajv.validate(schema, value), `${what}: ${JSON.stringify(ajv.errors)}`);
}

/** A client made from a validated document alone. It checks each request and reply against the document. */
async function clientFor(server, base) {
  const api = await SwaggerParser.validate((await server.send('GET', `${base}/openapi.json`)).body, {
    resolve: { external: false },
  });
  assert.deepEqual(api.servers, [{ url: server.origin + base }]);
  close(api.components.schemas);
  const operations = Object.entries(api.paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, operation]) => ({ path, method, ...operation })),
  );

  async function call(id, values = {}, body = undefined) {
    const { path, method, parameters, requestBody, responses } = operations.find((each) => each.operationId === id);
    const url = new URL(api.servers[0].url + path.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(values[name])));
    for (const name of Object.keys(values)) {
      if (parameters.find((each) => each.name === name).in === 'query') url.searchParams.set(name, values[name]);
    }
    if (body && !(body instanceof Blob)) check(id, requestBody.content['application/json'].schema, body);
    const reply = await server.send(method.toUpperCase(), url, body);
    assert.ok(responses[reply.status], `${id} ${url.search}: ${reply.status} ${JSON.stringify(reply.body)}`);
    const schema = responses[reply.status].content?.['application/json']?.schema;
    if (schema) check(id, schema, reply.body);
    return reply.body;
  }
  return { api, operations, call };
}

const bases = [
  '/flowable-rest/service',
  '/process-api',
  '/app-rest/service',
  '/external-job-api',
  '/flowable-rest/external-job-api',
];

test('each base serves a valid document', () =>
  withServer(async (server) => {
    for (const base of bases) {
      const { api, operations } = await clientFor(server, base);
      assert.equal(new Set(operations.map((each) => each.operationId)).size, operations.length);
      check('an error', api.components.schemas.Error, (await server.send('GET', `${base}/nothing`)).body);
    }
  }));

test('the validator refuses a broken document', () =>
  withServer(async (server) => {
    const { body } = await server.send('GET', 'openapi.json');
    delete body.paths['/runtime/tasks'].get.responses;
    await assert.rejects(SwaggerParser.validate(body), /responses/);
  }));

function sampleFor(name, schema) {
  if (schema.enum) return schema.enum;
  if (schema.format === 'date-time') return ['2030-01-01T00:00:00Z'];
  const texts = { variable: 'a=1', state: 'ready', delegationState: 'pending', olderThan: 'PT1H' };
  return { boolean: [true], integer: [1], object: [] }[schema.type] ?? [texts[name] ?? 'x'];
}

test('every filter and sort that is described is accepted', () =>
  withServer(async (server) => {
    const { id } = (await server.send('POST', 'runtime/process-instances', { processDefinitionKey: 'waits' })).body;
    for (const base of ['/process-api', '/external-job-api']) {
      const { operations, call } = await clientFor(server, base);
      const lists = operations.filter((each) => each.parameters.some(({ name }) => name === 'sort'));
      assert.ok(lists.length > 0);
      for (const { operationId, parameters } of lists) {
        const place = operationId === 'listInstanceEvents' ? { id } : {};
        for (const { name, schema } of parameters) {
          if (name === 'sort' && !schema.enum) continue;
          for (const value of sampleFor(name, schema)) await call(operationId, { [name]: value, ...place });
        }
      }
    }
  }));

test('records are as they are described', () =>
  withServer(async (server) => {
    const { call } = await clientFor(server, '/process-api');
    const form = formWith('models.bpmn', fs.readFileSync(model));
    await call('listResources', { id: (await call('deploy', {}, form)).id });
    const { id } = await call(
      'startInstance',
      {},
      {
        processDefinitionKey: 'waits',
        businessKey: 'A',
        variables: { n: 1 },
        wait: { activityId: 'review' },
      },
    );
    await call('sendMessage', {}, { messageName: 'other', businessKey: 'B', timeToLive: 'PT1H', variables: { n: 1 } });
    for (const list of [
      'Deployments',
      'Definitions',
      'Instances',
      'Executions',
      'EventSubscriptions',
      'Tasks',
      'TimerJobs',
      'Messages',
      'HistoricInstances',
      'HistoricActivities',
      'HistoricVariables',
    ]) {
      assert.ok((await call(`list${list}`)).size > 0, list);
    }
    const variables = [{ name: 'n', operation: 'equals', value: 1 }];
    assert.equal((await call('queryInstances', {}, { variables, includeProcessVariables: true })).total, 1);
    for (const read of ['getInstance', 'getTimeline', 'listInstanceEvents', 'getInstancePath', 'listInstanceVariables'])
      await call(read, { id });
    for (const read of ['getEngine', 'getHealth', 'getReadiness']) await call(read);
    await call('setInstanceVariables', { id }, [{ name: 'm', value: null }]);

    const [wait] = (await call('listExecutions', { activityId: 'answer' })).data;
    const { callbackUrl } = await call('getCallbackUrl', { id: wait.id });
    await call('answerCallback', { ticket: callbackUrl.split('/').pop() }, { status: 'ok' });
    await call('deleteInstance', { id, deleteReason: 'done' });
    assert.equal((await call('awaitInstance', { id })).deleteReason, 'done');

    const workers = await clientFor(server, '/external-job-api');
    await call('startInstance', {}, { processDefinitionKey: 'payment', variables: { amount: 1 } });
    const lock = { workerId: 'w', lockDuration: 'PT1H' };
    const [job] = await workers.call('acquireJobs', {}, { topic: 'payments', ...lock });
    await workers.call('getExternalJob', { id: job.id });
    await workers.call('extendLock', { id: job.id }, lock);
    await workers.call('completeJob', { id: job.id }, { workerId: 'w' });
  }));

test('start triggers and their events are as they are described', () =>
  withServer(async (server) => {
    const { call } = await clientFor(server, '/process-api');
    const trigger =
      '<trigger><name>nightly</name><class>time</class><processid>absent</processid>' +
      '<crontabentry>0 0 9 1 1 ? 2099</crontabentry></trigger>';
    await call('deploy', {}, formWith('nightly.trigger', trigger));
    const name = 'nightly';
    assert.equal((await call('simulateStartTrigger', { name }, { limit: 1 })).records.length, 1);
    const { id } = await call('fireStartTrigger', { name }, { variables: { n: 1 }, businessKey: 'A' });
    for (const list of ['listStartTriggers', 'listStartRequests']) assert.equal((await call(list)).size, 1, list);
    await call('getStartTrigger', { name });
    await call('changeStartTrigger', { name }, { action: 'pause' });
    await call('retryStartRequest', { id }, { action: 'retry' });
    await call('discardStartRequest', { id });
    assert.equal((await call('getStartRequest', { id })).status, 'discarded');
  }));
