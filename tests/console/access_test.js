// Logins, roles, proxies, and text that tries to be more than text.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const http = require('node:http');
const { password } = require('../clients/server');
const { journeys, models, withListener } = require('./fixture');

const hostile = '<img src=x onerror=alert(1)><b>x</b>';

journeys({
  async 'a login survives a reload, and a logout ends it'({ page, button, see, logIn }) {
    await logIn('waits?olderThan=PT1H');
    await page.reload();
    await see('No wait matches.');
    assert.deepEqual(await page.evaluate(() => [document.cookie, localStorage.length, sessionStorage.length]), [
      '',
      0,
      0,
    ]);
    await button('Log out').click();
    await page.getByLabel('Account').fill('admin');
    assert.deepEqual(await page.context().cookies(), []);
    await page.getByLabel('Password').fill('not the password');
    await page.keyboard.press('Enter');
    await see('The user name or the password is wrong');
  },

  async 'a session that ends leads to the login, and back to the view'({ page, server, button, see, logIn }) {
    await logIn('tasks');
    await see('No open task matches.');
    server.command('token', 'revoke', JSON.parse(server.command('token', 'list', '--json')).data[0].id);
    await see('Your session has ended.');
    await page.getByLabel('Account').fill('admin');
    await page.getByLabel('Password').fill(password);
    await button('Log in').click();
    await see('No open task matches.');
  },

  async 'an account is offered only what its roles allow'({ page, server, start, untilTotal, button, see, logIn }) {
    const { id } = await start('parcel', 'P-1', { weight: 1 });
    await untilTotal('runtime/executions?activityId=answer', 1);
    const secret = 'ein Paßwort für Tests';
    async function visitAs(name, ...roles) {
      server.run(['account', 'create', name, '--role', roles.join(','), '--password-file', '-'], secret);
      await page.context().clearCookies();
      await logIn(`instances/${id}`, name, secret);
    }
    async function offered() {
      for (const text of ['A trigger or callback', 'integer', 'Fit']) await see(text);
      return (await page.getByRole('main').getByRole('button').allInnerTexts()).filter(
        (text) => !/^(−|\+|Fit)$/.test(text),
      );
    }
    await visitAs('reader', 'read');
    assert.deepEqual(await offered(), []);
    await visitAs('clerk', 'read', 'call');
    assert.deepEqual(await offered(), ['Trigger', 'Add', 'Edit', 'Delete']);
    await visitAs('shop', 'call');
    await see('The console needs the role “read”');
    await button('Log out').click();
    await button('Log in').waitFor();
  },

  async 'it works behind a proxy that adds a prefix'({ page, server, start, see, logIn }) {
    const { id } = await start('parcel', 'P-1', { weight: 1 });
    const strays = [];
    function proxy(request, reply) {
      if (!request.url.startsWith('/flow/')) strays.push(request.url);
      const { method, headers } = request;
      const onward = http.request(server.origin + request.url.replace('/flow', ''), { method, headers }, (answer) =>
        answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
      );
      request.pipe(onward.on('error', () => reply.destroy()));
    }
    await withListener(proxy, async (origin) => {
      await logIn(`instances/${id}`, 'admin', password, `${origin}/flow/`);
      await page.getByRole('link', { name: 'Parcel v1' }).click();
      await see('Where instances spend time');
      await page.reload();
      await page.locator('[data-element-id=weigh]').waitFor();
      assert.match(page.url(), /\/flow\/console\/processes\/parcel:1:\d+$/);
      assert.deepEqual(strays, []);
    });
  },

  async 'names, variables and errors are shown as text'({
    page,
    api,
    deploy,
    start,
    untilTotal,
    panel,
    see,
    go,
    logIn,
  }) {
    const escaped = hostile.replaceAll('<', '&lt;');
    await deploy(fs.readFileSync(models, 'utf8').replace(/name="(Parcel|Weigh)"/g, `name="${escaped}"`));
    const { id } = await start('parcel', hostile, { weight: hostile, [hostile]: { [hostile]: hostile } });
    await api('POST', 'runtime/messages', { messageName: hostile, businessKey: hostile, timeToLive: 'PT1H' });
    await untilTotal('management/deadletter-jobs', 1);
    async function showsAsText(...places) {
      for (const place of places) await see(hostile, place);
      assert.equal(await page.locator('img, b:text-is("x")').count(), 0);
    }
    await logIn(`instances/${id}`);
    await page.getByLabel(`${hostile}: 1 dead letters`).waitFor();
    await see('<img', page.locator('[data-element-id=weigh]'));
    await showsAsText(page.locator('h1'), page.getByLabel('Failed attempts'), panel('Variables'), panel('Timeline'));
    for (const view of ['Overview', 'Processes', 'Instances', 'Dead letters', 'Messages']) {
      await go(view);
      await page.getByRole('heading', { level: 1, name: view }).waitFor();
      await showsAsText(page.getByRole('main'));
    }
  },

  async 'a variable named ".." does not take its instance with it'({ api, start, button, dialog, row, see, logIn }) {
    const { id } = await start('invoice', 'I-1', { '..': 'dots' });
    await logIn(`instances/${id}`);
    await button('Delete', row('dots')).click();
    await button('Delete', dialog).click();
    await see('cannot be part of a URL', dialog);
    assert.equal((await api('GET', `runtime/process-instances/${id}/variables`)).length, 1);
  },
});
