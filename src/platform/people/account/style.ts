export const ACCOUNT_STYLE = `
nav { display: flex; flex: none; gap: 1rem; align-items: center }
nav button { color: var(--ink); background: var(--card) }
.access { margin: .375rem 0 0; font-size: .875rem }
.access ul { margin: .25rem 0 0; padding-left: 1.25rem; list-style: disc }
`;
