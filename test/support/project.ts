import { join } from 'node:path';
import { afterAll, inject, onTestFinished } from 'vitest';
import { CHECKOUT, outputOf, ScratchProject } from '../../scripts/scratch-project.js';
import { runWarm } from './warm.js';

export { CHECKOUT, CLI } from '../../scripts/scratch-project.js';

const SET_UP = /^(generate|keys create|import openapi|import update)\b/;

/** `must` and `key` run the commands that set tests up in a shared process. `toolc` always starts one, as a user does. */
class TestProject extends ScratchProject {
  async must(...args) {
    if (!SET_UP.test(args.join(' '))) return super.must(...args);
    return outputOf(args, await runWarm(this.dir, this.env, args));
  }

  start(command, args, env) {
    const flags = (command === process.execPath && inject('serverFlags')) || [];
    return super.start(command, [...flags, ...args], env);
  }
}

/** A project that lasts for the test that asks for it. */
export function project(files = {}) {
  const made = new TestProject(files);
  onTestFinished(() => made.remove());
  return made;
}

/** A project that lasts for the file or `describe` block that asks for it. */
export function sharedProject(files = {}) {
  const made = new TestProject(files);
  afterAll(() => made.remove());
  return made;
}

/** A tool's definition and, if given, the source of its handler function. */
export function tool(name, definition = {}, handler = undefined) {
  const imports = "import { NotImplemented, quote, ToolError } from 'toolc/runtime';";
  return {
    [`tools/${name}.yaml`]: { name, description: `The ${name} tool.`, class: 'read', scopes: [], ...definition },
    ...(handler && { [`tools/${name}.ts`]: `${imports}\nexport default ${handler};\n` }),
  };
}

/** Type-checks a project's handlers and generated code under `strict`. */
export function typecheck(made, compilerOptions = {}) {
  const options = { strict: true, noEmit: true, module: 'nodenext', target: 'es2023', resolveJsonModule: true };
  const types = { skipLibCheck: true, types: ['node'], typeRoots: [join(CHECKOUT, 'node_modules/@types')] };
  made.write({
    'tsconfig.check.json': {
      compilerOptions: { ...options, ...types, ...compilerOptions },
      include: ['tools', 'generated'],
      exclude: ['**/*.test.ts'],
    },
  });
  return made.run(join(CHECKOUT, 'node_modules/.bin/tsc'), ['-p', 'tsconfig.check.json']);
}
