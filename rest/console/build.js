// usage: node --preserve-symlinks-main source/build.js OUTPUT.cpp
// Bundles the console and writes it as C++ constants. It runs in the folder that CMakeLists.txt prepares.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const mediaTypes = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain; charset=utf-8',
};

const { outputFiles, metafile } = await build({
  entryPoints: ['source/src/main.tsx', 'source/src/styles/main.css', 'source/src/icon.svg'],
  entryNames: '[name]-[hash]',
  chunkNames: 'part-[hash]',
  outdir: 'assets',
  loader: { '.svg': 'copy' },
  format: 'esm',
  target: 'es2022',
  bundle: true,
  splitting: true,
  minify: true,
  preserveSymlinks: true,
  metafile: true,
  write: false,
});

/** The page, with each name of a source replaced by that of what it became. */
function page() {
  let html = readFileSync('source/src/index.html', 'utf8');
  for (const [output, { entryPoint, inputs }] of Object.entries(metafile.outputs)) {
    const source = path.relative('source/src', entryPoint ?? Object.keys(inputs)[0] ?? '.');
    html = html.replace(`"${source}"`, `"console/${output}"`);
  }
  return html;
}

/** The licences of the bundled packages, which ask to go wherever their code does. */
function licences() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  const texts = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `${name} ${version}\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : license}\n`;
  });
  return texts.join(`\n${'='.repeat(80)}\n`);
}

function literal(content) {
  const octal = (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const bytes = Buffer.from(content).toString('latin1');
  return `{"${bytes.replace(/[^ -~]|["?\\]/g, octal)}", ${bytes.length}}`;
}

const files = [
  ['index.html', page()],
  ['licences.txt', licences()],
  ...outputFiles.map((file) => [path.basename(file.path), file.contents]),
];
const rows = files.map(([name, content]) => `{"${name}", "${mediaTypes[path.extname(name)]}", ${literal(content)}},`);

writeFileSync(
  process.argv[2],
  `#include "assets.hpp"

std::span<const sluice::rest::console::Asset> sluice::rest::console::assets() {
  static constexpr Asset all[] = {
${rows.join('\n')}
  };
  return all;
}
`,
);
