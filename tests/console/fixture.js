// Headless Chromium on the console of a server that has models.bpmn.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const { setTimeout: pause } = require('node:timers/promises');
const { launchChromium } = require('../../tools/support/chromium');
const { formWith, password, withServer } = require('../clients/server');

const models = path.join(__dirname, 'models.bpmn');
const patienceMillis = 60_000;

/** Runs `work` with the origin of an HTTP server on loopback. */
async function withListener(handle, work) {
  const listener = http.createServer(handle).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  try {
    await work(`http://127.0.0.1:${listener.address().port}`);
  } finally {
    listener.closeAllConnections();
    listener.close();
  }
}

/** Repeats `check` until it no longer throws. */
async function eventually(check) {
  for (const deadline = Date.now() + patienceMillis; ; await pause(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** What a test does to the server behind the console's back. */
function backstage(server) {
  async function api(method, url, body) {
    const reply = await server.send(method, url, body);
    assert.ok(reply.status < 300, `${method} ${url}: ${JSON.stringify(reply.body)}`);
    return reply.body;
  }
  return {
    api,
    deploy: (xml) => api('POST', 'repository/deployments', formWith('models.bpmn', xml)),
    start: (processDefinitionKey, businessKey, variables) =>
      api('POST', 'runtime/process-instances', { processDefinitionKey, businessKey, variables }),
    /** Waits until a list has this many rows. */
    untilTotal: (list, total) => eventually(async () => assert.equal((await api('GET', list)).total, total, list)),
  };
}

/** What a test does in the browser. */
function operator(page, origin) {
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  const dialog = page.getByRole('dialog');
  return {
    button,
    dialog,
    panel: (name) => page.getByRole('region', { name, exact: true }),
    row: (text, within = page) => within.getByRole('row').filter({ hasText: text }),
    see: (text, within = page) => within.getByText(text).first().waitFor(),
    go: (name) => page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name }).click(),
    /** Opens a view by its URL, and logs in there. */
    async logIn(view = '', user = 'admin', secret = password, root = `${origin}/`) {
      await page.goto(root + (view && `console/${view}`));
      await page.getByLabel('Account').fill(user);
      await page.getByLabel('Password').fill(secret);
      await button('Log in').click();
      await button('Log out').waitFor();
    },
    async confirm(name) {
      await button(name, dialog).click();
      await dialog.waitFor({ state: 'detached' });
    },
    async addVariable(name, type, value) {
      await button('Add a variable', dialog).click();
      await dialog.getByLabel('Name', { exact: true }).last().fill(name);
      await dialog.getByLabel('Type').last().selectOption(type);
      await dialog.getByLabel('Value').last().fill(value);
    },
  };
}

/** Lists what no page may ever do: throw, break its policy, open a box, or ask another origin than its own. */
async function watchForOffences(page) {
  const offences = [];
  await page.exposeFunction('reportViolation', (text) => offences.push(text));
  await page.addInitScript(() =>
    document.addEventListener('securitypolicyviolation', (event) =>
      window.reportViolation(`${event.violatedDirective}: ${event.blockedURI}`),
    ),
  );
  page.on('pageerror', (error) => offences.push(error.stack));
  page.on('dialog', (box) => offences.push(`a box: ${box.message()}`));
  page.on('request', (request) => {
    const isOwn = request.isNavigationRequest() || new URL(request.url()).origin === new URL(page.url()).origin;
    if (!isOwn) offences.push(request.url());
  });
  return offences;
}

async function withPage(browser, server, work) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 } });
  context.setDefaultTimeout(patienceMillis);
  const page = await context.newPage();
  const offences = await watchForOffences(page);
  try {
    await work({ page, server, ...backstage(server), ...operator(page, server.origin) });
    assert.deepEqual(offences, []);
  } catch (error) {
    console.error(offences, page.url(), await page.locator('body').innerText());
    throw error;
  } finally {
    await context.close();
  }
}

/** The handler `bank` accepts each request and never answers. `triggers` is the folder of trigger files. */
async function withScene(browser, work) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'sluice-console-'));
  const [config, triggers] = [path.join(folder, 'sluice.toml'), path.join(folder, 'triggers')];
  fs.mkdirSync(triggers);
  const bankRequests = [];
  const bank = (request, reply) => {
    bankRequests.push(request.headers);
    request.resume().on('end', () => reply.end());
  };
  const options = ['--deploy', models, '--config', config, '--triggers', triggers];
  await withListener(bank, (url) => {
    fs.writeFileSync(config, `[handlers.bank]\nurl = "${url}"\n[log]\nlevel = "error"\n`);
    return withServer((server) => withPage(browser, server, (scene) => work({ ...scene, bankRequests, triggers })), {
      options,
    });
  }).finally(() => fs.rmSync(folder, { recursive: true }));
}

/** Runs each journey, by its name, on a server and in a browser profile of its own. */
function journeys(all) {
  test('in Chromium', async (suite) => {
    const browser = await launchChromium();
    try {
      for (const [name, work] of Object.entries(all)) await suite.test(name, () => withScene(browser, work));
    } finally {
      await browser.close();
    }
  });
}

module.exports = { eventually, journeys, models, withListener };
