import { commandLine } from './command-line.js';
import { run } from './program.js';

void run(commandLine);
