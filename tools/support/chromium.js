// Starts the system's Chromium, for the console's tests and the benchmark. NODE_PATH says where playwright-core is.
const { execFileSync } = require('node:child_process');
const { chromium } = require('playwright-core');

function launchChromium() {
  return chromium.launch({
    executablePath:
      process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}

module.exports = { launchChromium };
