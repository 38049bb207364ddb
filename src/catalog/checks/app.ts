import { posix } from 'node:path';
import type { App } from '../apps.js';
import { type Findings, type Place, within } from '../diagnostics.js';
import { reachesModels, type Settings, type Tool } from '../model.js';

export type AppDefinition = string | Omit<App, 'uri'>;

/** A tool's `ui`, in its long form. The page itself is for the compiler to read. */
export function compileApp(written: AppDefinition, name: string, { file }: Place): App {
  const app = typeof written === 'string' ? { page: written } : written;
  return { uri: `ui://apps/${name}`, ...app, page: posix.join(posix.dirname(file), app.page) };
}

/** Holds each app to the project's other tools. `places` also has those that did not compile. */
export function checkApps(tools: Tool[], places: Map<string, Place>, findings: Findings, settings?: Settings): void {
  for (const { name, ui, pinned } of tools) {
    if (!ui) continue;
    const place = within(places.get(name) as Place, 'ui');
    const mode = settings?.mode ?? 'all';
    if (mode !== 'all' && !pinned) findings.report('app-unlisted', place, name, mode);
    for (const [index, called] of (ui.calls ?? []).entries()) {
      const at = within(place, 'calls', index);
      const tool = tools.find((it) => it.name === called);
      if (!places.has(called)) findings.report('app-unknown-tool', at, called, [...places.keys()]);
      else if (tool && !reachesModels(tool)) findings.report('app-hidden-tool', at, called, tool.class);
      else if (tool && mode !== 'all' && !tool.pinned) findings.report('app-unlisted', at, called, mode);
    }
  }
}
