/** Shared with the console. */
export const COLOURS = `
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --ink: #1a1d23; --soft: #566070; --line: #d5d9e0;
  --accent: #2454d6; --on-accent: #fff; --warn: #7a4b00; --warn-ground: #fff4dc; --bad: #a3201a; --bad-ground: #fdecea;
  --good: #14632e; --good-ground: #e3f6e8 }
@media (prefers-color-scheme: dark) { :root { --page: #111318; --card: #1b1e25; --ink: #eceef2; --soft: #a3abb9; --line: #39404d;
  --accent: #8aaaff; --on-accent: #0d1430; --warn: #ffd58a; --warn-ground: #3a2d10; --bad: #ffb3ad; --bad-ground: #411b19;
  --good: #92e0a9; --good-ground: #14301d } }
`;

export const STYLE = `${COLOURS}* { box-sizing: border-box }
body { margin: 0; padding: clamp(1rem, min(8vh, 6vw), 5rem) 1rem; background: var(--page); color: var(--ink); font: 1rem/1.5 system-ui, sans-serif }
header, main { max-width: 30rem; margin: 0 auto; overflow-wrap: anywhere }
.wide header, .wide main { max-width: 44rem }
header { display: flex; gap: 1rem; align-items: center; justify-content: space-between; padding: 0 .25rem .75rem; color: var(--soft) }
strong { font-weight: 600 }
a { color: var(--accent); text-underline-offset: .15em }
main { padding: clamp(1.25rem, 5vw, 2rem); background: var(--card); border: 1px solid var(--line); border-radius: .75rem }
h1 { margin: 0 0 .75rem; font-size: 1.375rem; line-height: 1.25 }
p { margin: .75rem 0 }
main > :first-child { margin-top: 0 }
main > [role] + h1 { margin-top: 1.25rem }
main > :last-child { margin-bottom: 0 }
small { font-size: .875rem }
small, dt, .soft { color: var(--soft) }
code, pre { font: .875rem/1.45 ui-monospace, monospace }
pre { margin: .25rem 0 0; padding: .75rem; background: var(--page); border-radius: .5rem; white-space: pre-wrap }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1rem; margin: 1rem 0 }
dd { margin: 0 }
@media (max-width: 30rem) { dl { display: block } dt { margin-top: .5rem; font-size: .875rem } }
h2, legend, .field { display: block; margin: 1rem 0 .25rem; padding: 0; font-size: 1rem; font-weight: 600 }
.field input, .field textarea { display: block; width: 100%; margin-top: .25rem; padding: .625rem .75rem; font: inherit; font-weight: 400; color: inherit;
  background: var(--card); border: 1px solid var(--soft); border-radius: .5rem }
.field small { display: block; font-weight: 400 }
.field [aria-invalid="true"] { border-color: var(--bad); box-shadow: 0 0 0 1px var(--bad) }
section { margin-top: 1.75rem; padding-top: 1.5rem; border-top: 1px solid var(--line) }
section > h2 { margin-top: 0; font-size: 1.125rem }
section > :last-child { margin-bottom: 0 }
summary { width: fit-content; color: var(--accent); border-radius: .25rem; cursor: pointer }
.rows { margin: .75rem 0; padding: 0; list-style: none; border: 1px solid var(--line); border-radius: .5rem }
.rows > li { display: flex; flex-wrap: wrap; gap: .5rem 1rem; align-items: flex-start; justify-content: space-between; padding: .75rem 1rem }
.rows > li + li { border-top: 1px solid var(--line) }
.rows > li > :first-child { flex: 1 1 14rem; min-width: 0 }
.rows small { display: block }
.empty { padding: 1rem; color: var(--soft); text-align: center; border: 1px dashed var(--line); border-radius: .5rem }
.badge { padding: .0625rem .5rem; font-size: .75rem; font-weight: 600; white-space: nowrap; color: var(--soft); border: 1px solid var(--line); border-radius: 1rem }
fieldset { min-width: 0; margin: 0; padding: 0; border: 0 }
.choice { display: flex; gap: .75rem; padding: .5rem 0; border-top: 1px solid var(--line); cursor: pointer }
.choice input { flex: none; width: 1.25rem; height: 1.25rem; margin: .125rem 0 0; accent-color: var(--accent) }
.choice small { display: block }
.warning, .error, .success { padding: .625rem .875rem; border-radius: .5rem; color: var(--warn); background: var(--warn-ground) }
.error { color: var(--bad); background: var(--bad-ground) }
.success { color: var(--good); background: var(--good-ground) }
.actions { display: flex; gap: .75rem; margin-top: 1.5rem }
button { flex: 1; min-height: 2.75rem; padding: 0 1rem; font: inherit; font-weight: 600; color: inherit; background: none;
  border: 1px solid var(--soft); border-radius: .5rem; cursor: pointer }
button.main { color: var(--on-accent); background: var(--accent); border-color: var(--accent) }
button.danger { color: var(--bad) }
button.small { min-height: 2.25rem; padding: 0 .75rem; font-size: .875rem; white-space: nowrap }
.actions.sticky { position: sticky; bottom: 0; padding: .75rem 0; background: var(--card); border-top: 1px solid var(--line) }
html:has(.sticky) { scroll-padding-bottom: 6rem }
button:hover { filter: brightness(.92) }
button.link { margin-bottom: -.625rem; padding: 0; font-weight: 400; color: var(--accent); border: 0; text-decoration: underline }
.actions + .link { margin-top: .75rem }
/* The second click of a double click must not press whatever has moved under the pointer. */
body:has(.success) :is(a, button) { animation: settle .5s }
@keyframes settle { from, to { pointer-events: none } }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px }
`;
