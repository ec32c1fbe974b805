// The other views and their actions.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { journeys } = require('./fixture');

const order = fs.readFileSync(path.join(__dirname, '../../examples/order.bpmn'), 'utf8');

journeys({
  async 'a process is started from its form, and its diagram counts the waits'({
    page,
    button,
    dialog,
    row,
    see,
    go,
    confirm,
    logIn,
  }) {
    await logIn('processes');
    await page.getByRole('link', { name: 'Parcel' }).click();
    await button('Start').click();
    await dialog.getByLabel('Business key').fill('P-1');
    await dialog.getByLabel('Value').fill('1.5');
    await button('Start', dialog).click();
    await see("Variable 'weight'", dialog);
    await dialog.getByLabel('Value').fill('7');
    await confirm('Start');
    await see('long', row('weight'));

    await page.getByRole('link', { name: 'Parcel v1' }).click();
    await see('Where instances spend time');
    await page.locator('.bjs-powered-by').click({ trial: true });
    await page.getByRole('link', { name: 'Await the carrier: 1 waiting' }).click();
    await row('P-1').waitFor();
    assert.match(page.url(), /\/console\/waits\?.*activityId=answer/);
    await go('Overview');
    await see('1 started');
    await page.getByRole('link', { name: 'Waiting 1' }).waitFor();
    await page.getByRole('link', { name: 'P-1' }).waitFor();
  },

  async 'an upload is checked, and drawn from its own diagram in its own encoding'({
    page,
    button,
    dialog,
    see,
    logIn,
  }) {
    await logIn('processes');
    await button('Upload a model').click();
    async function upload(xml) {
      await dialog
        .getByLabel('.bpmn')
        .setInputFiles({ name: 'order.bpmn', mimeType: 'text/xml', buffer: Buffer.from(xml, 'latin1') });
      await button('Deploy').click();
    }
    await upload(order.replace('targetRef="booked"', 'targetRef="nowhere"'));
    await see(/order\.bpmn:\d+:.*nowhere/i, dialog);
    await upload(order.replace('UTF-8', 'ISO-8859-1').replace('"Booked"', '"Bestätigt"'));
    await dialog.getByRole('link', { name: 'Order through an ESB v1' }).click();
    await see('Bestätigt', page.locator('.diagram'));
    assert.equal(await page.locator('[data-element-id=call]').getAttribute('transform'), 'matrix(1 0 0 1 240 80)');
    const [file] = await Promise.all([page.waitForEvent('download'), button('Download').click()]);
    assert.match(fs.readFileSync(await file.path(), 'latin1'), /Bestätigt/);
  },

  async 'lists have pages with URLs, and a search finds by id or key'({ page, start, row, see, logIn }) {
    const { id } = await start('parcel', 'first', { weight: 1 });
    for (let count = 0; count < 26; count++) await start('parcel', 'shared', { weight: 1 });
    await logIn('instances');
    await page.getByRole('link', { name: 'Next' }).click();
    await page.reload();
    await see('26–27 of 27');
    await row('first').waitFor();
    await page.goBack();
    await see('1–25 of 27');
    for (const [text, result] of [
      ['shared', '1–25 of 26'],
      ['nothing', 'No instance has'],
      [id, 'Timeline'],
    ]) {
      await page.getByRole('searchbox').fill(text);
      await page.keyboard.press('Enter');
      await see(result);
    }
  },

  async 'a long timeline comes a page at a time, and a trigger is audited'({
    page,
    api,
    deploy,
    start,
    button,
    panel,
    see,
    confirm,
    logIn,
  }) {
    await deploy(fs.readFileSync(path.join(__dirname, '../../tools/benchmark/workloads/rounds.bpmn'), 'utf8'));
    const { id } = await start('rounds');
    for (let round = 0; round < 7; round++) await api('POST', 'runtime/trigger', { processInstanceId: id });
    await logIn(`instances/${id}`);
    await see('1–20 of 24', panel('Timeline'));
    await button('Trigger').click();
    await confirm('Trigger');
    await see('1–20 of 27', panel('Timeline'));
    await panel('Timeline').getByRole('link', { name: 'Next' }).click();
    await see('21–27 of 27', panel('Timeline'));
    assert.match(await panel('Timeline').getByRole('listitem').last().innerText(), /start completed/);
    await page.getByRole('link', { name: 'Who changed it' }).click();
    await see("at 'answer'");
    assert.equal((await api('GET', 'management/audit?user=admin&action=trigger')).total, 1);
  },

  async 'a task is claimed and completed, and a misaddressed message is delivered'({
    api,
    start,
    untilTotal,
    button,
    dialog,
    row,
    see,
    go,
    confirm,
    logIn,
  }) {
    await start('parcel', 'P-1', { weight: 1 });
    await start('invoice', 'I-1');
    await untilTotal('runtime/executions?activityId=answer', 1);
    for (const businessKey of ['P-1', 'I-1']) await api('POST', 'runtime/trigger', { businessKey });
    await untilTotal('runtime/executions?activityId=payment', 1);
    for (const businessKey of ['I-01', 'junk'])
      await api('POST', 'runtime/messages', { messageName: 'paid', businessKey, timeToLive: 'PT1H' });
    await logIn('tasks');
    await button('Assign', row('P-1')).click();
    await confirm('Assign');
    await button('Complete', row('admin')).click();
    await confirm('Complete');
    await go('Messages');
    await button('Deliver', row('I-01')).click();
    await dialog.getByLabel('Business key').fill('I-1');
    await confirm('Deliver');
    await button('Discard', row('junk')).click();
    await confirm('Discard');
    await see('No message is unmatched.');
    await untilTotal('runtime/process-instances', 0);
  },

  async 'a start trigger is simulated, fired and paused, and its event set aside is retried'({
    page,
    triggers,
    deploy,
    untilTotal,
    button,
    dialog,
    panel,
    row,
    see,
    confirm,
    logIn,
  }) {
    const elements =
      '<name>yearly</name><version>1</version><class>time</class><processid>order</processid><crontabentry>0 0 0 1 1 ? 2099</crontabentry>';
    fs.writeFileSync(path.join(triggers, 'yearly.xml'), `<trigger>${elements}</trigger>`);
    await untilTotal('runtime/start-triggers', 1);
    await logIn('start-triggers');
    await button('Simulate').click();
    await button('Simulate', dialog).click();
    await see('order', dialog);
    await confirm('Close');
    await button('Fire').click();
    await button('Fire', dialog).click();
    await see('The event was set aside', dialog);
    await confirm('Close');

    await deploy(order);
    await button('Retry', panel('Events set aside')).click();
    await confirm('Retry');
    await untilTotal('runtime/process-instances?processDefinitionKey=order', 1);
    await page.getByRole('link', { name: 'yearly' }).first().click();
    await row('Running', panel('Events')).waitFor();
    await button('Pause').click();
    await confirm('Pause');
    await see('Paused', page.locator('.view-title'));
  },

  async 'a view says what is missing or out of reach, and recovers'({ page, server, button, see, go, logIn }) {
    await logIn('instances/9-9');
    await see('There is no process instance', page.getByRole('alert'));
    await page.goto(`${server.origin}/console/nothing`);
    await see('The console has no view at this address.');
    await page.context().setOffline(true);
    await go('Dead letters');
    await see('The server cannot be reached.');
    await button('Try again').first().waitFor();
    await page.context().setOffline(false);
    await see('There are no dead letters.');
  },
});
