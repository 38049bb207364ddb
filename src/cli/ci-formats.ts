import { printable } from './terminal.js';

/** One of GitHub Actions' workflow commands. */
export function annotation(
  level: string,
  at: { file: string; line: number; column: number },
  title: string,
  message: string,
): string {
  const data = (text: string) => text.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (text: string) => data(text).replace(/[:,]/g, encodeURIComponent);
  return `::${level} file=${property(at.file)},line=${at.line},col=${at.column},title=${property(title)}::${data(message)}\n`;
}

export interface JunitCase {
  group: string;
  name: string;
  failure?: string;
  skipped?: string;
  detail?: string;
}

export function junit(suite: string, cases: JunitCase[]): string {
  const xml = (text: string) =>
    text.replace(/[^\n]+/g, printable).replace(/[<>&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const body = ({ failure, skipped, detail = '' }: JunitCase) => {
    if (failure !== undefined) return `<failure message="${xml(failure)}">${xml(detail)}</failure>`;
    if (skipped !== undefined) return `<skipped message="${xml(skipped)}"/>`;
    return detail && `<system-out>${xml(detail)}</system-out>`;
  };
  const tally = (key: 'failure' | 'skipped') => cases.filter((it) => it[key] !== undefined).length;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<testsuites>',
    `  <testsuite name="${xml(suite)}" tests="${cases.length}" failures="${tally('failure')}" skipped="${tally('skipped')}">`,
    ...cases.map((it) => `    <testcase classname="${xml(it.group)}" name="${xml(it.name)}">${body(it)}</testcase>`),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}
