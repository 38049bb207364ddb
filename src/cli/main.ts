#!/usr/bin/env node
import { commandLine } from './command-line.js';
import { run } from './program.js';

await run(commandLine);
