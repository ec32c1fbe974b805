// The console's files and the session calls, as HTTP.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { asAdmin, basic, withServer } = require('../clients/server');
const { eventually } = require('./fixture');

function logIn({ origin }, headers = {}) {
  const own = { 'Sluice-Session': 'login', ...asAdmin };
  return fetch(`${origin}/process-api/session`, { method: 'POST', headers: { ...own, ...headers } });
}

async function cookieFrom(server, headers) {
  const reply = await logIn(server, headers);
  assert.equal(reply.status, 201);
  return reply.headers.get('Set-Cookie').split(';')[0];
}

function session({ origin }, cookie, method = 'GET', headers = {}) {
  const own = { 'Sluice-Session': 'cookie', Cookie: `other=1; ${cookie}` };
  return fetch(`${origin}/process-api/session`, { method, headers: { ...own, ...headers } });
}

const untilEnded = (server, cookie) =>
  eventually(async () => assert.equal((await session(server, cookie)).status, 401));

test('each view is the page, under a strict policy, and its files may be cached', () =>
  withServer(async ({ origin }) => {
    for (const view of ['/', '/console', '/console/waits/', '/console/instances/1-1?events=2']) {
      const page = await fetch(origin + view);
      assert.equal(page.headers.get('Cache-Control'), 'no-cache');
      assert.match(page.headers.get('Content-Security-Policy'), /^default-src 'none'; .*frame-ancestors 'none'/);
      assert.doesNotMatch(page.headers.get('Content-Security-Policy'), /unsafe|\*|data:/);
      const html = await page.text();
      const base = new URL(html.match(/<base href="(.*?)"/)[1], origin + view);
      assert.equal(base.href, `${origin}/`);
      const files = [...html.matchAll(/(?:href|src)="(console\/.*?)"/g)];
      assert.equal(files.length, 3);
      for (const [, name] of files) {
        const file = await fetch(new URL(name, base));
        assert.match(file.headers.get('Cache-Control'), /immutable/);
        assert.equal(file.headers.get('X-Content-Type-Options'), 'nosniff');
        assert.ok((await file.text()).length > 0);
      }
    }
    assert.match(await (await fetch(`${origin}/console/assets/licences.txt`)).text(), /bpmn-js[\s\S]*watermark/);
    assert.equal((await fetch(`${origin}/console/assets/main-0.js`)).status, 404);
    assert.equal((await fetch(`${origin}/`, { method: 'POST' })).status, 405);
  }));

test('the cookie is hidden from scripts, and of no use to other pages', () =>
  withServer(
    async (server) => {
      assert.match(
        (await logIn(server)).headers.get('Set-Cookie'),
        /^sluice_session=\S+; Max-Age=43200; HttpOnly; SameSite=Strict$/,
      );
      assert.match((await logIn(server, { 'X-Forwarded-Proto': 'https' })).headers.get('Set-Cookie'), /; Secure$/);
      const cookie = await cookieFrom(server);
      assert.deepEqual(await (await session(server, cookie)).json(), {
        user: 'admin',
        roles: ['read', 'call', 'admin'],
      });
      assert.equal((await fetch(`${server.origin}/process-api/session`, { headers: { Cookie: cookie } })).status, 401);
      const elsewhere = { Origin: 'https://other.example' };
      assert.equal((await session(server, cookie, 'DELETE', elsewhere)).status, 403);
      assert.equal((await logIn(server, elsewhere)).status, 403);
    },
    { options: ['--behind-proxy'] },
  ));

test('only a right password begins a session, and no refusal opens a login box', () =>
  withServer(async (server) => {
    const remembered = asAdmin;
    for (const refusal of [
      await logIn(server, { Authorization: basic('admin', 'wrong') }),
      await session(server, '', 'GET', remembered),
    ]) {
      assert.equal(refusal.status, 401);
      assert.doesNotMatch(refusal.headers.get('WWW-Authenticate'), /Basic/);
    }
    assert.match((await server.send('GET', 'management/metrics')).body, /^sluice_failed_logins_total 1$/m);
    assert.equal(
      (await logIn(server, { Authorization: `Bearer ${server.command('token', 'create', 'admin')}` })).status,
      403,
    );
    assert.equal((await session(server, await cookieFrom(server), 'POST')).status, 403);
  }));

test('a session holds on every node, until its logout on any', () =>
  withServer((first) =>
    withServer(
      async (second) => {
        const [cookie, other] = [await cookieFrom(first), await cookieFrom(first)];
        assert.equal((await session(first, cookie)).status, 200);
        assert.match(
          (await session(second, cookie, 'DELETE')).headers.get('Set-Cookie'),
          /^sluice_session=; Max-Age=0/,
        );
        await untilEnded(first, cookie);
        assert.equal((await session(second, other)).status, 200);
      },
      { db: first.db },
    ),
  ));

test('a new password ends sessions, and spares other tokens', () =>
  withServer(async (server) => {
    server.run(['account', 'create', 'night', '--role', 'read', '--password-file', '-'], 'first password');
    const token = server.command('token', 'create', 'night');
    const cookie = await cookieFrom(server, { Authorization: basic('night', 'first password') });
    server.run(['account', 'set-password', 'night', '--password-file', '-'], 'second password');
    await untilEnded(server, cookie);
    const reply = await fetch(`${server.origin}/process-api/session`, {
      headers: { Authorization: `Bearer ${token}` },
    });
    assert.deepEqual(await reply.json(), { user: 'night', roles: ['read'] });
  }));

test('an account keeps its newest hundred sessions', () =>
  withServer(async (server) => {
    const cookies = [];
    while (cookies.length < 101) cookies.push(await cookieFrom(server));
    assert.equal((await session(server, cookies[0])).status, 401);
    assert.equal((await session(server, cookies[1])).status, 200);
  }));
