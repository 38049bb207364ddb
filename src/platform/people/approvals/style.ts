export const APPROVAL_STYLE = `
.headline { font-size: 1.125rem; font-weight: 600 }
.value { padding: 0 .3em; font-weight: 400; background: var(--page); border: 1px solid var(--line); border-radius: .3rem }
.passage { padding: .5rem .75rem; white-space: pre-wrap; overflow: hidden; background: var(--page); border-radius: .5rem }
.members { display: block; margin: .5rem 0 }
.members > dt { margin: .625rem 0 .125rem }
.members .members { padding-left: .75rem; border-left: 2px solid var(--line) }
.items { margin: 0; padding-left: 1.75rem }
.items > li + li { margin-top: .25rem }
.links { display: flex; gap: 1.25rem }
.links [aria-current="page"] { color: inherit; font-weight: 600; text-decoration: none }
.field textarea { field-sizing: content; max-height: 70vh; resize: vertical }
.field .json { font-family: ui-monospace, monospace }
.field select { display: block; max-width: 100%; margin-top: .25rem; padding: .625rem .75rem; font: inherit; font-weight: 400;
  color: inherit; background: var(--card); border: 1px solid var(--soft); border-radius: .5rem }
.field .tick { display: block; margin-top: .25rem; font-size: .875rem; font-weight: 400; color: var(--soft) }
.field .tick input { display: inline; width: auto; margin: 0 .25rem 0 0; padding: 0 }
.problem { margin-top: .375rem; color: var(--bad) }
a.button { flex: 1; min-height: 2.75rem; display: grid; place-items: center; padding: .5rem; font-weight: 600; color: inherit; text-decoration: none;
  border: 1px solid var(--soft); border-radius: .5rem }
.actions { flex-wrap: wrap }
.actions > * { white-space: nowrap }
/* The second click of a double click on the page before must not decide this one. */
.actions > * { animation: settle .5s }
`;
