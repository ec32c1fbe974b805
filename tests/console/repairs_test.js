// What an operator does about something that is stuck.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { asAdmin, password } = require('../clients/server');
const { eventually, journeys, models } = require('./fixture');

const deadLetters = 'management/deadletter-jobs';
const at = (activity) => `runtime/executions?activityId=${activity}`;

/** Presses Tab until the focus is on `target`. */
async function tabTo(page, target) {
  await target.waitFor();
  for (let presses = 0; presses < 80; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press('Tab');
  }
  assert.fail('Tab does not reach it');
}

journeys({
  async 'find a dead letter, see why, fix it and retry, by keyboard alone'({
    page,
    server,
    start,
    untilTotal,
    button,
    dialog,
    row,
    see,
  }) {
    await start('parcel', 'P-1', { weight: 'heavy' });
    await untilTotal(deadLetters, 1);
    const { keyboard } = page;
    async function press(target) {
      await tabTo(page, target);
      await keyboard.press('Enter');
    }
    await page.goto(server.origin);
    await tabTo(page, page.getByLabel('Account'));
    await keyboard.type('admin');
    await keyboard.press('Tab');
    await keyboard.type(`${password}\n`);
    await see('What is failing');
    await keyboard.press('/');
    await keyboard.type('P-1\n');

    await see('“Weigh” is a dead letter');
    await page.getByLabel('Weigh: 1 dead letters').waitFor();
    await see('Attempt 2');
    assert.equal(await page.getByLabel('Failed attempts').getByText('heavy').count(), 2);

    const edit = button('Edit', row('weight'));
    await press(edit);
    await dialog.waitFor();
    await keyboard.press('Escape');
    await dialog.waitFor({ state: 'detached' });
    assert.ok(await edit.evaluate((element) => element === document.activeElement));
    await keyboard.press('Enter');
    await tabTo(page, dialog.getByLabel('Value'));
    await keyboard.press('Control+A');
    await keyboard.type('12');
    await press(button('Save'));
    await see('Saved “weight”.');

    await press(button('Retry'));
    await press(button('Retry 1'));
    await page.getByLabel('Await the carrier: 1 waiting').waitFor();
    await page.locator('.visited[data-element-id=weigh-transit]').waitFor({ state: 'attached' });
    assert.equal(await page.locator('.visited[data-element-id=review]').count(), 0);
  },

  async 'dead letters go by selection, by group and by filter, with a count first'({
    page,
    start,
    untilTotal,
    button,
    dialog,
    panel,
    go,
    row,
    see,
    confirm,
    addVariable,
    logIn,
  }) {
    for (let count = 0; count < 30; count++)
      await start('parcel', `P-${count}`, { weight: count < 4 ? 'light' : 'heavy' });
    await untilTotal(deadLetters, 30);
    await logIn('dead-letters');
    await see('1–25 of 30');
    for (const key of ['P-4', 'P-5']) await page.getByLabel(`Select ${key}`, { exact: true }).check();
    await button('Delete 2 selected').click();
    await see('will leave 2 tokens stuck', dialog);
    await confirm('Delete 2');
    await untilTotal(deadLetters, 28);

    await go('Overview');
    await row('28', panel('What is failing')).getByRole('link', { name: '2 different errors' }).waitFor();
    await go('Dead letters');
    await row('28', panel('By activity')).getByRole('link', { name: '2 different errors' }).click();
    await button('Retry all', row('light', panel('By error'))).click();
    await see('4 dead letters match', dialog);
    await untilTotal(deadLetters, 28);
    await dialog.getByText('Limit the rate').click();
    await dialog.getByLabel('Most per second').fill('2');
    await addVariable('weight', 'number', '3');
    await button('Retry 4').click();
    await dialog.getByRole('progressbar').waitFor();
    await see('Requeued 4 dead letters.');
    await untilTotal(at('answer'), 4);

    await page.getByLabel('Error contains').fill('heavy');
    await button('Filter').click();
    await page.reload();
    await button('Delete all that match').click();
    await dialog.getByLabel('Cancel the instances').check();
    await see('will cancel 24 instances', dialog);
    await start('parcel', 'late', { weight: 'heavy' });
    await untilTotal(deadLetters, 25);
    await confirm('Delete 24');
    await see('Cancelled 24 instances.');
    await untilTotal(deadLetters, 1);

    await go('Overview');
    await page.getByRole('main').getByRole('link', { name: 'Stuck: job deleted 2' }).waitFor();
    await go('Stuck 2');
    await row('it is stuck').first().waitFor();
    assert.equal(await row('weigh').count(), 2);
    await button('Restore', row('it is stuck').first()).click();
    await confirm('Restore');
    await untilTotal(deadLetters, 2);
  },

  async 'numbers survive editing with every digit'({ server, start, button, dialog, row, see, confirm, logIn }) {
    const { id } = await start('invoice', 'I-1');
    const variables = `runtime/process-instances/${id}/variables`;
    const typed = (name, type, value) => `{"name":"${name}","type":"${type}","value":${value}`;
    const given = [
      typed('count', 'long', '9007199254740993'),
      typed('price', 'bigDecimal', '"12345678901234567.80"'),
      typed('nested', 'json', '{"id":18446744073709551617,"rate":1.10,"__proto__":[1E400]}'),
    ];
    await server.send('PUT', variables, new Blob([`[${given.join('},')}}]`]));
    await logIn(`instances/${id}`);
    await see('9007199254740993');
    for (const name of ['count', 'price', 'nested']) {
      await button('Edit', row(name)).click();
      if (name === 'count') await dialog.getByLabel('Value').fill('9223372036854775807');
      await confirm('Save');
    }
    const stored = await (await fetch(`${server.origin}/process-api/${variables}`, { headers: asAdmin })).text();
    for (const text of [typed('count', 'long', '9223372036854775807'), ...given.slice(1)])
      assert.ok(stored.includes(text), stored);
  },

  async 'a request that was never answered is sent again, and then triggered by hand'({
    api,
    start,
    bankRequests,
    button,
    dialog,
    row,
    see,
    confirm,
    addVariable,
    untilTotal,
    logIn,
  }) {
    const { id } = await start('invoice', 'I-1');
    await eventually(() => assert.equal(bankRequests.length, 1));
    await untilTotal('management/jobs', 0);
    await logIn('waits');
    await button('Resend', row('I-1')).click();
    await confirm('Resend');
    await eventually(() => assert.equal(new Set(bankRequests.map((headers) => headers['idempotency-key'])).size, 2));

    await button('Trigger', row('I-1')).click();
    await addVariable('approved', 'boolean', 'true');
    await confirm('Trigger');
    await button('Trigger', row('payment')).click();
    assert.equal((await api('GET', `runtime/process-instances/${id}/variables/approved`)).value, true);
    await see('Deliver the message “paid”', dialog);
    await confirm('Trigger');
    await untilTotal('runtime/process-instances', 0);
  },

  async 'suspend, resume, move and cancel, each in the audit trail'({
    page,
    start,
    untilTotal,
    button,
    dialog,
    row,
    see,
    confirm,
    logIn,
  }) {
    const { id } = await start('parcel', 'P-1', { weight: 1 });
    await untilTotal(at('answer'), 1);
    await logIn(`instances/${id}`);
    await button('Suspend').click();
    await confirm('Suspend');
    await untilTotal('runtime/process-instances?suspended=true', 1);
    await button('Resume').click();
    await confirm('Resume');
    await button('Move a token').click();
    await dialog.getByLabel('Review (review)').check();
    await confirm('Move');
    await page.getByLabel('Review: 1 waiting').waitFor();
    await button('Cancel').click();
    await dialog.getByLabel('Reason').fill('Sent twice');
    await confirm('Cancel the instance');
    await see('Sent twice', page.locator('.facts'));
    await page.getByRole('link', { name: 'Who changed it' }).click();
    await eventually(async () => assert.equal(await row('admin').count(), 4));
  },

  async 'a migration is tried first, and needs a mapping for what is gone'({
    page,
    deploy,
    go,
    start,
    untilTotal,
    button,
    dialog,
    see,
    confirm,
    logIn,
  }) {
    const [{ id }] = [await start('parcel', 'P-1', { weight: 1 }), await start('parcel', 'P-2', { weight: 1 })];
    await untilTotal(at('answer'), 2);
    await deploy(fs.readFileSync(models, 'utf8').replaceAll('"answer"', '"reply"'));
    await logIn(`instances/${id}`);
    async function migrate(opener) {
      await button(opener).click();
      await button('Dry run').click();
      await see("'answer'", dialog);
      await dialog.getByRole('combobox', { name: /^Await the carrier/ }).fill('reply');
      await button('Dry run').click();
      await see('1 instance can be migrated.', dialog);
      await confirm('Migrate');
    }
    await migrate('Migrate');
    await untilTotal(at('reply'), 1);
    await page.getByRole('link', { name: 'Parcel v2' }).click();
    await button('Migrate all').click();
    await see('Migrate to another version', dialog);
    await dialog.getByRole('option', { name: 'Version 1 (older)' }).waitFor({ state: 'attached' });
    assert.equal(await dialog.getByRole('combobox').inputValue(), '');
    await confirm('Close');
    await go('Processes');
    await page.getByRole('link', { name: '1 running on version 1' }).click();
    await page.getByText('Version 1', { exact: true }).and(page.locator('.pill')).waitFor();
    await migrate('Migrate all');
    await untilTotal(at('reply'), 2);
  },

  async 'a dry run counts only for its own settings, and a long migration can be stopped'({
    page,
    deploy,
    start,
    untilTotal,
    button,
    dialog,
    see,
    logIn,
  }) {
    const { processDefinitionId } = await start('parcel', 'P-1', { weight: 1 });
    await untilTotal(at('answer'), 1);
    for (let count = 0; count < 2; count++) await deploy(fs.readFileSync(models, 'utf8'));
    await logIn(`processes/${processDefinitionId}`);
    const held = [];
    await page.route('**/migrate', (route) => held.push(route));
    const nextCall = () => eventually(() => held.shift() ?? assert.fail('no call has come'));
    await button('Migrate all').click();
    await button('Dry run').click();
    const stale = await nextCall();
    await dialog.getByRole('combobox').first().selectOption({ label: 'Version 2' });
    await stale.continue();
    await button('Dry run').click();
    await (await nextCall()).continue();
    await button('Migrate', dialog).click();

    // One instance fills no batch, so the server's reply is made to say that there are more.
    async function answer(route, matched) {
      const response = await route.fetch();
      await route.fulfill({ response, json: { ...(await response.json()), matched, next: '1' } });
    }
    await answer(await nextCall(), 5);
    await see('1 of 5', dialog);
    const second = await nextCall();
    assert.equal(second.request().postDataJSON().after, '1');
    await button('Stop').click();
    await page.locator('dialog').waitFor({ state: 'detached' });
    await answer(second, 4);
    await see('Stopped. Migrated 1 instance.');
    assert.equal(held.length, 0);
    await untilTotal('runtime/process-instances?processDefinitionVersion=2', 1);
  },
});
