// Models and lists that are too large to show whole.
const assert = require('node:assert/strict');
const { journeys } = require('./fixture');

const numbers = Array.from({ length: 600 }, (_, at) => at + 1);
const flow = (from, to) => `<sequenceFlow id="${from}-${to}" sourceRef="${from}" targetRef="${to}"/>`;
const file = (process, diagram = '') =>
  `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="tests">
    <process id="large"><startEvent id="n0"/>${process}</process>${diagram}</definitions>`;

/** It waits at n400. */
const chain = numbers
  .map((n) => `<${n === 400 ? 'receiveTask' : 'task'} id="n${n}" name="Step&#10;${n}"/>${flow(`n${n - 1}`, `n${n}`)}`)
  .join('');
const shapeOf = (n) =>
  `<BPMNShape id="s${n}" bpmnElement="n${n}"><dc:Bounds x="${n * 150}" y="0" width="100" height="80"/></BPMNShape>`;
const diagramSpaces =
  'xmlns="http://www.omg.org/spec/BPMN/20100524/DI" xmlns:dc="http://www.omg.org/spec/DD/20100524/DC"';
const diagramOf = (drawn) =>
  `<BPMNDiagram ${diagramSpaces}><BPMNPlane bpmnElement="large">${drawn.map(shapeOf).join('')}</BPMNPlane></BPMNDiagram>`;

/** It waits on each branch of a sub-process. */
const branches = `<subProcess id="all"><startEvent id="begin"/>
  ${numbers.map((n) => `<receiveTask id="n${n}" name="Branch ${n}"/>${flow('begin', `n${n}`)}`).join('')}
  </subProcess>${flow('n0', 'all')}`;

const shape = (page, id) => page.locator(`.djs-shape[data-element-id=${id}]`);

async function goTo(page, element) {
  await page.getByLabel('Element', { exact: true }).fill(element);
  await page.keyboard.press('Enter');
}

journeys({
  async 'a large model is drawn around its token, or any element'({ page, deploy, start, see, logIn }) {
    await deploy(file(chain));
    await logIn(`instances/${(await start('large')).id}`);
    await page.getByLabel('Step 400: 1 waiting').click({ trial: true });
    await see('150 of 601 elements are drawn, around “Step 400”');
    assert.equal(await page.locator('.djs-shape').count(), 150);
    assert.equal(await page.locator('.djs-shape.is-edge').count(), 2);
    assert.equal(await page.getByRole('link', { name: 'Draw all' }).count(), 0);

    await goTo(page, 'nowhere');
    await see('No element has the id or name “nowhere”');
    await goTo(page, 'STEP 59');
    await see('around “Step 59”');
    await goTo(page, 'p 59');
    await see('Match 2 of 11');
    await see('around “Step 590”');
    await shape(page, 'n451').dispatchEvent('click');
    await see('around “Step 451”');
    await goTo(page, 'Step 7');
    await shape(page, 'n7').and(page.locator('.visited.is-sought')).waitFor();
    await page.reload();
    await see('Outside this part: counts on 1 element');
    await page.getByRole('link', { name: 'Step 400' }).click();
    await page.getByLabel('Step 400: 1 waiting').waitFor();
  },

  async 'a part goes on past a link event'({ page, deploy, start, logIn }) {
    const link = (kind, id) =>
      `<intermediate${kind}Event id="${id}"><linkEventDefinition name="on"/></intermediate${kind}Event>`;
    const gap = link('Throw', 'out') + flow('n395', 'out') + link('Catch', 'in') + flow('in', 'n396');
    await deploy(file(chain.replace(flow('n395', 'n396'), gap)));
    await logIn(`instances/${(await start('large')).id}`);
    await shape(page, 'n390').waitFor({ state: 'attached' });
  },

  async 'a large diagram keeps its own places in a part, and can be drawn whole'({ page, deploy, start, logIn }) {
    await deploy(file(chain, diagramOf([0, ...numbers])));
    await logIn(`instances/${(await start('large')).id}`);
    assert.equal(await shape(page, 'n400').getAttribute('transform'), 'matrix(1 0 0 1 60000 0)');
    assert.equal(await shape(page, 'n1').count(), 0);
    await page.getByRole('link', { name: 'Draw all' }).click();
    await shape(page, 'n1').waitFor({ state: 'attached' });
    await page.getByLabel('Step 400: 1 waiting').click({ trial: true });
  },

  async 'the breadcrumb leads out of a collapsed sub-process'({ page, deploy, start, logIn }) {
    const inside = `<BPMNDiagram id="inside" ${diagramSpaces}><BPMNPlane bpmnElement="n1">${shapeOf(2)}</BPMNPlane></BPMNDiagram>`;
    await deploy(
      file(`<subProcess id="n1"><startEvent id="n2"/></subProcess>${flow('n0', 'n1')}`, diagramOf([0, 1]) + inside),
    );
    await logIn(`instances/${(await start('large')).id}`);
    const address = page.url();
    await page.locator('.bjs-drilldown').click();
    await shape(page, 'n2').waitFor();
    await page.locator('a.bjs-crumb').click();
    await shape(page, 'n0').waitFor();
    assert.equal(page.url(), address);
  },

  async 'an instance with more tokens than its page takes says so'({ deploy, start, untilTotal, see, logIn }) {
    const loop =
      '<multiInstanceLoopCharacteristics><loopCardinality>2100</loopCardinality></multiInstanceLoopCharacteristics>';
    await deploy(file(`<receiveTask id="n1">${loop}</receiveTask>${flow('n0', 'n1')}`));
    const { id } = await start('large');
    await untilTotal('runtime/waits', 2100);
    await logIn(`instances/${id}`);
    await see('the first 2,000 of its 2,102 executions');
  },

  async 'the tokens of a wide instance are paged, and found by a search for a move or a migration'({
    page,
    deploy,
    start,
    untilTotal,
    button,
    dialog,
    panel,
    see,
    confirm,
    logIn,
  }) {
    await deploy(file(branches));
    const { id, processDefinitionId } = await start('large');
    await untilTotal('runtime/waits', 600);
    await deploy(file(branches.replaceAll('n599"', 'renamed"')));
    await logIn(`processes/${processDefinitionId}?element=n600`);
    await page.getByLabel('Branch 600: 1 waiting').waitFor();
    await shape(page, 'all').waitFor();
    const far = page.getByLabel('Branch 3: 1 waiting');
    await far.focus();
    const [count, canvas] = [await far.boundingBox(), await page.locator('.djs-container > svg').boundingBox()];
    assert.ok(count.y > canvas.y && count.y < canvas.y + canvas.height, 'the diagram has panned to the focus');
    assert.ok(await far.evaluate((badge) => badge === document.activeElement));
    await see('1–25 of 600', panel('Where instances spend time'));

    await page.goto(new URL(`../instances/${id}`, page.url()).href);
    await button('Move a token').click();
    for (const [list, branch] of [
      ['Cancel', 'Branch 598'],
      ['Cancel', 'Branch 597'],
      ['Go on at', 'Branch 596'],
    ]) {
      const group = dialog.getByRole('group', { name: list });
      await group.getByRole('searchbox').fill(branch.toLowerCase());
      await group.getByLabel(branch).check();
    }
    await confirm('Move');
    await untilTotal('runtime/waits', 599);
    await untilTotal('runtime/waits?activityId=n596', 2);

    await button('Migrate').click();
    const mappings = dialog.getByRole('group', { name: 'Where tokens go' }).getByRole('combobox');
    await mappings.first().fill('renamed');
    assert.equal(await mappings.count(), 50);
    await button('Dry run').click();
    await see('1 instance can be migrated', dialog);
    await dialog.getByRole('searchbox').fill('branch 42');
    await confirm('Migrate');
    await untilTotal('runtime/waits?activityId=renamed', 1);
  },
});
