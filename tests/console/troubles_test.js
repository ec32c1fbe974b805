// Trouble that would be easy to overlook, and repairs that would cause more.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { journeys } = require('./fixture');

const troubles = fs.readFileSync(path.join(__dirname, 'troubles.bpmn'), 'utf8');
const deadLetters = 'management/deadletter-jobs';

journeys({
  async 'a caller shows the failure of the instance that it called, and is cancelled with it'({
    page,
    deploy,
    start,
    untilTotal,
    button,
    dialog,
    panel,
    row,
    see,
    confirm,
    logIn,
  }) {
    await deploy(troubles);
    const { processDefinitionId } = await start('delivery', 'D-1', { weight: 'heavy' });
    await untilTotal(deadLetters, 1);
    await logIn(`processes/${processDefinitionId}`);
    await see('ship', page.locator('[data-element-id=ship]'));
    await page.getByRole('link', { name: 'ship: 1 active' }).click();
    await page.getByRole('link', { name: 'D-1' }).click();
    await page.getByLabel('ship: 1 dead letters').waitFor();
    await row('Dead letter', panel('Called instances')).waitFor();
    await see('“Weigh” is a dead letter');
    await page.getByText('in the called instance').getByRole('link').first().click();

    await see('Called by');
    await button('Cancel').click();
    await see('It was called by D-1', dialog);
    await dialog.getByLabel('Cancel its callers too').uncheck();
    await see('as if this instance had succeeded', dialog);
    await dialog.getByLabel('Cancel its callers too').check();
    await confirm('Cancel the whole tree');
    await untilTotal('runtime/process-instances', 0);
  },

  async 'a move that dooms a join warns first, and ended executions are found but not edited'({
    page,
    api,
    deploy,
    start,
    untilTotal,
    button,
    dialog,
    row,
    see,
    confirm,
    logIn,
  }) {
    await deploy(troubles);
    await start('delivery', 'D-1', { weight: 1 });
    const paying = 'runtime/executions?activityId=pay';
    const [{ id }] = (await api('GET', paying)).data;
    await api('PUT', `runtime/executions/${id}/variables`, { receipt: 'R-1' });
    await logIn(`search?q=${id}`);
    await page.getByLabel('ship: 1 waiting').waitFor();
    await button('Edit', row('receipt')).waitFor();
    await button('Move a token').click();
    await button('Move', dialog).click();
    await see('Choose what to cancel', dialog);
    await dialog.getByRole('group', { name: 'Cancel' }).getByLabel('Pay (pay)').check();
    await dialog.getByLabel('Close the order (close)').check();
    await button('Move', dialog).click();
    await see("'join'", dialog.getByRole('alert'));
    assert.equal((await api('GET', paying)).total, 1);
    await confirm('Move anyway');
    await untilTotal(paying, 0);
    await button('Edit', row('receipt')).waitFor({ state: 'detached' });

    await page.goto(new URL(`../search?q=${id}`, page.url()).href);
    await row('receipt').waitFor();
  },

  async 'a wait says that it is retrying, dead or suspended, and has the button for that'({
    api,
    deploy,
    start,
    untilTotal,
    button,
    row,
    see,
    confirm,
    logIn,
  }) {
    await deploy(troubles);
    await start('patient', 'T-1');
    const { id } = await start('invoice', 'I-1');
    await api('PUT', `runtime/process-instances/${id}`, { action: 'suspend' });
    await untilTotal('management/timer-jobs?withException=true', 1);
    await logIn('waits');
    await button('Resume', row('Suspended')).click();
    await confirm('Resume');
    await untilTotal('runtime/process-instances?suspended=true', 0);
    await see('missing', row('Retrying'));
    await button('Run now', row('Retrying')).click();
    await confirm('Run now');
    await button('Retry', row('Dead letter')).click();
    await confirm('Retry 1');
    await untilTotal(deadLetters, 0);
  },
});
