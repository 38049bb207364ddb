// Bundles the console's browser code into dist/console/, with the licence of each package that is in it.
import { appendFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licencesOf, packagesOf } from '../src/compiler/deployment/licences.js';

const { metafile } = await build({
  entryPoints: { app: 'src/platform/console/browser/main.tsx' },
  outdir: 'dist/console',
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
});

const notices = licencesOf(packagesOf(Object.keys(metafile.outputs['dist/console/app.js']?.inputs ?? {})));
appendFileSync('dist/console/app.js', `/*! This file includes:\n\n${notices.replaceAll('*/', '* /')}\n*/\n`);
