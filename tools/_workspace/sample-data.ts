/** What each organization starts with. The addresses are on domains reserved for examples, which reach nobody. */
export const SAMPLE_DATA = [
  `insert into mailboxes values
    (@org, 'mbx_sales', 'Sample Sales', 'sales@inbox.test'),
    (@org, 'mbx_support', 'Sample Support', 'support@inbox.test')`,

  `insert into threads values
    (@org, 'thr_pricing', 'mbx_sales', 'Pricing for 20 seats',
      'Sample Prospect', 'prospect@example.com', true, '["lead"]', '2025-01-09T09:30:00.000Z'),
    (@org, 'thr_export', 'mbx_support', 'The CSV export is empty',
      'Sample Customer', 'customer@example.com', true, '["bug"]', '2025-01-08T15:10:00.000Z'),
    (@org, 'thr_invoice', 'mbx_support', 'A copy of the last invoice',
      'Sample Accountant', 'accounts@example.com', false, '["billing"]', '2025-01-07T11:20:00.000Z'),
    (@org, 'thr_unsubscribe', 'mbx_sales', 'Please stop mailing me',
      'Sample Former Subscriber', 'former-subscriber@example.com', false, '[]', '2025-01-06T08:00:00.000Z')`,

  `insert into messages values
    (@org, 'thr_pricing', '<pricing-1@example.com>', 'inbound',
      'What would 20 seats cost for a year?', '2025-01-09T09:30:00.000Z'),
    (@org, 'thr_export', '<export-1@example.com>', 'inbound',
      'When I export my contacts, the file has only a header row.', '2025-01-08T10:00:00.000Z'),
    (@org, 'thr_export', '<export-2@inbox.test>', 'outbound',
      'Sorry about that. Was a filter on when you exported?', '2025-01-08T12:45:00.000Z'),
    (@org, 'thr_export', '<export-3@example.com>', 'inbound',
      'No filter. It happens every time.', '2025-01-08T15:10:00.000Z'),
    (@org, 'thr_invoice', '<invoice-1@example.com>', 'inbound',
      'Could you send the December invoice again?', '2025-01-07T11:20:00.000Z'),
    (@org, 'thr_unsubscribe', '<unsubscribe-1@example.com>', 'inbound',
      'Take me off your list, please.', '2025-01-06T08:00:00.000Z')`,

  `insert into campaigns values
    (@org, 'cmp_launch', 'Sample product launch', 'draft'),
    (@org, 'cmp_newsletter', 'Sample newsletter', 'sending'),
    (@org, 'cmp_survey', 'Sample survey', 'completed')`,

  `insert into suppressions values
    (@org, 'former-subscriber@example.com', 'unsubscribed'),
    (@org, 'closed-account@example.com', 'bounced')`,

  `insert into skills values
    (@org, 'reply-style',
      'Answer the question first, in under 100 words. Promise no price or date. Save the reply as a draft.'),
    (@org, 'triage',
      'Read the unread conversations. Label each as lead, bug or billing, and add follow-up if it needs an answer.')`,
];
