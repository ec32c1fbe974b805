// What `tools/run` serves when it has no arguments.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const { asAdmin, password } = require('../clients/server');
const { eventually } = require('./fixture');

test('the demo says where to log in, and has work that waits, fails and is triggered', async () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'sluice-demo-'));
  const script = path.join(__dirname, '../../examples/serve.py');
  const places = [
    '--sluice',
    process.env.SLUICE,
    '--db',
    path.join(folder, 'demo.db'),
    '--port',
    '0',
    '--outside-port',
    '0',
  ];
  const demo = spawn('python3', ['-B', script, '--demo', ...places], {
    env: { ...process.env, SLUICE_ADMIN_PASSWORD: password },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(demo, 'exit');
  let printed = '';
  demo.stdout.on('data', (text) => {
    printed += text;
  });
  try {
    const root = await eventually(() => printed.match(/the console at (\S+) and log in as admin/)[1]);
    assert.match(await (await fetch(root)).text(), /<title>Sluice/);
    const get = async (target) => (await fetch(`${root}process-api/${target}`, { headers: asAdmin })).json();
    for (const list of [
      'runtime/tasks',
      'runtime/waits?activityId=transit',
      'management/all-jobs?errorContains=postcode',
    ]) {
      await eventually(async () => assert.ok((await get(list)).total > 0, list));
    }
    await eventually(async () => assert.equal((await get('runtime/start-triggers/stocktake')).state, 'running'));
    assert.ok(!printed.includes(password));
  } finally {
    demo.kill();
    await exited;
    fs.rmSync(folder, { recursive: true });
  }
});
