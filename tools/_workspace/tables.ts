/** Every key starts with the organization, so an id means something only within one. */
export const TABLES = `
  create table if not exists organizations (org text primary key);

  create table if not exists mailboxes (
    org text not null, id text not null, name text not null, email text not null,
    primary key (org, id)
  );
  create table if not exists threads (
    org text not null, id text not null, mailbox_id text not null, subject text not null,
    contact_name text not null, contact_email text not null,
    unread integer not null, labels text not null, last_message_at text not null,
    primary key (org, id)
  );
  create index if not exists threads_by_time on threads (org, last_message_at);

  create table if not exists messages (
    org text not null, thread_id text not null, message_id text not null,
    direction text not null, body text not null, sent_at text not null,
    primary key (org, thread_id, message_id)
  );
  create table if not exists drafts (
    org text not null, number integer not null, thread_id text not null, body text not null,
    id text generated always as ('drf_' || number),
    primary key (org, number)
  );
  create index if not exists drafts_by_thread on drafts (org, thread_id, number);

  create table if not exists campaigns (
    org text not null, id text not null, name text not null, status text not null,
    primary key (org, id)
  );
  create table if not exists suppressions (
    org text not null, email text not null collate nocase, reason text not null,
    primary key (org, email)
  );
  create table if not exists skills (
    org text not null, name text not null, instructions text not null,
    primary key (org, name)
  );
`;
