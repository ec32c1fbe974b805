// `triggerable` for DBOS Transact: one step, which hands the workflow's id to its client, and then a receive.
// usage: node dbos.js POSTGRESQL_URL CLIENTS SECONDS
import { DBOS } from '@dbos-inc/dbos-sdk';

const url = process.argv[2];
const [clients, seconds] = process.argv.slice(3).map(Number);
const requested = new Map();
let started = 0;

const order = DBOS.registerWorkflow(
  async (variables) => {
    const id = DBOS.workflowID;
    await DBOS.runStep(async () => requested.get(id)(), { name: 'request' });
    return { ...variables, ...(await DBOS.recv('answer', 60)) };
  },
  { name: 'order' },
);

async function runOne() {
  const workflowID = `order-${started++}`;
  const request = new Promise((resolve) => requested.set(workflowID, resolve));
  const handle = await DBOS.startWorkflow(order, { workflowID })({ customer: 'Ada', amount: 42, express: true });
  await request;
  requested.delete(workflowID);
  await DBOS.send(workflowID, { status: 'ok', ref: 'R-1' }, 'answer');
  if ((await handle.getResult()).status !== 'ok') throw new Error(`${workflowID} missed its answer`);
}

/** Returns the milliseconds that each operation took, and those of the whole. */
async function runClients(duration) {
  const latencies = [];
  const began = performance.now();
  const client = async () => {
    for (let before = performance.now(); before < began + duration * 1000; before = performance.now()) {
      await runOne();
      latencies.push(performance.now() - before);
    }
  };
  await Promise.all(Array.from({ length: clients }, client));
  return { latencies: latencies.sort((a, b) => a - b), whole: performance.now() - began };
}

// With the default pool of 10, the clients would wait for connections.
DBOS.setConfig({ name: 'peer', systemDatabaseUrl: url, systemDatabasePoolSize: 10 + 2 * clients, logLevel: 'error' });
await DBOS.launch();
// Time for the connections, the plans and the JIT compiler.
await runClients(3);
const { latencies, whole } = await runClients(seconds);
const resident = process.memoryUsage.rss();
const finished = await DBOS.listWorkflows({ status: 'SUCCESS', loadInput: false, loadOutput: false });
if (finished.length !== started) throw new Error(`${started} were started, but ${finished.length} have finished`);
await DBOS.shutdown();

console.log(`per_second ${(latencies.length / whole) * 1000}`);
console.log(`p99_ms ${latencies[Math.floor(latencies.length * 0.99)]}`);
console.log(`resident_mb ${resident / 1e6}`);
