import { callTool, connect, dataOf } from './host.js';

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const byId = (id) => document.getElementById(id);
const [reply, save, status] = ['reply', 'save', 'status'].map(byId);
let threadId;

/** Anyone can write a message, so text is only ever appended as text. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const bubble = (kind, heading, body) => element('li', kind, element('small', '', heading), element('p', '', body));
const draftBubble = ({ body }) => bubble('draft', 'Draft, not sent', body);

function show({ thread, messages, drafts }) {
  threadId = thread.id;
  byId('subject').textContent = thread.subject;
  byId('contact').textContent = `${thread.contact_name} · ${thread.contact_email}`;
  byId('labels').replaceChildren(...thread.labels.map((label) => element('li', '', label)));
  byId('messages').replaceChildren(
    ...messages.map(({ direction, body, sent_at }) => {
      const from = direction === 'inbound' ? thread.contact_name : 'Your team';
      return bubble(direction, `${from} · ${WHEN.format(new Date(sent_at))}`, body);
    }),
    ...drafts.map(draftBubble),
  );
  document.querySelector('main').hidden = false;
}

async function attempt(work) {
  status.textContent = '';
  try {
    await work();
  } catch (error) {
    status.textContent = error.message;
  }
  reply.readOnly = false;
  save.disabled = !reply.value.trim();
}

reply.addEventListener('input', () => {
  save.disabled = !reply.value.trim();
});

save.addEventListener('click', () =>
  attempt(async () => {
    save.disabled = true;
    reply.readOnly = true;
    const { draft } = await callTool('draft_reply', { thread_id: threadId, body: reply.value });
    byId('messages').append(draftBubble(draft));
    reply.value = '';
  }),
);

connect('Conversation', (result) => attempt(() => show(dataOf(result))));
