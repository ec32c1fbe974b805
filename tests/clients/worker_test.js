// Flowable's own JavaScript client does the work of a process.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { ExternalWorkerClient } = require('@flowable-oss/external-worker-client');
const { password, withServer } = require('./server');

const logins = {
  Basic: () => ({ username: 'admin', password }),
  Bearer(server) {
    server.command('account', 'create', 'worker', '--role', 'call', '--no-password');
    return { token: server.command('token', 'create', 'worker') };
  },
};

/** Starts a payment, and resolves to its id once the server has taken the result that `handle` gives its job. */
async function workOnce(server, auth, handle) {
  const start = { processDefinitionKey: 'payment', variables: { amount: 42 } };
  const { id } = (await server.send('POST', 'runtime/process-instances', start)).body;
  // Without a host, the client would call a public service.
  assert.match(server.origin, /^http:\/\/127\.0\.0\.1:\d+$/);
  await new Promise((resolve, reject) => {
    const customizeAxios = (axios) => {
      Object.assign(axios.defaults, { proxy: false, maxRedirects: 0 });
      axios.interceptors.response.use(
        (reply) => {
          if (reply.status === 204) resolve();
          return reply;
        },
        (error) => {
          reject(error);
          throw error;
        },
      );
    };
    const client = new ExternalWorkerClient({ flowableHost: server.origin, auth, customizeAxios });
    const subscription = client.subscribe({
      topic: 'payments',
      callbackHandler(job, result) {
        subscription.unsubscribe();
        return handle(job, result);
      },
    });
  });
  return id;
}

async function resultOf(server, id) {
  const { body } = await server.send('GET', `runtime/process-instances/${id}/result`);
  return { end: body.endActivityId, ...Object.fromEntries(body.variables.map(({ name, value }) => [name, value])) };
}

for (const [scheme, login] of Object.entries(logins)) {
  test(`complete, with ${scheme}`, () =>
    withServer(async (server) => {
      const id = await workOnce(server, login(server), (job, result) => {
        const amount = job.variables.find(({ name }) => name === 'amount').value;
        return result
          .success()
          .variable('total', amount + 1, 'integer')
          .variable('at', job.elementId, 'string');
      });
      assert.deepEqual(await resultOf(server, id), { end: 'charged', amount: 42, total: 43, at: 'charge' });
    }));

  test(`bpmnError, with ${scheme}`, () =>
    withServer(async (server) => {
      const id = await workOnce(server, login(server), (_, result) =>
        result.bpmnError().errorCode('DECLINED').variable('why', 'no funds', 'string'),
      );
      assert.deepEqual(await resultOf(server, id), { end: 'declined', amount: 42, why: 'no funds' });
    }));

  test(`fail, with ${scheme}`, () =>
    withServer(async (server) => {
      const id = await workOnce(server, login(server), (_, result) =>
        result.failure().errorMessage('the bank is down').errorDetails('at line 7').retries(0),
      );
      const [dead] = (await server.send('GET', `management/deadletter-jobs?processInstanceId=${id}`)).body.data;
      assert.match(dead.exceptionMessage, /the bank is down/);
      assert.match((await server.send('GET', `${dead.url}/exception-stacktrace`)).body, /at line 7/);
    }));
}
