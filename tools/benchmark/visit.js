// usage: node visit.js CONSOLE_URL VIEW [STEP...]
// Logs in with SLUICE_PASSWORD, opens a view of the console, and takes each step: it presses the button that has this
// text, or with "@FILE" chooses a file. Prints the milliseconds of each, and the longest that the page was frozen.
const { setTimeout: pause } = require('node:timers/promises');
const { launchChromium } = require('../support/chromium');

const patienceMillis = 60_000;

/** Runs in the page, before its own scripts. */
function watchPage() {
  const watch = { pending: 0, longestTask: 0 };
  const counted = (call) =>
    function (...parameters) {
      watch.pending++;
      return call.apply(this, parameters).finally(() => watch.pending--);
    };
  window.fetch = counted(window.fetch);
  for (const name of ['text', 'arrayBuffer']) Response.prototype[name] = counted(Response.prototype[name]);
  new PerformanceObserver((tasks) => {
    watch.longestTask = Math.max(watch.longestTask, ...tasks.getEntries().map(({ duration }) => duration));
  }).observe({ type: 'longtask' });
  window.watch = watch;
}

/** Runs in the page. Returns its clock at the first of several frames in which nothing was loading. */
async function settle() {
  let since = 0;
  for (let quietFrames = 0; quietFrames < 4;) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const problem = document.querySelector('.notice.bad[role=alert]');
    if (problem) throw new Error(problem.textContent);
    const isBusy = window.watch.pending > 0 || document.querySelector('.loading, [aria-busy=true]');
    quietFrames = isBusy ? 0 : quietFrames + 1;
    if (quietFrames === 1) since = performance.now();
  }
  return since;
}

/** Runs in the page, where finding a button takes none of the time. Returns its clock at the press. */
function press(text) {
  const buttons = (document.querySelector('dialog[open]') ?? document).querySelectorAll('button');
  const button = [...buttons].find(({ textContent }) => textContent === text);
  if (!button) throw new Error(`There is no button "${text}"`);
  const now = performance.now();
  button.click();
  return now;
}

async function visit(browser, url, view, steps) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.goto(url);
  await page.getByLabel('Account').fill('admin');
  await page.getByLabel('Password').fill(process.env.SLUICE_PASSWORD);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Log out' }).waitFor();

  await page.addInitScript(watchPage);
  await page.goto(`${url}/${view}`, { waitUntil: 'commit', timeout: 0 });
  await page.locator('main').waitFor({ timeout: 0 });
  console.log('open', await page.evaluate(settle));
  for (const [at, step] of steps.entries()) {
    if (step.startsWith('@')) {
      await page.locator('input[type=file]').setInputFiles(step.slice(1));
      continue;
    }
    const pressed = await page.evaluate(press, step);
    console.log(`${at + 1}_${step.toLowerCase().replaceAll(' ', '_')}`, (await page.evaluate(settle)) - pressed);
  }
  console.log('longest_freeze', await page.evaluate(() => window.watch.longestTask));
}

async function main([url, view, ...steps]) {
  const browser = await launchChromium();
  const timeout = pause(patienceMillis, undefined, { ref: false }).then(() => {
    throw new Error(`The console did not answer within ${patienceMillis} ms, at ${view}`);
  });
  await Promise.race([visit(browser, url, view, steps), timeout]).finally(() => browser.close());
}

main(process.argv.slice(2));
