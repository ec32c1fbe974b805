// A `sluice serve` on loopback, by default with models.bpmn deployed.
const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');

const password = 'a password for tests';
const model = path.join(__dirname, 'models.bpmn');

const basic = (user, secret) => `Basic ${btoa(`${user}:${secret}`)}`;
const asAdmin = { Authorization: basic('admin', password) };

/** A form with one file. As from Node 18's FormData, no line break follows the last boundary. */
function formWith(fileName, content) {
  const head = `--part\r\nContent-Disposition: form-data; name="file"; filename="${fileName}"\r\n\r\n`;
  return new Blob([head, content, '\r\n--part--'], { type: 'multipart/form-data; boundary=part' });
}

/** Runs `work` with a server of its own, which is gone afterwards. `db` is another server's database to share. */
async function withServer(work, { options = ['--deploy', model], db } = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'sluice-clients-'));
  const database = ['--db', db ?? path.join(folder, 'test.db')];
  const child = spawn(process.env.SLUICE, ['serve', ...database, '--host', '127.0.0.1', '--port', '0', ...options], {
    env: { ...process.env, SLUICE_ADMIN_PASSWORD: password },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const stop = () => child.kill();
  process.once('exit', stop);
  const run = (words, input) =>
    execFileSync(process.env.SLUICE, [...words, ...database], { encoding: 'utf8', input }).trim();
  try {
    const origin = await announcedOrigin(child);
    await work({
      origin,
      send: (method, url, body) => send(method, new URL(url, `${origin}/process-api/`), body),
      db: database[1],
      command: (...words) => run(words),
      run,
    });
  } finally {
    stop();
    await exited;
    process.off('exit', stop);
    fs.rmSync(folder, { recursive: true });
  }
}

async function announcedOrigin(child) {
  for await (const line of readline.createInterface({ input: child.stdout })) {
    const found = line.match(/listening on (http:\/\/127\.0\.0\.1:\d+)/);
    if (found) return found[1];
  }
  assert.fail('the server did not start');
}

/** As the administrator. A JSON reply is parsed. */
async function send(method, url, body) {
  const reply = await fetch(url, {
    method,
    headers: asAdmin,
    body: body instanceof Blob ? body : JSON.stringify(body),
  });
  const isJson = reply.headers.get('Content-Type')?.startsWith('application/json');
  return { status: reply.status, body: await (isJson ? reply.json() : reply.text()) };
}

module.exports = { asAdmin, basic, formWith, model, password, withServer };
