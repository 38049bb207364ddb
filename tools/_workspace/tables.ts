/** Every key starts with the organization, so an id means something only within one. */
export const TABLES = `
  create table if not exists organizations (org text primary key);
  create table if not exists sample_batches (org text primary key, loaded integer not null);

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
  create table if not exists credits (org text primary key, balance integer not null check (balance >= 0));

  create table if not exists contacts (
    org text not null, email text not null collate nocase, name text not null, company text not null,
    primary key (org, email)
  );
  create table if not exists segments (
    org text not null, id text not null, name text not null,
    primary key (org, id)
  );
  create table if not exists segment_contacts (
    org text not null, segment_id text not null, email text not null collate nocase,
    primary key (org, segment_id, email)
  );
  create table if not exists campaign_segments (
    org text not null, campaign_id text not null, segment_id text not null,
    primary key (org, campaign_id, segment_id)
  );

  create table if not exists leads (
    org text not null, id text not null, email text not null,
    name text not null, company text not null, job_title text not null,
    primary key (org, id)
  );
  create table if not exists deals (
    org text not null, id text not null, title text not null,
    contact_email text not null, stage text not null, value_usd integer not null,
    primary key (org, id)
  );
  create table if not exists submissions (
    org text not null, form text not null, email text not null, message text not null, submitted_at text not null,
    primary key (org, form, email, submitted_at)
  );

  create table if not exists seed_addresses (
    org text not null, email text not null collate nocase,
    primary key (org, email)
  );
  create table if not exists rules (
    org text not null, subject_contains text not null collate nocase, label text not null,
    primary key (org, subject_contains, label)
  );
  create table if not exists webhooks (
    org text not null, url text not null, event text not null,
    primary key (org, url, event)
  );
`;
